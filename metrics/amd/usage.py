"""Load, memory, power, heat and traffic. Partition 0 reports these for the whole GPU, except where noted."""

from dashgen.metrics.amd.groups import MI200, MI300, core, host
from dashgen.units import CELSIUS, COUNT, KIBIBYTES, MEBIBYTES, MEGABITS_PER_SECOND, MEGAHERTZ, PERCENT, WATTS, Unit

_MICROJOULES = Unit("µJ", "energy", "suffix:µJ", 1e-6)
_GIGATRANSFERS = Unit("GT/s", "transfers/time", "suffix: GT/s")

LOGICAL_GPUS = host.gauge("gpu_nodes_total", COUNT, "The node's whole GPUs and partitions, together.")

UTILIZATION = core.gauge("gpu_gfx_activity", PERCENT, "The mean load of the GPU's compute dies.", valid="<= 100")
MEMORY_BUSY = core.gauge("gpu_umc_activity", PERCENT, "How busy the memory controllers are.", valid="<= 100")
DIE_BUSY = core.gauge(
    "gpu_gfx_busy_instantaneous",
    PERCENT,
    "The load of each compute die of a partition, at the moment of reading.",
    since="1.3.1",
    labels=("xcc_index",),
    hardware=MI300,
)
CLOCK = core.gauge("gpu_clock", MEGAHERTZ, "Present clocks.", labels=("clock_index", "clock_type"))

MEMORY_TOTAL = core.gauge("gpu_total_vram", MEBIBYTES, "Memory size. Partitions after the first repeat their share.")
MEMORY_USED = core.gauge("gpu_used_vram", MEBIBYTES, "Memory in use. Each partition has a figure.")
MEMORY_FREE = core.gauge("gpu_free_vram", MEBIBYTES, "Memory size less memory in use.")

POWER = core.gauge("gpu_power_usage", WATTS, "Package power. An MI250's first die reports that of both.")
ENERGY = core.counter("gpu_energy_consumed", _MICROJOULES, "Energy used so far.")

JUNCTION_TEMPERATURE = core.gauge("gpu_junction_temperature", CELSIUS, "The die's hottest point.", hardware=MI300)
EDGE_TEMPERATURE = core.gauge("gpu_edge_temperature", CELSIUS, "The die's edge.", hardware=MI200)
MEMORY_TEMPERATURE = core.gauge("gpu_memory_temperature", CELSIUS, "Memory temperature.")

PCIE_SPEED = core.gauge("pcie_speed", _GIGATRANSFERS, "The PCIe link's present rate.")
PCIE_MAX_SPEED = core.gauge("pcie_max_speed", _GIGATRANSFERS, "The GPU's highest PCIe rate, whatever its slot allows.")
PCIE_TRAFFIC = core.gauge(
    "pcie_bandwidth", MEGABITS_PER_SECOND, "PCIe traffic. The unit is as documented, and unconfirmed.", hardware=MI300
)

_link = core.but(labels=("link_index",))
XGMI_RECEIVED = _link.counter("gpu_xgmi_link_rx", KIBIBYTES, "Data read over a link to another GPU.", since="1.2")
XGMI_SENT = _link.counter("gpu_xgmi_link_tx", KIBIBYTES, "Data written over a link to another GPU.", since="1.2")
