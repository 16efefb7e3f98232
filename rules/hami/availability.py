"""Schedulers, monitors and devices that have gone. HAMi has no health metric, so all of these read absence."""

from dashgen import LOOKBACK, TARGET_KEY, Alert, Query, Runbook, dead_targets, up
from dashgen.metrics.hami import monitor, scheduler, unreleased
from dashgen.metrics.hami.derived import DEVICE, MEMORY_LIMIT, MONITORED
from dashgen.units import NONE

_PLUGIN_LOGS = (
    "kubectl get pods -A -o wide -l app.kubernetes.io/component=hami-device-plugin",
    "kubectl logs -n <namespace> <plugin pod> --all-containers --tail 100",
    "nvidia-smi -L  # on the node",
)
_REGISTERED = "kubectl get node <node> -o yaml | grep 'hami.io/'  # what the plugin has registered"
_OURS = "No threshold. The durations are this project's choice."

_ONCE_LISTED = scheduler.MEMORY_LIMIT.over_time("present", LOOKBACK)
_ONCE_MEASURED = monitor.UTILIZATION.over_time("present", LOOKBACK)
_ANSWERING = up().equals(1)
_SCHEDULER_ANSWERS = _ONCE_LISTED.per(*TARGET_KEY).only(_ANSWERING).count()
_DEAD_SCHEDULERS = dead_targets(scheduler.MEMORY_LIMIT, trust_selector=False)
_LAST_SCHEDULERS_DEAD = _DEAD_SCHEDULERS.unless(_SCHEDULER_ANSWERS, on=())


def _no_scheduler() -> Query:
    """A pod that is not ready leaves its Service, so a lost scheduler may have no `up` series at all."""
    vanished = _ONCE_LISTED.per(*TARGET_KEY).count().unless(_DEAD_SCHEDULERS.count())
    # In a cluster whose GPU nodes are scaled to zero, a restarted scheduler serves nothing but its version.
    # A monitor whose driver fails looks the same, so this applies only while no monitor sees a GPU.
    only_version = scheduler.BUILD.per(*TARGET_KEY).unless(_ONCE_MEASURED.per(*TARGET_KEY)).count()
    without_devices = only_version.unless(MONITORED.count())
    leaderless = unreleased.LEADER.per(*TARGET_KEY).max().equals(0)
    without_target = vanished.unless(_SCHEDULER_ANSWERS).unless(without_devices).otherwise(leaderless)
    return _LAST_SCHEDULERS_DEAD.otherwise(without_target).as_unit(NONE)


SCHEDULER_DOWN = Alert(
    "HAMiSchedulerDown",
    _no_scheduler(),
    severity="critical",
    summary="No HAMi scheduler is working.",
    description="New pods that ask for a shared device stay pending. Check the hami-scheduler pods and their logs.",
    runbook=Runbook(
        meaning=f"A scheduler listed devices within the last {LOOKBACK}, and now no replica answers, or a new one "
        "lists none although monitors see GPUs. The alert lasts that long, and has an `instance` if Prometheus still "
        "has the target. Releases after 2.10 that report leadership also raise it when no replica leads.",
        impact="Running pods go on. New ones cannot be placed, and the dashboards show no promises.",
        diagnose=(
            "kubectl get pods -A -o wide -l app.kubernetes.io/component=hami-scheduler --show-labels",
            "kubectl logs -n <namespace> <scheduler pod> -c vgpu-scheduler-extender --previous",
            "kubectl get endpoints -n <namespace> hami-scheduler  # from 2.9, only the leader",
        ),
        remedy="Restart or reschedule the scheduler. If it runs and places pods, the scrape is at fault: check the "
        "ServiceMonitor and network policies. After removing HAMi on purpose, silence the alert.",
        source="The no-leader alert in Project-HAMi/website `static/prometheus/hami-alerts.yaml`, which waits 15 "
        "minutes. Five are this project's choice.",
    ),
)

EXPORTER_DOWN = Alert(
    "HAMiExporterDown",
    dead_targets(monitor.UTILIZATION, carry=("node",)).otherwise(_DEAD_SCHEDULERS).unless(_LAST_SCHEDULERS_DEAD),
    severity="warning",
    for_="10m",
    summary="The HAMi monitor or scheduler replica at {instance} is not answering.",
    description="Find the pod with this address, and check its node and log. Port 9394 is a monitor, 9395 a scheduler.",
    runbook=Runbook(
        meaning="Scrapes of a monitor are failing, or of one scheduler replica while another answers. It served "
        f"HAMi's metrics within the last {LOOKBACK}. The alert lasts that long, or for good if the catalog's "
        "`selector` names HAMi's jobs.",
        impact="Without its monitor a node's GPU use is unknown, and its containers raise no alert. Without a "
        "replica the scheduler has less redundancy.",
        diagnose=(
            "kubectl get pods -A -o wide | grep <address of the instance>",
            "kubectl logs -n <namespace> <pod> --all-containers --previous",
            "curl -sS http://<instance>/metrics | head",
        ),
        remedy="Bring the node back, or restart the pod.",
        source="No threshold. Ten minutes, which let a node reboot, are this project's choice.",
    ),
)

