"""The helper series that carry the counts through failed scrapes and restarts of kube-state-metrics."""

from dashgen import TARGET_KEY, ExporterHealth, Query, held, last_seen, newer_than, recorded
from dashgen.metrics.kubernetes import derived, nodes
from dashgen.metrics.kubernetes.derived import OFFER
from dashgen.metrics.kubernetes.resources import counted

LATELY = "12m"  # longer than a gap in the data with failed scrapes around it

_OFFERS = counted(nodes.ALLOCATABLE)
_ALL_NODES = nodes.CORDONED  # every node has it

HEALTH = ExporterHealth("kubernetes_exporter", _OFFERS.per(*TARGET_KEY, merge="group"))
LAST_SEEN = last_seen(
    "kubernetes_node:last_seen",
    _OFFERS.per("node", carry=("instance",)),
    "When each accelerator node was last reported, and by which replica or shard.",
)
LAST_OFFERED = last_seen(
    "kubernetes_node:last_offered", _OFFERS.nonzero().per("node"), "When each node last offered an accelerator."
)
_SERVING = _ALL_NODES.per("instance")
_DELETED = LAST_SEEN.only(_SERVING).max("node").named("A node whose shard answers without it has been deleted.")
_ACCOUNTED_FOR = _ALL_NODES.per("node").otherwise(_DELETED)
_NO_SHARD_SILENT = _SERVING.count().unless(newer_than(LAST_SEEN, LATELY).unless(_SERVING), on=())


def nodes_where(name: str, condition: Query, about: str) -> Query:
    """A condition on nodes, which stands while their shard is silent and ends when they are deleted."""
    return held(f"kubernetes_node:{name}", condition, _ACCOUNTED_FOR, about, carry=())


ALLOCATABLE = recorded("kubernetes_node:allocatable", derived.ALLOCATABLE, "The accelerators that each node offers.")
_CORES = recorded(
    "kubernetes_node:neuron_cores", derived.CORES_AS_DEVICES.sum(*OFFER), "The NeuronCores that pods hold, in devices."
)
# With 0 for an unused node, or `past` would go on finding its last pod.
_PARTS = derived.DEVICES_HELD.otherwise(_CORES.past("last", "3m"), ALLOCATABLE * 0)
REQUESTED = recorded(
    "kubernetes_node:requested",
    _PARTS.sum(*OFFER).only(_NO_SHARD_SILENT, on=()),
    "The accelerators that each node's pods hold, when all shards answer.",
)
LEFT_OVER = (derived.ALLOCATABLE - REQUESTED.past("last", LATELY)).apply("clamp_min", 0)
FREE = recorded(
    "kubernetes_node:free",
    LEFT_OVER.unless(derived.CLOSED).or_zero(derived.ALLOCATABLE),
    "The accelerators that a new pod could have.",
).past("last", LATELY)
WAITING = held(
    "kubernetes_pod:waiting", derived.WAITING, _NO_SHARD_SILENT, "What each pod without a node asks for.", carry=()
)
LONGEST_WAIT = recorded(
    "kubernetes_namespace:longest_wait",
    derived.WAITED.max("namespace", "resource"),
    "For how many seconds a pod has waited for a node.",
)
TAKES_PODS = recorded(
    "kubernetes_node:takes_pods",
    (derived.ALLOCATABLE.sum("node") >= derived.CAPACITY.sum("node"))
    .unless(derived.CLOSED)
    .or_zero(derived.ALLOCATABLE.sum("node")),
    "What each node offers if it is open and has withdrawn no device, or else 0.",
)
