"""A source that says nothing, or nothing new. Every other Slurm alert is silent then."""

from dashgen import LOOKBACK, Alert, Runbook, older_than, recorded
from dashgen.metrics.slurm import derived, either, history
from dashgen.metrics.slurm.derived import SLURM
from dashgen.metrics.slurm.exporter import MARKER
from dashgen.metrics.slurm.history import CONTROLLER, PARTS_SEEN, SYNCER
from dashgen.rules import common
from dashgen.rules.slurm.steps import UNNAMED

_PODS = "kubectl get pods -n <namespace> -l app.kubernetes.io/name=sunk-syncer -o wide"
_LOG = "kubectl logs -n <namespace> -l app.kubernetes.io/name=sunk-syncer --tail 100"
_SETTINGS = "scontrol show config | grep -E 'Metrics|PrivateData'"
_IMPACT = "Unless another source reports it, this Slurm cluster is missing from all dashboards and alerts."
_KNOWN_BY = "It has served these metrics, or has the job, namespace and container of a target that has."

SYNCER_DOWN = Alert(
    "SlurmSyncerDown",
    SYNCER.dead.unless(derived.SYNCED).unless(CONTROLLER.dead, on=("instance",)),
    severity="warning",
    for_="10m",
    summary="The SUNK syncer at {instance} is not answering.",
    description="Slurm's alerts for {namespace} have lost their data. Check the syncer's pod and log.",
    unnamed=UNNAMED,
    runbook=Runbook(
        meaning=f"Scrapes of a syncer are failing, and no successor answers in its namespace. {_KNOWN_BY} A target "
        "that never answered and is known only through the catalog's `selector` also raises this alert, even if it "
        "is a slurmctld. The alert lasts until the target answers or is removed.",
        impact=_IMPACT,
        diagnose=(_PODS, f"{_LOG} --previous", "curl -sS http://<instance>/metrics | head"),
        remedy="Restart the syncer. If it runs, look for a network policy between Prometheus and its `metrics` port.",
        source="No threshold. Ten minutes, which let a pod move, are this project's choice.",
    ),
)

CONTROLLER_DOWN = Alert(
    "SlurmControllerDown",
    CONTROLLER.dead.max(SLURM, "instance").unless(either.CONTROLLER.per("instance")),
    severity="warning",
    for_="10m",
    summary="slurmctld at {instance} is not answering.",
    description="If it is down and has no backup, no job can start. Run scontrol ping.",
    runbook=Runbook(
        meaning=f"Scrapes of all the metrics endpoints of a slurmctld are failing. {_KNOWN_BY} The alert lasts until "
        "one of them answers or the target is removed.",
        impact=f"If slurmctld is down, running jobs go on but none can start or be submitted. {_IMPACT}",
        diagnose=(
            "scontrol ping",
            "curl -sS -i http://<instance>/metrics/scheduler | head",
            _SETTINGS,
            "journalctl -u slurmctld -n 100  # on the controller",
            "kubectl logs -n <namespace> -l app.kubernetes.io/name=slurmctld --tail 100  # under Slinky",
        ),
        remedy="Restart slurmctld, and check that its state directory has room. If it runs, `MetricsType` must be "
        "`metrics/openmetrics`. Status 401 means that `PrivateData` is set: from 26.05, give Prometheus a token or "
        "set `MetricsParameters=ignore_private_data`.",
        source="No threshold. Ten minutes, which let a controller reboot, are this project's choice.",
    ),
)

_UNREACHABLE = recorded(
    "slurm_cluster:unreachable",
    SYNCER_DOWN.when.otherwise(CONTROLLER_DOWN.when).aggregate("group", (SLURM,)).or_zero(PARTS_SEEN.max(SLURM)),
    "1 for each Slurm cluster with a source that does not answer, and 0 for the others.",
)
_INCOMPLETE = recorded(
    "slurm_cluster:incomplete",
    older_than(PARTS_SEEN, "8m")
    .max(SLURM)
    .otherwise(SYNCER.empty.max(SLURM), MARKER.latest().per(SLURM).unless(PARTS_SEEN.having("part", "nodes"))),
    "Slurm clusters that have stopped reporting a part, or whose syncer serves nothing or no nodes.",
)

METRICS_MISSING = Alert(
    "SlurmMetricsMissing",
    _INCOMPLETE.unless((_UNREACHABLE.past("min", "10m") > 0).named("A source that stays dead has its own alert.")),
    severity="warning",
    for_="10m",
    summary="Slurm's metrics have stopped in {namespace}.",
    description="Their source answers without some or all of them, or is gone. Run scontrol ping: slurmctld itself "
    "may be down.",
    unnamed=UNNAMED,
    runbook=Runbook(
        meaning="This Slurm cluster used to report its nodes, its jobs or its scheduler, and has stopped. The syncer "
        "may be unable to reach slurmctld, one endpoint of slurmctld may be timing out, or the target was removed. "
        f"The alert ends {LOOKBACK} after the last metrics.",
        impact="The panels and alerts on what is missing are blind. If slurmctld is down, no job can start.",
        diagnose=(
            "scontrol ping",
            _PODS,
            _LOG,
            "curl -sS -o /dev/null -w '%{http_code} %{time_total}\\n' http://<controller>:6817/metrics/nodes",
            "dashgen doctor --prometheus <url>",
        ),
        remedy="Bring slurmctld back, or restart the syncer. Raise the scrape timeout of a slow endpoint, and check "
        "that no relabelling drops metrics. After removing a Slurm cluster on purpose, silence the alert.",
        source=common.NO_THRESHOLD,
    ),
)

FROZEN = Alert(
    "SlurmMetricsFrozen",
    history.FROZEN,
    severity="warning",
    for_="10m",
    summary="Slurm's metrics from the {source} in {namespace} have stopped changing.",
    description="They look healthy but are old. Run scontrol ping, then restart the syncer or check any proxy.",
    unnamed=UNNAMED,
    runbook=Runbook(
        meaning="The syncer's RPC counts, or slurmctld's clock, used to move and have stood still for 15 minutes.",
        impact="The panels are wrong, and a new fault raises no alert.",
        diagnose=("scontrol ping", _LOG),
        remedy="Bring slurmctld back, or restart the syncer. slurmctld keeps no old answers itself, so look for a "
        "caching proxy or a Pushgateway between it and Prometheus.",
        source=common.NO_THRESHOLD,
    ),
)

HELPERS_MISSING = common.helper_series_missing(
    "SlurmHelperSeriesMissing", "Slurm", either.ACCOUNTING_QUEUE.per(SLURM), _UNREACHABLE
)
