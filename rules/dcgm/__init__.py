"""Alerts on NVIDIA GPUs."""

from dashgen.rules.dcgm import availability, links, memory, thermal, xids

ALERTS = (
    *(xids.XID_FATAL, xids.XID_ERROR, xids.XID_APPLICATION),
    *(availability.GPU_LOST, availability.EXPORTER_DOWN, availability.ALLOCATED_BUT_IDLE),
    *(memory.UNCORRECTED_ECC, memory.REMAP_FAILURE, memory.REMAPPED_ROWS, memory.RESET_PENDING),
    *(memory.SRAM_THRESHOLD, memory.RETIRED_PAGES),
    *(links.NVLINK_FAILING, links.NVLINK_RETRIES, links.NVLINK_CRC, links.PCIE_REPLAYS),
    *(thermal.TEMPERATURE, thermal.MEMORY_TEMPERATURE, thermal.THROTTLED),
)
