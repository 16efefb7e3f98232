"""Which GPUs and exporters there are, and who holds each GPU."""

from dashgen import TARGET_KEY, DeviceInventory, ExporterHealth, frozen
from dashgen.metrics.dcgm import usage
from dashgen.metrics.dcgm.exporter import EXPORTER

GPU = EXPORTER.device_key

# No field is everywhere: MIG with no instance and the GB10 have no memory series, a short counters file may lack
# the clock, and a vGPU guest has no temperature.
PRESENT = usage.SM_CLOCK.or_else(usage.MEMORY_USED, usage.TEMPERATURE)
# Under MIG, GPU_UTIL is absent or reads 0. The engine's figure stands in there, and wherever else it is missing.
WHOLE_BUSY = usage.UTILIZATION.where(GPU_I_ID="")
BUSY = WHOLE_BUSY.or_else(usage.ENGINE_ACTIVE)

HEALTH = ExporterHealth("dcgm_exporter", PRESENT.per(*TARGET_KEY, carry=("node",), merge="group"))
INVENTORY = DeviceInventory(
    "dcgm_gpu",
    PRESENT.per(*GPU, carry=("pci_bus_id",), merge="group"),
    HEALTH,
    holders=usage.MEMORY_USED.or_else(usage.SM_CLOCK).per_holder() * 0 + 1,
    utilization=BUSY.per_holder(),
)
# Even an idle GPU draws power, so its energy counter never rests.
FROZEN = frozen("dcgm_energy", usage.ENERGY.changes("15m").per("node"))
