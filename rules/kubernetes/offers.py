"""Nodes that offer fewer accelerators than they have, and the loss of the data itself."""

from dashgen import LOOKBACK, Alert, Runbook
from dashgen.metrics.kubernetes import derived, history
from dashgen.rules import common

_DIAGNOSE = (
    "kubectl describe node <node>  # compare Capacity with Allocatable",
    "kubectl get pods -A -o wide --field-selector spec.nodeName=<node> | grep -i plugin",
    "kubectl logs -n <namespace> <device plugin pod> --tail 100",
)
_SOURCE = "No threshold. Fifteen minutes, which let a plugin restart or change its mode, are this project's choice."
_OFFERED, _REGISTERED = derived.ALLOCATABLE.sum("node"), derived.CAPACITY.sum("node")

UNHEALTHY = Alert(
    "KubernetesAcceleratorsUnhealthy",
    history.nodes_where(
        "unhealthy",
        (_REGISTERED - (_OFFERED > 0) > 0).unless(derived.CORDONED),
        "Accelerators that an uncordoned node has and does not offer.",
    ),
    severity="warning",
    for_="15m",
    summary="Node {node} offers {value} fewer accelerators than it has.",
    description="Its device plugin has marked them unhealthy. Read the plugin's log and the node's device alerts.",
    runbook=Runbook(
        meaning="The node's allocatable accelerators are fewer than its capacity, and it is not cordoned. The count is "
        "in the scheduler's units, so one shared or partitioned device can be several.",
        impact="Pods that need the whole node cannot be placed. A pod that already holds the device keeps it.",
        diagnose=_DIAGNOSE,
        remedy=f"If the device is faulty, run `{common.DRAIN}` and follow the runbook of its own alert, which says "
        "when to return it to the vendor. NVIDIA's plugin withdraws a GPU on most XIDs and never takes it back, so "
        "after a harmless one restart the plugin's pod.",
        source=_SOURCE,
    ),
)

NONE_OFFERED = Alert(
    "KubernetesNodeOffersNoAccelerators",
    history.nodes_where(
        "offers_none",
        _OFFERED.equals(0).only(history.LAST_OFFERED.otherwise(_REGISTERED > 0)).unless(derived.CORDONED),
        "Uncordoned nodes that have or had accelerators, and offer none.",
    ),
    severity="warning",
    for_="15m",
    summary="Node {node} no longer offers any accelerator.",
    description="Its device plugin has stopped, or finds no healthy device. Check the plugin's pod and the driver.",
    runbook=Runbook(
        meaning="The node is not cordoned and offers no accelerator under any resource name, although it has some "
        f"registered or offered some within the last {LOOKBACK}. The capacity falls to 0 too, five minutes after "
        "the plugin stops.",
        impact="No new pod can use the node's accelerators. If the driver has failed, so have the running ones.",
        diagnose=_DIAGNOSE,
        remedy=f"Restart the device plugin's pod. If the driver does not answer, run `{common.DRAIN}` and reboot the "
        "node. After moving a node to DRA or to passthrough on purpose, silence the alert.",
        source=_SOURCE,
    ),
)

EXPORTER_DOWN = Alert(
    "KubernetesAllocationUnknown",
    history.HEALTH.dead,
    severity="info",
    for_="10m",
    summary="kube-state-metrics at {instance} is not answering.",
    description="Unless a replica stands in, accelerator allocation is unknown or incomplete. Check its pod and log.",
    runbook=Runbook(
        meaning="Scrapes are failing of a kube-state-metrics that has reported accelerators, or of its successor. "
        "The alert is only info because the cluster's own monitoring watches this exporter.",
        impact="The allocation dashboards are empty or too low, and their alerts cannot fire.",
        diagnose=(
            "kubectl get pods -A -o wide -l app.kubernetes.io/name=kube-state-metrics",
            "kubectl logs -n <namespace> <pod> --previous",
        ),
        remedy="Restart it. If it runs out of memory, raise its limit or shard it.",
        source=common.NO_THRESHOLD,
    ),
)

HELPERS_MISSING = common.helper_series_missing(
    "KubernetesHelperSeriesMissing", "Kubernetes", history.HEALTH.serving, history.LAST_SEEN
)
