"""Devices that fail or vanish, and monitors that stop answering."""

from dataclasses import replace

from dashgen import Alert, Runbook, Threshold
from dashgen.metrics.neuron import derived, devices
from dashgen.metrics.neuron.devices import HEALTH, INVENTORY, SERIAL, WINDOW, lasting
from dashgen.rules import common
from dashgen.rules.neuron import workloads
from dashgen.units import COUNT

_ON_THE_NODE = (common.FIND_NODE, "timeout 30 neuron-ls  # on the node", "journalctl -k --since -2h | grep -i neuron")
_MONITOR = (
    common.FIND_NODE,
    "kubectl logs -n <namespace> <monitor pod> --tail 100",
    "curl -sS http://<instance>/metrics | head",
)
_REPLACE = (
    f"Drain the node (`{common.DRAIN}`). Then give the hardware back to AWS: terminate the instance, or stop and "
    "start it, which moves it to another host. A reboot does not."
)
_SYMPTOMS = (workloads.MOSTLY_FAILING, workloads.FAILING, workloads.ERRORS)

_CORRECTED_RATE = derived.CORRECTED.rate().per_device(SERIAL, "event_type").sum(*INVENTORY.key)

HARDWARE_ERROR = Alert(
    "NeuronHardwareError",
    devices.HARDWARE_ERRORS,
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
    INVENTORY.described(derived.UNCORRECTED.over_time("max", WINDOW).per_device(SERIAL) > 0),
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
    lasting(
        "corrected_ecc",
        (_CORRECTED_RATE * 1200).as_unit(COUNT) > Threshold(500),
        "Corrected errors in 20 minutes, at the present rate.",
    ),
    severity="warning",
    for_="15m",
    summary="Neuron device {device} of {node} is correcting many ECC errors.",
    description="At this rate {value} in 20 minutes, over {threshold}. Plan to replace the instance.",
    runbook=Runbook(
        meaning="ECC is correcting errors at a high rate. Results are still right, and a few such errors are normal.",
        impact="None yet. Failing memory often goes on to errors that cannot be corrected.",
        diagnose=_ON_THE_NODE,
        remedy=f"Wait for a checkpoint or a quiet hour. {_REPLACE}",
        source="No threshold is published. This project's is above the 240 that one event would make if the monitor "
        "counted it again at each 5-second report, which is not ruled out.",
    ),
)

DEVICE_LOST = replace(
    common.device_lost(
        "NeuronDeviceLost",
        INVENTORY,
        "Neuron device",
        "Drain the node and run neuron-ls.",
        (*_ON_THE_NODE, "ls /dev/neuron*"),
        f"If `neuron-ls` lists every device, restart the monitor. Otherwise {common.mid_sentence(_REPLACE)}",
    ),
    explains=_SYMPTOMS,
)

ALL_DEVICES_LOST = replace(
    common.no_devices(
        "NeuronDevicesAllLost",
        HEALTH,
        "Neuron Monitor",
        "Run neuron-ls there, and drain the node if it fails.",
        (*_MONITOR, *_ON_THE_NODE[1:]),
        "If `neuron-ls` lists the devices, restart the monitor and check that its configuration has "
        f"`neuron_hw_counters`, whose series name the devices. Otherwise {common.mid_sentence(_REPLACE)}",
    ),
    explains=_SYMPTOMS,
)

EXPORTER_DOWN = common.exporter_down(
    "NeuronExporterDown",
    HEALTH,
    "Neuron Monitor",
    (*_MONITOR, "kubectl logs -n <namespace> <monitor pod> --previous  # why it crashed"),
    "Bring the node back, or restart the monitor. It does not work on nodes with the Neuron DRA driver, "
    "and the CloudWatch add-on's answers only over HTTPS.",
)

EXPORTER_FROZEN = common.readings_frozen(
    "NeuronExporterFrozen",
    devices.FROZEN,
    "Neuron Monitor",
    "The host's memory in use, which is counted in bytes, used to move and has stood still for 15 minutes.",
    _ON_THE_NODE,
    f"Restart the monitor. If `neuron-ls` hangs, {common.mid_sentence(_REPLACE)}",
)

HELPERS_MISSING = common.helper_series_missing("NeuronHelperSeriesMissing", "Neuron", HEALTH.serving, INVENTORY.info)
