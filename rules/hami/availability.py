"""Schedulers, monitors and devices that have gone. HAMi has no health metric, so all of these read absence."""

from dashgen import LOOKBACK, Alert, Runbook
from dashgen.metrics.hami import devices
from dashgen.rules import common

_PLUGIN_LOGS = (
    "kubectl get pods -A -o wide -l app.kubernetes.io/component=hami-device-plugin",
    "kubectl logs -n <namespace> <plugin pod> --all-containers --tail 100",
    "nvidia-smi -L  # on the node",
)
_REGISTERED = "kubectl get node <node> -o yaml | grep 'hami.io/'  # what the plugin has registered"
_DRIVER_FAILED = f"If `nvidia-smi` hangs or lists too few GPUs, run `{common.DRAIN}` and power-cycle the node."

SCHEDULER_DOWN = Alert(
    "HAMiSchedulerDown",
    devices.LAST_SCHEDULER.unless(devices.SCHEDULER_WORKING),
    severity="critical",
    for_="15m",
    summary="No HAMi scheduler is working.",
    description="New pods that share a device stay pending. Check the hami-scheduler pods; the last was {instance}.",
    runbook=Runbook(
        meaning="A scheduler has listed devices, and now no replica answers, or none lists any although monitors see "
        "GPUs, or (after 2.10) none leads. `instance` is the replica that last worked. The alert lasts while a "
        f"scheduler's target is down, or else for {LOOKBACK}.",
        impact="Running pods go on. New ones cannot be placed, and the dashboards show no promises.",
        diagnose=(
            "kubectl get pods -A -o wide -l app.kubernetes.io/component=hami-scheduler --show-labels",
            "kubectl logs -n <namespace> <scheduler pod> -c vgpu-scheduler-extender --previous",
            "kubectl get endpoints -n <namespace> hami-scheduler  # from 2.9, only the leader",
        ),
        remedy="Restart or reschedule the scheduler. If it runs and places pods, the scrape is at fault: check the "
        "ServiceMonitor and network policies. After removing HAMi on purpose, silence the alert.",
        source="The no-leader alert in Project-HAMi/website `static/prometheus/hami-alerts.yaml`, with its wait.",
    ),
)

EXPORTER_DOWN = Alert(
    "HAMiExporterDown",
    devices.DEAD_TARGETS,
    severity="warning",
    for_="15m",
    hardware=False,
    summary="The HAMi monitor or scheduler replica at {instance} is not answering.",
    description="Find the pod with this address, and check its node and log. Port 9394 is a monitor, 9395 a scheduler.",
    runbook=Runbook(
        meaning="Scrapes of a monitor are failing, or of one scheduler replica while another works. The target has "
        "served HAMi's metrics, or has the job, namespace and container of one that has, or is named by the catalog's "
        "`selector`. The alert lasts until it answers or is removed.",
        impact="Without its monitor a node's GPU use is unknown, and its containers raise no alert. Without a "
        "replica the scheduler has less redundancy.",
        diagnose=(
            "kubectl get pods -A -o wide | grep <address of the instance>",
            "kubectl logs -n <namespace> <pod> --all-containers --previous",
            "curl -sS http://<instance>/metrics | head",
        ),
        remedy="Bring the node back, or restart the pod.",
        source=common.NO_THRESHOLD,
    ),
)

MONITOR_EMPTY = common.no_devices(
    "HAMiMonitorSeesNoGPU",
    devices.MONITORS,
    "HAMi's monitor",
    "Run nvidia-smi -L there, and drain the node if it fails.",
    _PLUGIN_LOGS,
    f"{_DRIVER_FAILED} Otherwise restart the node's hami-device-plugin pod.",
    severity="warning",
)

NODE_UNREGISTERED = Alert(
    "HAMiNodeUnregistered",
    devices.UNREGISTERED,
    severity="warning",
    for_="15m",
    summary="HAMi's scheduler lists none of the GPUs of {node}.",
    description="Its {value} GPUs take no new pods. Check the device plugin, which runs in the monitor's pod.",
    runbook=Runbook(
        meaning="A node's monitor reports GPUs and the scheduler answers, but it has none of them. The scheduler "
        "drops a node whose device plugin stops registering. Before 2.10, a node that was never listed is named by "
        "its monitor's address.",
        impact="The node's GPUs are lost to new pods and missing from all promised totals.",
        diagnose=(*_PLUGIN_LOGS, _REGISTERED),
        remedy="Restart the node's hami-device-plugin pod. If Volcano or KAI serves these series and HAMi is not "
        "meant to schedule the node, leave its job out with the catalog's `selector`.",
        source="Project-HAMi/website `static/prometheus/hami-alerts.yaml`, restated for the metrics of 2.10.",
    ),
)


DEVICE_LOST = Alert(
    "HAMiDeviceLost",
    devices.INVENTORY.lost,
    severity="warning",
    for_="10m",
    summary="HAMi's scheduler no longer lists device {device} of {node}.",
    description="The node is still there. Check that the driver sees the device, then the device plugin's log.",
    runbook=Runbook(
        meaning="The scheduler lists other devices of the same machine, but no longer this one. The alert ends when it "
        f"or a replacement appears, when the node leaves the list, or {LOOKBACK} after it was last seen. It is a "
        "warning because HAMi cannot tell a failed device from one that was configured away.",
        impact="The device takes no new pods, and those on it may have failed.",
        diagnose=(*_PLUGIN_LOGS, _REGISTERED),
        remedy=f"{_DRIVER_FAILED} Return a device that is lost again to the vendor. Otherwise restart the node's "
        "hami-device-plugin pod. After removing a device on purpose, silence the alert.",
        source=common.NO_THRESHOLD,
    ),
)

USAGE_MISSING = Alert(
    "HAMiUsageMissing",
    devices.UNMEASURED,
    severity="warning",
    for_="15m",
    summary="HAMi's monitor has stopped reporting GPUs of {node}.",
    description="The scheduler still offers {value} GPUs whose use is unknown. Run nvidia-smi on the node.",
    runbook=Runbook(
        meaning=f"The scheduler lists GPUs that a monitor reported within the last {LOOKBACK} and does not now. Either "
        "the monitor reports only the node's other GPUs, or its pod is no longer a scrape target.",
        impact="Pods may be placed on GPUs that do not work. Used totals leave these GPUs out.",
        diagnose=_PLUGIN_LOGS,
        remedy=f"{_DRIVER_FAILED} Otherwise restart the node's "
        "hami-device-plugin pod, and check that Prometheus has it as a target.",
        source=common.NO_THRESHOLD,
    ),
)

HELPERS_MISSING = common.helper_series_missing(
    "HAMiHelperSeriesMissing", "HAMi", devices.SCHEDULERS.serving, devices.INVENTORY.info
)
