"""The labels of node_exporter's infiniband collector."""

from dashgen import Exporter, label

EXPORTER = Exporter(
    name="fabric",
    title="Network fabric",
    # No series names its node. hosts.py falls back on others where the scrape adds no `node` either.
    labels=(label("node", "node", from_target=True), label("instance", "instance", from_target=True)),
    device_key=("instance", "device", "port"),
    device_labels=(),
    prefixes=("node_infiniband_",),
    runbook_notes={
        "ibstat": "`ibstat` comes with infiniband-diags.",
        "perfquery": "`perfquery` comes with infiniband-diags.",
        "mlxlink": "`mlxlink` comes with NVIDIA's MFT.",
    },
)
