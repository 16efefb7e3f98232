"""Pods that wait for accelerators, and accelerators that no pod can have."""

from dashgen import Alert, Runbook, Threshold
from dashgen.metrics.kubernetes import derived, history
from dashgen.rules import common

_PENDING = (
    "kubectl get pods -A --field-selector status.phase=Pending",
    "kubectl describe pod -n <namespace> <pod>  # the scheduler's reasons are under Events",
)

PODS_WAITING = Alert(
    "KubernetesPodsWaitingForAccelerators",
    history.LONGEST_WAIT.latest() > Threshold(20 * 60),
    severity="info",
    for_="0s",
    summary="Pods of {namespace} wait for {resource}.",
    description="The oldest has had no node for {value}, over {threshold}. Read its events with kubectl describe pod.",
    runbook=Runbook(
        meaning="A pod that asks for accelerators has not been scheduled. It may lack something else, such as memory "
        "or a toleration. Work that a queue holds back before its pods exist is not seen.",
        impact="The work does not start.",
        diagnose=_PENDING,
        remedy="Add nodes, stop idle pods, or correct the pod's selectors and tolerations.",
        source="The threshold is this project's choice.",
    ),
)

_TOO_LARGE_NOW = history.WAITING > history.FREE.max("resource")
_FITS_A_NODE = _TOO_LARGE_NOW <= history.ALLOCATABLE.latest().max("resource")

FRAGMENTED = Alert(
    "KubernetesAcceleratorsFragmented",
    (_FITS_A_NODE <= history.FREE.sum("resource")).min("resource"),
    severity="info",
    for_="20m",
    summary="A pod waits for {value} of {resource}, which are free but not on one node.",
    description="Small pods are spread over the nodes. Move some to empty a node, and have the scheduler pack them.",
    runbook=Runbook(
        meaning="The open nodes together have enough free units for a waiting pod, and a node is large enough for "
        "it, but no node has that many free. Taints, selectors and device models are not considered.",
        impact="Accelerators stand idle while a large pod waits.",
        diagnose=(*_PENDING, "kubectl describe nodes | grep -A 12 'Allocated resources'"),
        remedy="Delete or evict the small pods of the emptiest node. To keep it from recurring, score nodes with "
        "`MostAllocated`, or give large pods a priority that preempts.",
        source=common.NO_THRESHOLD,
    ),
)

STRANDED = Alert(
    "KubernetesAcceleratorsStranded",
    history.nodes_where(
        "stranded",
        (history.LEFT_OVER.sum("node") > 0).only(derived.CLOSED),
        "Unused accelerators of cordoned and not-ready nodes.",
    ),
    severity="info",
    for_="25m",
    summary="Node {node} takes no pods, which strands {value} accelerators.",
    description="It is cordoned or not ready. If its maintenance is over, run kubectl uncordon {node}.",
    runbook=Runbook(
        meaning="The node is cordoned or not ready, and has allocatable accelerators that no pod holds.",
        impact="They are paid for, and no pod can have them.",
        diagnose=("kubectl get node <node>", "kubectl describe node <node>"),
        remedy="Finish the repair and run `kubectl uncordon <node>`, or remove the node from the cluster.",
        source=common.NO_THRESHOLD,
    ),
)
