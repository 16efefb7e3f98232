"""A syncer that says nothing. Every other Slurm alert is silent then."""

from dashgen import LOOKBACK, TARGET_KEY, Alert, Runbook, dead_targets, up
from dashgen.metrics.slurm import nodes
from dashgen.metrics.slurm.derived import SLURM
from dashgen.metrics.slurm.exporter import MARKER

_PODS = "kubectl get pods -n <namespace> -l app.kubernetes.io/name=sunk-syncer -o wide"
_LOG = "kubectl logs -n <namespace> -l app.kubernetes.io/name=sunk-syncer --tail 100"
_IMPACT = "This Slurm cluster is missing from all dashboards, and no other alert can fire for it."

_DEAD = up(*TARGET_KEY, SLURM).only(dead_targets(MARKER))

DOWN = Alert(
    "SlurmSyncerDown",
    _DEAD.unless(MARKER.per(SLURM)),
    severity="warning",
    for_="10m",
    summary="The SUNK syncer at {instance} is not answering.",
    description="No Slurm alert can fire for {namespace}. Check the syncer's pod and log.",
    runbook=Runbook(
        meaning=f"Scrapes of a target that served the syncer's metrics within the last {LOOKBACK} are failing, and no "
        "successor answers in its namespace. The alert lasts that long, or for good if the catalog's `selector` names "
        "the syncer's job.",
        impact=_IMPACT,
        diagnose=(_PODS, f"{_LOG} --previous", "curl -sS http://<instance>/metrics | head"),
        remedy="Restart the syncer. If it runs, look for a network policy between Prometheus and its `metrics` port.",
        source="No threshold. Ten minutes, which let a pod move, are this project's choice.",
    ),
)

METRICS_MISSING = Alert(
    "SlurmMetricsMissing",
    MARKER.over_time("present", LOOKBACK).per(SLURM).unless(nodes.IDLE.per(SLURM)).unless(DOWN.when.max(SLURM)),
    severity="warning",
    for_="10m",
    summary="Slurm's metrics have stopped in {namespace}.",
    description="The syncer answers without them, or is gone. Run scontrol ping: slurmctld itself may be down.",
    runbook=Runbook(
        meaning=f"A syncer in this namespace served metrics within the last {LOOKBACK}, and none now serves both "
        "`slurm_nodes_idle` and `slurm_scheduler_dbd_queue`. It may be unable to reach slurmctld, or its pod was "
        f"removed or replaced by one that never answered. The alert ends {LOOKBACK} after the last metrics.",
        impact=f"{_IMPACT} If slurmctld is down, running jobs go on but none can start.",
        diagnose=("scontrol ping", _PODS, _LOG),
        remedy="Bring slurmctld back, or restart the syncer. Check that no relabelling drops those two metrics. "
        "After removing a Slurm cluster on purpose, silence the alert.",
        source="No threshold. The durations are this project's choice.",
    ),
)
