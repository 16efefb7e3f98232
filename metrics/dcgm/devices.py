"""Which GPUs and exporters there are, and who holds each GPU."""

from dashgen import TARGET_KEY, DeviceInventory, ExporterHealth, frozen, recorded
from dashgen.metrics.dcgm import usage
from dashgen.metrics.dcgm.exporter import EXPORTER
from dashgen.units import NONE

GPU = EXPORTER.device_key

# No field is everywhere: MIG with no instance and the GB10 have no memory series, a short counters file may lack
# the clock, and a vGPU guest has no temperature.
PRESENT = usage.SM_CLOCK.or_else(usage.MEMORY_USED, usage.TEMPERATURE)
# Under MIG, GPU_UTIL is absent or reads 0. The engine's figure stands in there, and wherever else it is missing.
WHOLE_BUSY = usage.UTILIZATION.where(GPU_I_ID="")
BUSY = WHOLE_BUSY.or_else(usage.ENGINE_ACTIVE)

_REPORTING = PRESENT.per(*GPU, carry=("pci_bus_id", *TARGET_KEY), merge="group").as_unit(NONE)
_SEEN = recorded("dcgm_gpu:seen", _REPORTING, "The GPUs that report now.")
HEALTH = ExporterHealth("dcgm_exporter", _SEEN.max(*TARGET_KEY, carry=("node",)))
INVENTORY = DeviceInventory(
    "dcgm_gpu",
    _SEEN,
    HEALTH,
    holders=usage.MEMORY_USED.or_else(usage.SM_CLOCK).per_holder(merge="group"),
    utilization=BUSY.per_holder(),
)
# Even an idle GPU draws power, so its energy counter never rests.
FROZEN = frozen("dcgm_energy", usage.ENERGY.changes("15m").per("node"))
