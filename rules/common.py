"""Alerts and runbook steps that every vendor needs. A catalog gives each alert a name and its own words."""

from dashgen import HOLD, LOOKBACK, Alert, DeviceInventory, ExporterHealth, Query, Runbook, Severity

DRAIN = "kubectl drain <node> --ignore-daemonsets --delete-emptydir-data"
FIND_NODE = "kubectl get pods -A -o wide --field-selector status.podIP=<ip>  # if the alert names an address; no port"
FIND_EXPORTER_POD = "kubectl get pods -A -o wide | grep -w <address of the instance>"
CHASSIS = "ipmitool sdr type Fan; ipmitool sdr type Temperature  # fans and inlet air"

# For a runbook's `source`, where no vendor gives a limit.
NO_THRESHOLD = "No threshold. The durations are this project's choice."
OWN_THRESHOLD = "The threshold and duration are this project's choice."


def drain_step(reason: str) -> str:
    """For a node of Kubernetes or of Slurm, which records the `reason`. The caller ends the sentence."""
    return f"Drain the node (`{DRAIN}`, or `scontrol update nodename=<name> state=drain reason={reason}`)"


def mid_sentence(step: str) -> str:
    return step[0].lower() + step[1:]


def cooling_step(noun: str) -> str:
    """The caller ends the sentence."""
    return (
        f"If the whole node or rack is hot, see to its fans, airflow or coolant. If just one {noun} is, drain the "
        "node and have its heat sink checked"
    )


def device_lost(
    name: str, inventory: DeviceInventory, noun: str, first_step: str, diagnose: tuple[str, ...], remedy: str
) -> Alert:
    """`noun` is what the vendor calls a device, as it would start a sentence."""
    return Alert(
        name,
        inventory.lost.only(inventory.lost.past("last", HOLD, offset="2m").named("It was missing before, too.")),
        severity="critical",
        for_="0s",
        summary=f"{noun} {{device}} of {{node}} has disappeared.",
        description=f"The exporter reports the node's other devices, but no longer this one. {first_step}",
        runbook=Runbook(
            meaning="The device has stopped reporting while others of the same machine go on. The alert ends when it "
            f"or a replacement appears, when the node leaves the fleet, or {LOOKBACK} after it was last seen.",
            impact="Jobs on this device have failed, and the scheduler may still offer it.",
            diagnose=diagnose,
            remedy=f"{remedy} After removing a device on purpose, silence the alert.",
            source=NO_THRESHOLD,
        ),
    )


def exporter_down(name: str, health: ExporterHealth, exporter: str, diagnose: tuple[str, ...], remedy: str) -> Alert:
    """`exporter` is the program's name."""
    return Alert(
        name,
        health.dead,
        severity="warning",
        for_="10m",
        hardware=False,
        summary=f"{exporter} at {{instance}} is not answering.",
        description="No alert can fire for its devices. Check that the node is up, then the exporter's pod and log.",
        runbook=Runbook(
            meaning="Scrapes of the target are failing. It has served this exporter's metrics, or has the job, "
            "namespace and container of one that has, or is named by the catalog's `selector`. The alert has a "
            "`node` only in the first case, and lasts until the target answers or is removed.",
            impact="The node's devices are missing from all totals and alerts. The node itself may be down.",
            diagnose=diagnose,
            remedy=remedy,
            source="No threshold. Ten minutes, which let a node reboot, are this project's choice.",
        ),
    )


def no_devices(
    name: str,
    health: ExporterHealth,
    exporter: str,
    first_step: str,
    diagnose: tuple[str, ...],
    remedy: str,
    severity: Severity = "critical",
) -> Alert:
    """One alert for a node that has lost all its devices, and for an exporter that starts without finding any."""
    return Alert(
        name,
        health.empty,
        severity=severity,
        for_="10m",
        summary=f"{exporter} at {{instance}} answers, but lists no device.",
        description=f"The node has lost all its devices, or the exporter cannot reach the driver. {first_step}",
        runbook=Runbook(
            meaning="The target answers without any device's metrics. It has served them before, or has the job, "
            "namespace and container of a target that has. The alert has a `node` only in the first case.",
            impact="If the driver has failed, so has every job on the node. Either way none of its devices is watched.",
            diagnose=diagnose,
            remedy=f"{remedy} If the node has no such devices, keep the exporter off it with a node selector.",
            source=NO_THRESHOLD,
        ),
    )


def readings_frozen(
    name: str, frozen: Query, exporter: str, sign: str, diagnose: tuple[str, ...], remedy: str
) -> Alert:
    """`frozen` comes from dashgen.frozen, by node. `sign` says which readings stand still."""
    return Alert(
        name,
        frozen,
        severity="warning",
        for_="10m",
        hardware=False,
        summary=f"{exporter} on {{node}} repeats old readings.",
        description="Its numbers look healthy but have stopped changing. Restart the exporter.",
        runbook=Runbook(
            meaning=f"{sign} The exporter answers with the last values that it got.",
            impact="The node's panels are wrong, and a new fault on it raises no alert.",
            diagnose=diagnose,
            remedy=remedy,
            source=NO_THRESHOLD,
        ),
    )


def allocated_but_idle(
    name: str, idle: Query, noun: str, meaning: str, impact: str, diagnose: str, remedy: str
) -> Alert:
    """`idle` comes from DeviceInventory.idle. `diagnose` and `remedy` follow the steps that every vendor shares."""
    return Alert(
        name,
        idle,
        severity="info",
        for_="25m",
        summary=f"Pod {{namespace}}/{{pod}} holds {noun} {{device}} of {{node}} without using it.",
        description="Utilization is {value} and has stayed below {threshold}. Ask the owner whether the pod can stop.",
        runbook=Runbook(
            meaning=meaning,
            impact=impact,
            diagnose=("kubectl describe pod -n <namespace> <pod>", diagnose),
            remedy=f"Stop a forgotten notebook or a hung job. {remedy}",
            source=OWN_THRESHOLD,
        ),
    )


def helper_series_missing(name: str, title: str, reporting: Query, helper: Query) -> Alert:
    """`reporting` reads the exporter itself. `helper` is the last series of the chain that its alerts depend on."""
    return Alert(
        name,
        reporting.count().unless(helper.count()),
        severity="warning",
        for_=HOLD,
        summary=f"The helper series of the {title} alerts are not being recorded.",
        description="Most of those alerts cannot fire. Check that the recording rules beside them load and are stored.",
        runbook=Runbook(
            meaning="The exporter's metrics are there, and the series that the rule file derives from them are not.",
            impact="Faults raise no alert, and the panels on faults and workloads are empty.",
            diagnose=(
                'curl -sS http://<ruler>/api/v1/rules | grep -o \'"lastError":"[^"][^"]*"\' | sort | uniq -c',
                "dashgen doctor --prometheus <url>",
            ),
            remedy="Load the whole rule file, with its `record` rules. Raise the limit that a failing rule names. Give "
            "vmalert or a stateless ruler a remote-write URL, and let names with a colon through its relabelling.",
            source=NO_THRESHOLD,
        ),
    )