_ON_MONITORS = monitor.UTILIZATION.per(*TARGET_KEY, *DEVICE)

NODE_UNREGISTERED = Alert(
    "HAMiNodeUnregistered",
    _ON_MONITORS.count(*TARGET_KEY, carry=("node",))
    .unless(_ON_MONITORS.only(MEMORY_LIMIT).count(*TARGET_KEY))
    .only(_SCHEDULER_ANSWERS, on=()),
    severity="warning",
    for_="15m",
    summary="HAMi's scheduler lists none of the GPUs that the monitor at {instance} sees.",
    description="Its {value} GPUs take no new pods. Check the device plugin, which runs in the monitor's pod.",
    runbook=Runbook(
        meaning="A node's monitor reports GPUs and the scheduler answers, but it has none of them. The scheduler "
        "drops a node whose device plugin stops registering. Before 2.10 the alert has no `node`.",
        impact="The node's GPUs are lost to new pods and missing from all promised totals.",
        diagnose=(*_PLUGIN_LOGS, _REGISTERED),
        remedy="Restart the node's hami-device-plugin pod. If Volcano or KAI serves these series and HAMi is not "
        "meant to schedule the node, leave its job out with the catalog's `selector`.",
        source="Project-HAMi/website `static/prometheus/hami-alerts.yaml`, restated for the metrics of 2.10.",
    ),
)


def _lost() -> Query:
    """Leaves out nodes that lose all devices: they were removed or, if their monitor still runs, are unregistered."""
    gone = _ONCE_LISTED.per(*DEVICE, "node", "device").unless(MEMORY_LIMIT, on=DEVICE)
    unreplaced = gone.unless(MEMORY_LIMIT, on=("node", "device"))
    unseen = _ONCE_MEASURED.per(*TARGET_KEY, *DEVICE).only(_ANSWERING).unless(MONITORED, on=DEVICE)
    # An address that now reports other GPUs belongs to another node.
    blind = unseen.unless(monitor.UTILIZATION.per(*TARGET_KEY)).max(*DEVICE)
    with_peers = unreplaced.only(MEMORY_LIMIT.count("node"))
    return with_peers.otherwise(gone.only(blind, on=DEVICE)).max("node", "device").as_unit(NONE)


DEVICE_LOST = Alert(
    "HAMiDeviceLost",
    _lost(),
    severity="warning",
    for_="10m",
    summary="HAMi's scheduler no longer lists device {device} of {node}.",
    description="The node is still there. Check that the driver sees the device, then the device plugin's log.",
    runbook=Runbook(
        meaning=f"The device was listed within the last {LOOKBACK} and is not now, while the node's other devices "
        "are, or while its monitor answers and sees no GPU. The alert ends when the device or a replacement appears, "
        f"or {LOOKBACK} after it was last seen. It is a warning because HAMi cannot tell a failed device from one "
        "that was configured away.",
        impact="The device takes no new pods, and those on it may have failed.",
        diagnose=(*_PLUGIN_LOGS, _REGISTERED),
        remedy="If the driver has lost the device, drain the node and power-cycle it. Otherwise restart the node's "
        "hami-device-plugin pod. After removing a device on purpose, silence the alert.",
        source=_OURS,
    ),
)

_BEHIND_DEAD_MONITOR = _ONCE_MEASURED.per(*TARGET_KEY, *DEVICE).only(up().equals(0))

USAGE_MISSING = Alert(
    "HAMiUsageMissing",
    MEMORY_LIMIT.only(_ONCE_MEASURED.per(*DEVICE))
    .unless(MONITORED)
    .unless(_BEHIND_DEAD_MONITOR, on=DEVICE)
    .count("node"),
    severity="warning",
    for_="15m",
    summary="HAMi's monitor has stopped reporting GPUs of {node}.",
    description="The scheduler still offers {value} GPUs whose use is unknown. Run nvidia-smi on the node.",
    runbook=Runbook(
        meaning=f"GPUs that a monitor reported within the last {LOOKBACK} have no host series now, and no scrape is "
        "failing. The monitor answers without them when NVML fails; or its pod is no longer scraped.",
        impact="Pods may be placed on GPUs that do not work. Used totals leave these GPUs out.",
        diagnose=_PLUGIN_LOGS,
        remedy="If nvidia-smi fails too, drain the node and reboot it. Otherwise restart the node's "
        "hami-device-plugin pod, and check that Prometheus has it as a target.",
        source=_OURS,
    ),
)
