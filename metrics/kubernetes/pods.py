"""What kube-state-metrics says of pods and their namespaces."""

from dashgen import Metrics
from dashgen.metrics.kubernetes.exporter import EXPORTER, SOURCE
from dashgen.units import COUNT, NONE, SECONDS

_FLAG = {0: "no", 1: "yes"}
_AMOUNT = ("container", "node", "resource", "unit")
_NO_INIT = "no pod has an init container that names a resource"

_core = Metrics(EXPORTER, labels=("namespace", "pod", "uid"), group="core", source=f"{SOURCE}/pod.go")
_detail = _core.but(group="detail")
_namespace = Metrics(
    EXPORTER, labels=("namespace",), group="allow-listed", optional=True, source=f"{SOURCE}/namespace.go"
)

REQUESTS = _core.gauge(
    "kube_pod_container_resource_requests",
    COUNT,
    "Units that a container asks for, until its pod is deleted. The node is empty until the pod is scheduled.",
    labels=_AMOUNT,
)
INIT_REQUESTS = _core.gauge(
    "kube_pod_init_container_resource_requests",
    COUNT,
    "Units that an init container or a sidecar asks for. It has the node from 2.3.",
    labels=_AMOUNT,
    absent_when=_NO_INIT,
)
PHASE = _core.enum(
    "kube_pod_status_phase", _FLAG, "Whether a pod is in this phase. All five have a series.", labels=("phase",)
)

LIMITS = _detail.gauge(
    "kube_pod_container_resource_limits",
    COUNT,
    "A container's limit, which for accelerators equals its request.",
    labels=_AMOUNT,
)
INIT_LIMITS = _detail.gauge(
    "kube_pod_init_container_resource_limits", COUNT, "An init container's limit.", labels=_AMOUNT, absent_when=_NO_INIT
)
UNSCHEDULABLE = _detail.enum(
    "kube_pod_status_unschedulable",
    _FLAG,
    "1 while the scheduler cannot place a pod, whatever the reason.",
    absent_when="every pod has a node",
)
SCHEDULED = _detail.enum(
    "kube_pod_status_scheduled", _FLAG, "Whether a pod's PodScheduled condition has this value.", labels=("condition",)
)
CREATED = _detail.gauge("kube_pod_created", SECONDS, "When a pod was made, in Unix time.")
SCHEDULED_AT = _detail.gauge("kube_pod_status_scheduled_time", SECONDS, "When a pod got its node, in Unix time.")
DELETED_AT = _detail.gauge(
    "kube_pod_deletion_timestamp",
    SECONDS,
    "When a pod is to be deleted, in Unix time. It still holds its devices.",
    absent_when="no pod is being deleted",
)
INFO = _detail.info(
    "kube_pod_info",
    "A pod's node, addresses and creator.",
    labels=("node", "host_ip", "pod_ip", "created_by_kind", "created_by_name", "priority_class", "host_network"),
)
OWNER = _detail.info(
    "kube_pod_owner", "A direct owner of a pod.", labels=("owner_kind", "owner_name", "owner_is_controller")
)
INIT_INFO = _detail.info(
    "kube_pod_init_container_info",
    "An init container. From 2.11 the restart policy Always marks a sidecar.",
    labels=("container", "image_spec", "image", "image_id", "container_id", "restart_policy"),
    absent_when="no pod has an init container",
)
CLAIM = _detail.info(
    "kube_pod_resourceclaim_info",
    "A DRA claim that a pod names, without the kind or number of devices. From 2.20.",
    labels=("claim_name", "resourceclaim_name", "resourceclaim_template_name"),
    absent_when="no pod has a DRA claim",
)
QUOTA = Metrics(EXPORTER, group="detail", source=f"{SOURCE}/resourcequota.go").gauge(
    "kube_resourcequota",
    NONE,
    "A quota (type hard) or its use (type used). Here the resource keeps its dots and slash.",
    labels=("namespace", "resourcequota", "resource", "type"),
    absent_when="no namespace has a quota",
)

LABELS = _core.info(
    "kube_pod_labels", "The pod labels that are allowed, each as label_<name>.", group="allow-listed", optional=True
)
NAMESPACE_LABELS = _namespace.info("kube_namespace_labels", "The namespace labels that are allowed.")
NAMESPACE_ANNOTATIONS = _namespace.info("kube_namespace_annotations", "The namespace annotations that are allowed.")
