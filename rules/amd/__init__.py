"""Alerts on AMD GPUs."""

from dashgen.rules.amd import availability, errors, thermal

ALERTS = (
    *(availability.GPU_LOST, availability.ALL_GPUS_LOST, availability.EXPORTER_DOWN),
    *(availability.EXPORTER_FROZEN, availability.HELPERS_MISSING, availability.ALLOCATED_BUT_IDLE),
    *(errors.UNCORRECTED_ECC, errors.UNHEALTHY, errors.DEFERRED_ECC, errors.CORRECTED_ECC),
    *(thermal.TEMPERATURE, thermal.MEMORY_TEMPERATURE, thermal.THROTTLED),
)
