"""Alerts on NVIDIA GPUs."""

from dashgen.rules.dcgm import availability, fabric, links, memory, thermal, xids

ALERTS = (
    *(xids.XID_FATAL, xids.XID_ERROR, xids.XID_APPLICATION, xids.RECOVERY_REQUESTED),
    *(availability.GPU_LOST, availability.ALL_GPUS_LOST, availability.EXPORTER_DOWN),
    *(availability.EXPORTER_FROZEN, availability.HELPERS_MISSING, availability.ALLOCATED_BUT_IDLE),
    *(memory.UNCORRECTED_ECC, memory.REMAP_FAILURE, memory.REMAPPED_ROWS, memory.RESET_PENDING),
    *(memory.SRAM_THRESHOLD, memory.RETIRED_PAGES),
    *(links.NVLINK_FAILING, links.NVLINK_RETRIES, links.NVLINK_CRC, links.PCIE_REPLAYS),
    *(links.NVLINK_RECOVERY_FAILED, fabric.MANAGER_NOT_READY, fabric.UNHEALTHY),
    *(thermal.TEMPERATURE, thermal.MEMORY_TEMPERATURE, thermal.THROTTLED),
)
