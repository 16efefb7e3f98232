"""Alerts on Neuron devices and the runtimes that use them."""

from dashgen.rules.neuron import hardware, workloads

ALERTS = (
    *(hardware.UNCORRECTED_ECC, hardware.HARDWARE_ERROR, hardware.CORRECTED_ECC),
    *(hardware.DEVICE_LOST, hardware.ALL_DEVICES_LOST),
    *(hardware.EXPORTER_DOWN, hardware.EXPORTER_FROZEN, hardware.HELPERS_MISSING),
    *(workloads.MOSTLY_FAILING, workloads.FAILING, workloads.ERRORS),
    *(workloads.LATENCY, workloads.RUNTIME_CPU, workloads.HELD_BUT_IDLE),
)
