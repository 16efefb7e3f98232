"""What NPU-Exporter's metrics have in common."""

from dashgen import Family, Hardware, Metrics
from dashgen.metrics.ascend.exporter import CHIP_LABELS, EXPORTER

# How each family shows in `model_name`. Only 910A and 910B were seen in real output.
_MODELS = {"310": r"310\b", "310P": "310P", "910": "910A", "910B": "910B", "A3": r"Ascend910\b|910_93", "A5": "950"}

UNRELEASED = "26.1.1"  # on master after 26.1.0; the release that will bring it is not known


def found_on(*families: str) -> Hardware:
    return Hardware(", ".join(families), "|".join(regex for name, regex in _MODELS.items() if name not in families))


HBM = found_on("910", "910B", "A3", "A5")
DDR = found_on("310", "310P", "910")
ROCE = found_on("910", "910B", "A3")
HCCS = found_on("910B", "A3")

LANES = Family("lane", tuple("0123"))
LINKS = Family("link", tuple("01234567"))

# "recon73" is what 6.0.RC3 serves: 100 names, which are 73 metrics once lanes and links are folded.
recon73 = Metrics(EXPORTER, group="recon73", source="Ascend/mind-cluster v6.0.0 component/npu-exporter/collector")
later = Metrics(EXPORTER, group="added later", source="Ascend/mind-cluster 22bb3d98 component/npu-exporter/collector")
of_chip = recon73.but(labels=CHIP_LABELS)
later_of_chip = later.but(labels=CHIP_LABELS)
