"""Nodes that take no jobs."""

from dashgen import Alert, Query, Runbook, Threshold, held, recorded
from dashgen.metrics.slurm import derived, either, history, nodes
from dashgen.metrics.slurm.derived import IS_DOWN, IS_DRAINED, IS_IN_MAINTENANCE, NODE, SLURM
from dashgen.metrics.slurm.history import in_state, lately
from dashgen.rules import common
from dashgen.rules.slurm.steps import UNNAMED

_REASONS = "sinfo -R  # why, since when and by whom"
_DIAGNOSE_ONE = ("scontrol show node <node>", "kubectl describe pod -n <namespace> <node>  # on Kubernetes")
_DIAGNOSE_MANY = (_REASONS, "kubectl get pods -n <namespace> -o wide", "kubectl get events -n <namespace>")
_RESUME = "`scontrol update nodename=<node> state=resume`"
_NO_NAME = (
    "From slurmctld, which only counts states, there is one alert for all such nodes, and it names none. So too if "
    "the syncer counts a node under a state that this rule does not know."
)


def _many(state: str, count: Query) -> Query:
    """Whether a large share of the nodes is affected. It takes at least two, however small the cluster."""
    share = (count > 1).or_zero(count) / derived.NODE_COUNT
    about = f"The share of the nodes that are {state}; 0 for just one."
    return recorded(f"slurm_cluster:{state}_share", share, about).latest() > Threshold(0.25, maximum=1)


def _named_or_counted(state: str, named: Query, count: Query, known: Query) -> Query:
    """The `named` nodes, or else one series for a Slurm cluster that counts such nodes but has none in `known`."""
    by_name = held(f"slurm_node:{state}", named, history.STATES.max(SLURM), f"Nodes that the syncer shows as {state}.")
    counted = recorded(f"slurm_cluster:{state}", count, f"The count of nodes that are {state}.")
    return by_name.otherwise((counted.latest() > 0).unless(known.max(SLURM)))


def _lately_in(*states: str) -> Query:
    return history.STATES.having("state", "|".join(states)).latest()


_DOWN_COUNT = either.NODES_DOWN.per(SLURM)

DOWN = Alert(
    "SlurmNodeDown",
    _named_or_counted("down", in_state(IS_DOWN), _DOWN_COUNT, _lately_in(IS_DOWN)),
    severity="warning",
    for_="15m",
    summary="A Slurm node in {namespace} is down: {node}",
    description="It takes no jobs, and those it ran have failed. Run sinfo -R, then check its slurmd.",
    unnamed=UNNAMED,
    runbook=Runbook(
        meaning="Slurm has marked the node down or cannot reach it. Under SUNK, a Slurm node is the slurmd pod of the "
        f"same name. {_NO_NAME}",
        impact="Its jobs have failed or were requeued, and its GPUs are out of use.",
        diagnose=(
            _REASONS,
            *_DIAGNOSE_ONE,
            "kubectl logs -n <namespace> <node> -c slurmd --tail 100",
            "journalctl -u slurmd -n 100  # on a bare-metal node",
        ),
        remedy=f"Bring back slurmd or its host. Unless `ReturnToService` then resumes the node, run {_RESUME}.",
        source="Slurm marks a silent node down after `SlurmdTimeout` (300 s). SUNK also does when a pod is deleted, "
        "so the alert waits for longer than a restart takes. That duration is this project's choice.",
    ),
)

MANY_DOWN = Alert(
    "SlurmManyNodesDown",
    _many("down", _DOWN_COUNT),
    severity="critical",
    for_="10m",
    summary="{value} of the Slurm nodes in {namespace} are down.",
    description="That is over {threshold}. Look for one cause: the network, a rollout or a lost node pool.",
    explains=(DOWN,),
    unnamed=UNNAMED,
    runbook=Runbook(
        meaning="At least two nodes, and a large share of the Slurm cluster, are down at once.",
        impact="Their jobs have failed, and large jobs cannot start.",
        diagnose=_DIAGNOSE_MANY,
        remedy="Stop or undo a rollout. If slurmd runs, check DNS, the network and authentication between slurmd "
        "and slurmctld. Delete nodes that were scaled away for good: `scontrol delete nodename=<names>`.",
        source=common.OWN_THRESHOLD,
    ),
)

_WORKING = (lately(history.GPUS_ALLOCATED) > 0).otherwise(nodes.CPUS_ALLOCATED.per(*NODE) > 0)
_LEFT_DRAINED = in_state(IS_DRAINED).unless(_WORKING).unless(in_state(f"{IS_DOWN}|{IS_IN_MAINTENANCE}"))
_LEFT_DRAINED_COUNT = derived.LEFT_DRAINED_COUNT.otherwise(nodes.DRAINED.per(SLURM))

DRAINED = Alert(
    "SlurmNodeDrained",
    _named_or_counted(
        "drained", _LEFT_DRAINED, _LEFT_DRAINED_COUNT, _lately_in(IS_DOWN, IS_DRAINED, IS_IN_MAINTENANCE)
    ),
    severity="warning",
    for_="25m",
    summary="A Slurm node in {namespace} stays drained: {node}",
    description="It waits for a person. Read the reason with sinfo -R, then repair or resume it.",
    unnamed=UNNAMED,
    runbook=Runbook(
        meaning="The node is closed to new jobs and its last job has ended. SUNK lifts its own drains once the pod is "
        "ready and its host uncordoned; any other drain stays. Nodes in a maintenance reservation are left out. "
        f"{_NO_NAME} slurmctld's count includes drained nodes that are also down.",
        impact="Its GPUs are paid for and out of use.",
        diagnose=(_REASONS, *_DIAGNOSE_ONE),
        remedy=f"Fix what the reason names, then run {_RESUME}. Silence the alert for a long repair.",
        source="The duration, which outlasts the drains of a rollout, is this project's choice.",
    ),
)

MANY_DRAINED = Alert(
    "SlurmManyNodesDrained",
    _many("drained", derived.DRAINED_COUNT),
    severity="warning",
    for_="20m",
    summary="{value} of the Slurm nodes in {namespace} are drained.",
    description="That is over {threshold}. Run sinfo -R and look for one reason, such as a failing prolog.",
    explains=(DRAINED,),
    unnamed=UNNAMED,
    runbook=Runbook(
        meaning="At least two nodes, and a large share of the Slurm cluster, are closed to new jobs.",
        impact="The queue grows, and large jobs cannot start.",
        diagnose=_DIAGNOSE_MANY,
        remedy="A failing prolog, epilog or health check drains every node that it runs on: fix it first, then run "
        f"{_RESUME}. For a stuck rollout, find the pod that does not become ready.",
        source=common.OWN_THRESHOLD,
    ),
)
