"""Which node each target is, and which of its adapters count."""

from dashgen import Query
from dashgen.metrics.fabric import port

PORT = ("node", "device", "port")
BOARD = "board_id"

# `hca_type` is MT and the PCI device id. These are rdma-core's ids of NVIDIA's virtual functions.
_VIRTUAL = "MT(411[468]|412[0246]|41683)"
_PHYSICAL = port.ADAPTER.excluding(hca_type=_VIRTUAL).per("instance", "device", carry=(BOARD,))
# Virtual functions come and go with their users. In a cloud guest they are the only adapters, and count.
ADAPTERS = _PHYSICAL.otherwise(
    port.ADAPTER.per("instance", "device", carry=(BOARD,)).unless(_PHYSICAL, on=("instance",))
)

COLLECTOR = port.COLLECTOR_WORKS.where(collector="infiniband")

# 1 for each target, with `node`: the scrape's, or else the host's own name, or else the target's address.
NAMES = (
    port.HOST.per("instance", carry=("node", "nodename"))
    .otherwise(COLLECTOR.or_else(port.STATE).per("instance", carry=("node",), merge="group"))
    .top(1, "instance")
    .label_from("node", ("node", "nodename", "instance"), {"::(.*)": "$1", ":([^:]+):.*": "$1"})
    .max("instance", carry=("node",))
)


def on_nodes(ports: Query, names: Query = NAMES) -> Query:
    """A query by `instance`, by `node` in its place. A node that two targets report on counts once."""
    return (ports * names).max("node", *(label for label in ports.key if label != "instance")).as_unit(ports.unit)
