"""Devices that fail or vanish, and monitors that stop answering."""

from dataclasses import replace

from dashgen import LOOKBACK, Alert, Query, Runbook, Threshold, dead_targets, lost_devices
from dashgen.metrics.neuron import derived, host, runtime
from dashgen.metrics.neuron.derived import MODEL, RUNTIME
from dashgen.rules.neuron import workloads
from dashgen.units import NONE

WINDOW = "20m"  # how long an event counts as new

_ON_THE_NODE = ("neuron-ls", "journalctl -k --since -2h | grep -i neuron")
_REPLACE = "Drain the node, then terminate the instance, or stop and start it, which moves it to other hardware."
_SYMPTOMS = (workloads.MOSTLY_FAILING, workloads.FAILING, workloads.ERRORS)

# Without `only_with`, which would hide a device's past samples once its monitor gets a new address.
_ECC_EVENTS = replace(host.ECC_EVENTS, only_with=None)


def _new_hardware_errors() -> Query:
    """A runtime can fail before its first scrape, which increase() misses. An exited one may keep its count."""
    errors = runtime.ERRORS.where(error_type="hardware")
    grown = errors.increase(WINDOW).per(*RUNTIME, carry=MODEL) > 0
    young = errors.over_time("count", WINDOW).per(*RUNTIME).equals(errors.over_time("count", "2h").per(*RUNTIME))
    born_failing = (errors.over_time("max", WINDOW).per(*RUNTIME, carry=MODEL) > 0).only(young)
    return grown.otherwise(born_failing).max("node", carry=MODEL)


HARDWARE_ERROR = Alert(
    "NeuronHardwareError",
    _new_hardware_errors(),
    severity="critical",
    for_="0",
    lasts=WINDOW,
    summary="A Neuron runtime on {node} has hit a hardware error.",
    description="Results from this node cannot be trusted. Drain it and read the kernel log.",
    explains=_SYMPTOMS,
    runbook=Runbook(
        meaning=f"An execution failed for a hardware reason within the last {WINDOW}. The metric names no device. "
        "The alert ends when the errors stop, which they also do when the application has crashed.",
        impact="The workload has failed or may give wrong results.",
        diagnose=_ON_THE_NODE,
        remedy=_REPLACE,
        source="The Neuron Monitor user guide, which ties this error type to faults such as uncorrectable ECC.",
    ),
)

UNCORRECTED_ECC = Alert(
    "NeuronUncorrectedECC",
    host.ECC_EVENTS.matching(event_type=derived.UNCORRECTED_KINDS).over_time("max", WINDOW).per_device() > 0,
    severity="critical",
    for_="0",
    lasts=WINDOW,
    summary="Neuron device {device} of {node} has an uncorrected ECC error.",
    description="Results from this device may be wrong. Drain the node and replace the instance.",
    explains=(HARDWARE_ERROR, *_SYMPTOMS),
    runbook=Runbook(
        meaning="The device's memory or SRAM had an error that ECC could not correct. The alert lasts until "
        f"{WINDOW} after the counter is back at 0 or gone. A restart of the monitor resets it, and so may an idle "
        "node: neither repairs the device.",
        impact="Results and checkpoints made since the error may be wrong.",
        diagnose=_ON_THE_NODE,
        remedy=f"{_REPLACE} Resume training from a checkpoint older than the error.",
        source="aws-neuron/aws-neuron-sdk `neuron-runtime/nrt-troubleshoot.rst`.",
    ),
)

CORRECTED_ECC = Alert(
    "NeuronCorrectedECCRising",
    derived.ecc_events(derived.CORRECTED.increase(WINDOW)) > Threshold(500),
    severity="warning",
    summary="Neuron device {device} of {node} is correcting many ECC errors.",
    description=f"{{value}} in {WINDOW}, over {{threshold}}. Plan to replace the instance.",
    runbook=Runbook(
        meaning="ECC is correcting errors at a high rate. Results are still right, and a few such errors are normal.",
        impact="None yet. Failing memory often goes on to errors that cannot be corrected.",
        diagnose=_ON_THE_NODE,
        remedy=f"Wait for a checkpoint or a quiet hour. {_REPLACE}",
        source="No threshold is published. This project's is above the 240 that one event would make if the monitor "
        "counted it again at each 5-second report, which is not ruled out.",
    ),
)

# An address may pass to a smaller instance, which has lost nothing.
_ON_THIS_INSTANCE = (
    _ECC_EVENTS.over_time("present", LOOKBACK).per_device("instance_id").only(host.HARDWARE.per("node", "instance_id"))
)

DEVICE_LOST = Alert(
    "NeuronDeviceLost",
    lost_devices(_ECC_EVENTS).only(_ON_THIS_INSTANCE, on=("node", "device")).as_unit(NONE),
    severity="critical",
    summary="Neuron device {device} of {node} has disappeared.",
    description="The monitor answers but no longer reports this device. Drain the node and run neuron-ls.",
    explains=_SYMPTOMS,
    runbook=Runbook(
        meaning=f"The device had ECC series within the last {LOOKBACK} and has none now, though the monitor on the "
        f"same instance answers. The alert ends when it is back, or {LOOKBACK} after it was last seen. Without a "
        "`node_label` it also ends if the monitor restarts under a new address.",
        impact="Workloads on the device have failed, and those that need the whole instance cannot start.",
        diagnose=(*_ON_THE_NODE, "ls /dev/neuron*"),
        remedy=f"{_REPLACE} But if `neuron-ls` lists every device, just restart the monitor.",
        source="No threshold. The durations are this project's choice.",
    ),
)

EXPORTER_DOWN = Alert(
    "NeuronExporterDown",
    dead_targets(host.HARDWARE, carry=("node",)),
    severity="warning",
    for_="10m",
    summary="Neuron Monitor at {instance} is not answering.",
    description="No Neuron alert can fire for this node. Check that it is up, then the monitor's pod and log.",
    runbook=Runbook(
        meaning=f"Scrapes of a target that served `neuron_hardware_info` within the last {LOOKBACK} are failing. The "
        "alert lasts that long, or for good if the catalog's `selector` names the monitor's job.",
        impact="The node's devices are missing from all totals and alerts. The node itself may be down.",
        diagnose=(
            "kubectl get pods -A -o wide | grep <address of the instance>",
            "kubectl logs -n <namespace> <monitor pod> --previous",
            "curl -sS http://<instance>/metrics | head",
        ),
        remedy="Bring the node back, or restart the monitor. It does not work on nodes with the Neuron DRA driver, "
        "and the CloudWatch add-on's answers only over HTTPS.",
        source="No threshold. Ten minutes, which let a node reboot, are this project's choice.",
    ),
)
