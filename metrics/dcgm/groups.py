"""What DCGM's fields have in common."""

from dashgen import Hardware, Metrics, Partitioned, Quiet, Spelling
from dashgen.metrics.dcgm.exporter import EXPORTER, LABELS, RENAME
from dashgen.units import Unit

# For fields that DCGM 3.0.4 lacks and 4.5 has. The release that added each is unknown, so 4.5 is the safe bound.
RECENT = "4.5"

_VGPU = r"^GRID |-\d+[ABCQ]$"
_BEFORE_AMPERE = r"\b(T4|V100S?|P100|P40?|K80|M60)\b"
_AMPERE_AND_LATER = r"\b(A\d+G?|H\d+|L\d+S?|G?B\d+|GH\d+)\b"
_NO_NVLINK = r"\b(T4|L4|L40S?|A10G?|A2|A16)\b"

NOT_VGPU = Hardware("all but vGPU guests", _VGPU)
HBM = Hardware("boards with HBM", f"{_VGPU}|{_NO_NVLINK}")
ROW_REMAPPING = Hardware("Ampere and later, without MIG", f"{_VGPU}|{_BEFORE_AMPERE}")
PAGE_RETIREMENT = Hardware("before Ampere", _AMPERE_AND_LATER)
NVLINK = Hardware("NVLink", f"{_VGPU}|{_NO_NVLINK}")
NVLINK_BEFORE_HOPPER = Hardware("NVLink before Hopper", rf"{NVLINK.lacking}|\b(G?H\d+|G?B\d+)\b")
NVLINK_HOPPER = Hardware("NVLink on Hopper", rf"{NVLINK.lacking}|{_BEFORE_AMPERE}|\b(A\d+|G?B\d+)\b")
NVLINK_BLACKWELL = Hardware("NVLink on Blackwell and later", rf"{NVLINK.lacking}|{_BEFORE_AMPERE}|\b(A\d+|G?H\d+)\b")
NVSWITCH = Hardware("NVSwitch fabric", NVLINK.lacking)
PROFILING = Hardware("data-centre Volta and later", f"{_VGPU}|GeForce")

default = Metrics(EXPORTER, labels=LABELS, group="default", source="NVIDIA/dcgm-exporter etc/default-counters.csv")
optional = default.but(group="optional", optional=True)
extra = default.but(group="extra", optional=True, source="NVIDIA/DCGM dcgmlib/dcgm_fields.h")
computed = default.but(group="exporter-computed", optional=True, source="NVIDIA/dcgm-exporter internal/pkg/collector")


def now(name: str, unit: Unit | None = None) -> tuple[Spelling, ...]:
    """A field's name from 4.9, and its unit there if that changed."""
    return (Spelling(f"DCGM_FI_{name}", unit, since=RENAME),)


MIG_IS_ON = Partitioned("MIG is on")
NO_XID = Quiet("no XID has occurred", zero_until="4.4.2")
