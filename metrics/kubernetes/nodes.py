"""What kube-state-metrics says of nodes."""

from dashgen import Metrics
from dashgen.metrics.kubernetes.exporter import EXPORTER, SOURCE
from dashgen.units import COUNT

_core = Metrics(EXPORTER, labels=("node",), group="core", source=f"{SOURCE}/node.go")
_detail = _core.but(group="detail")

CAPACITY = _core.gauge(
    "kube_node_status_capacity",
    COUNT,
    "Units of a resource that the device plugin has registered, healthy or not. 0 five minutes after it stops.",
    labels=("resource", "unit"),
)
ALLOCATABLE = _core.gauge(
    "kube_node_status_allocatable",
    COUNT,
    "The healthy part of the capacity. Pods, a cordon and the loss of the node do not lower it.",
    labels=("resource", "unit"),
)
CORDONED = _core.enum("kube_node_spec_unschedulable", {0: "open", 1: "cordoned"}, "Whether a node is cordoned.")
CONDITION = _core.enum(
    "kube_node_status_condition",
    {0: "no", 1: "yes"},
    "Whether a condition has this status: true, false or unknown. Ready is unknown for a silent node.",
    labels=("condition", "status"),
)
INFO = _detail.info(
    "kube_node_info",
    "A node's address and versions.",
    labels=(
        *("internal_ip", "provider_id", "system_uuid", "pod_cidr", "os_image"),
        *("kubelet_version", "kubeproxy_version", "kernel_version", "container_runtime_version"),
    ),
)
TAINT = _detail.info(
    "kube_node_spec_taint",
    "A taint. One on an accelerator node is usual, and no fault.",
    labels=("key", "value", "effect"),
    absent_when="no node has a taint",
)
LABELS = _core.info(
    "kube_node_labels", "The node labels that are allowed, each as label_<name>.", group="allow-listed", optional=True
)
