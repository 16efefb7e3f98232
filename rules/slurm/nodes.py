"""Nodes that take no jobs."""

from dashgen import Alert, Metric, Query, Runbook, Threshold
from dashgen.metrics.slurm import derived, nodes
from dashgen.metrics.slurm.derived import NODE, SLURM

_REASONS = "sinfo -R  # why, since when and by whom"
_DIAGNOSE_ONE = ("scontrol show node <node>", "kubectl describe pod -n <namespace> <node>")
_DIAGNOSE_MANY = (_REASONS, "kubectl get pods -n <namespace> -o wide", "kubectl get events -n <namespace>")
_RESUME = "`scontrol update nodename=<node> state=resume`"


def _many(count: Metric) -> Query:
    """Whether a large share of the nodes is affected. It takes at least two, however small the cluster."""
    return (count.per(SLURM) > 1) / derived.NODES.count(SLURM) > Threshold(0.25, maximum=1)


def _unnamed(count: Metric, named: Query) -> Query:
    """True where the syncer counts such nodes but no state matches, since its spelling of states is unconfirmed."""
    return (count.per(SLURM) > 0).unless(named.max(SLURM)) * 0 + 1


DOWN = Alert(
    "SlurmNodeDown",
    derived.DOWN.otherwise(_unnamed(nodes.DOWN, derived.DOWN)),
    severity="warning",
    for_="15m",
    summary="A Slurm node in {namespace} is down: {node}",
    description="It takes no jobs, and those it ran have failed. Run sinfo -R, then check its slurmd pod.",
    runbook=Runbook(
        meaning="Slurm has marked the node down or cannot reach it. A Slurm node is the slurmd pod of the same name. "
        "If the alert names no node, the syncer counts one as down under a state that this rule does not know.",
        impact="Its jobs have failed or were requeued, and its GPUs are out of use.",
        diagnose=(_REASONS, *_DIAGNOSE_ONE, "kubectl logs -n <namespace> <node> -c slurmd --tail 100"),
        remedy=f"Bring back the pod or its host. SUNK then resumes the node by default; if not, run {_RESUME}.",
        source="Slurm marks a silent node down after `SlurmdTimeout` (300 s). SUNK also does when a pod is deleted, "
        "so the alert waits for longer than a restart takes. That duration is this project's choice.",
    ),
)

MANY_DOWN = Alert(
    "SlurmManyNodesDown",
    _many(nodes.DOWN),
    severity="critical",
    for_="10m",
    summary="{value} of the Slurm nodes in {namespace} are down.",
    description="That is over {threshold}. Look for one cause: the network, a rollout or a lost node pool.",
    explains=(DOWN,),
    runbook=Runbook(
        meaning="At least two nodes, and a large share of the Slurm cluster, are down at once.",
        impact="Their jobs have failed, and large jobs cannot start.",
        diagnose=_DIAGNOSE_MANY,
        remedy="Stop or undo a rollout. If the pods run, check DNS, the network and authentication between slurmd "
        "and slurmctld. Delete nodes that were scaled away for good: `scontrol delete nodename=<names>`.",
        source="The threshold and duration are this project's choice.",
    ),
)

_WORKING = (derived.GPUS_ALLOCATED > 0).otherwise(nodes.CPUS_ALLOCATED.per(*NODE) > 0)
_EXPLAINED = derived.DOWN.otherwise(derived.IN_MAINTENANCE)
_LEFT_DRAINED = derived.DRAINED.unless(_WORKING).unless(_EXPLAINED)

DRAINED = Alert(
    "SlurmNodeDrained",
    _LEFT_DRAINED.otherwise(_unnamed(nodes.DRAINED, derived.DRAINED.otherwise(_EXPLAINED))),
    severity="warning",
    for_="25m",
    summary="A Slurm node in {namespace} stays drained: {node}",
    description="It waits for a person. Read the reason with sinfo -R, then repair or resume it.",
    runbook=Runbook(
        meaning="The node is closed to new jobs and its last job has ended. SUNK lifts its own drains once the pod is "
        "ready and its host uncordoned; any other drain stays. Nodes in a maintenance reservation are left out. "
        "If the alert names no node, the syncer counts one as drained under a state that this rule does not know.",
        impact="Its GPUs are paid for and out of use.",
        diagnose=(_REASONS, *_DIAGNOSE_ONE),
        remedy=f"Fix what the reason names, then run {_RESUME}. Silence the alert for a long repair.",
        source="The duration, which outlasts the drains of a rollout, is this project's choice.",
    ),
)

MANY_DRAINED = Alert(
    "SlurmManyNodesDrained",
    _many(nodes.DRAINED),
    severity="warning",
    for_="20m",
    summary="{value} of the Slurm nodes in {namespace} are drained.",
    description="That is over {threshold}. Run sinfo -R and look for one reason, such as a failing prolog.",
    explains=(DRAINED,),
    runbook=Runbook(
        meaning="At least two nodes, and a large share of the Slurm cluster, are closed to new jobs.",
        impact="The queue grows, and large jobs cannot start.",
        diagnose=_DIAGNOSE_MANY,
        remedy="A failing prolog, epilog or health check drains every node that it runs on: fix it first, then run "
        f"{_RESUME}. For a stuck rollout, find the pod that does not become ready.",
        source="The threshold and duration are this project's choice.",
    ),
)
