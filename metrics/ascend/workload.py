"""Containers, processes and virtual NPUs."""

from dashgen.metrics.ascend.exporter import HOLDER_LABELS
from dashgen.metrics.ascend.groups import found_on, later_of_chip, of_chip, recon73
from dashgen.units import COUNT, KIBIBYTES, MEBIBYTES, PERCENT

_FREE = "no container holds a whole chip"

PROCESS_MEMORY = of_chip.gauge(
    "npu_chip_info_process_info",
    MEBIBYTES,
    "Device memory of one process. Up to 26.1 an idle chip has a 0 with no `process_id`.",
    labels=("process_id", "container_id"),
    absent_when="no process uses a chip",
)
CONTAINER = recon73.info(
    "npu_container_info",
    "The container that holds the chip `npuID`.",
    labels=("npuID", "model_name", "vdie_id", "pcie_bus_info", *HOLDER_LABELS, "containerID", "containerName"),
    absent_when=_FREE,
)
_held = of_chip.but(absent_when=_FREE)
HELD_UTILIZATION = _held.gauge("container_npu_utilization", PERCENT, "How busy a held chip's AI Cores are.")
HELD_MEMORY_USED = _held.gauge("container_npu_used_memory", MEBIBYTES, "A held chip's HBM in use, or else its DDR.")
HELD_MEMORY_SIZE = _held.gauge(
    "container_npu_total_memory", MEBIBYTES, "A held chip's HBM size, or else its DDR's.", valid="> 0"
)

_virtual = recon73.but(
    labels=("id", "model_name", "v_dev_id", "aicore_count", *HOLDER_LABELS, "is_virtual"),
    hardware=found_on("310P"),
    absent_when="no pod holds a vNPU",
)
VNPU_UTILIZATION = _virtual.gauge("vnpu_pod_aicore_utilization", PERCENT, "How busy a vNPU's AI Cores are.")
VNPU_MEMORY_USED = _virtual.gauge("vnpu_pod_used_memory", KIBIBYTES, "A vNPU's memory in use; KB is taken as KiB.")
VNPU_MEMORY_SIZE = _virtual.gauge("vnpu_pod_total_memory", KIBIBYTES, "A vNPU's memory size.", valid="> 0")

PROCESS_COUNT = later_of_chip.gauge("npu_chip_info_process_info_num", COUNT, "Processes on the chip.", since="7.0")
