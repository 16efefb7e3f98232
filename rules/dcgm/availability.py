"""GPUs and exporters that have gone, and GPUs that are held for nothing."""

from dashgen import Threshold
from dashgen.metrics.dcgm.devices import FROZEN, HEALTH, INVENTORY, PRESENT
from dashgen.metrics.joins import without_slurmd_pods
from dashgen.rules import common
from dashgen.rules.dcgm import steps, suspects

IDLE_BELOW = 0.05

_ON_THE_BUS = (
    "nvidia-smi -L",
    "lspci -d 10de: | grep -i 'rev ff'  # off the bus",
    steps.KERNEL_LOG,
    steps.BUG_REPORT,
)
_EXPORTER = (
    common.FIND_EXPORTER_POD,
    "kubectl logs -n <namespace> <exporter pod>",
    "curl -sS http://<instance>/metrics | head",
)

GPU_LOST = common.device_lost(
    "GPULost",
    INVENTORY,
    "GPU",
    "Drain the node and run nvidia-smi -L.",
    _ON_THE_BUS,
    f"{steps.DRAIN} and power-cycle it. If the GPU stays away, have it reseated; if it is lost again, return it to "
    "the vendor with the bug report. If `nvidia-smi` lists every GPU, restart the exporter.",
)

ALL_GPUS_LOST = common.no_devices(
    "GPUsAllLost",
    HEALTH,
    "dcgm-exporter",
    "Run nvidia-smi -L there, and drain the node if it fails.",
    (*_EXPORTER, *_ON_THE_BUS),
    f"If `nvidia-smi` hangs or lists nothing, {common.mid_sentence(steps.DRAIN)} and reboot it. Otherwise restart "
    "the exporter, since DCGM 3.3.9 and later stop asking the driver after XID 119, and check the driver folder that "
    "it mounts.",
)

EXPORTER_DOWN = common.exporter_down(
    "DCGMExporterDown",
    HEALTH,
    "dcgm-exporter",
    (*_EXPORTER, "kubectl logs -n <namespace> <exporter pod> --previous  # why it crashed"),
    "Bring the node back, or restart the exporter. A crash at start-up means no driver, a mismatched one, or a "
    "field in the counters file that this version does not know.",
)

EXPORTER_FROZEN = common.readings_frozen(
    "DCGMExporterFrozen",
    FROZEN,
    "dcgm-exporter",
    "The energy counters of all the node's GPUs used to rise and have stood still for 15 minutes.",
    ("timeout 30 nvidia-smi", steps.KERNEL_LOG),
    f"Restart the exporter, and its host engine if that runs apart. If `nvidia-smi` hangs, "
    f"{common.mid_sentence(steps.DRAIN)} and reboot it.",
)

# One GPU of each node is enough to tell that there are any.
_ANY_GPU = PRESENT.where(device="0").per(merge="group")
HELPERS_MISSING = common.helper_series_missing("DCGMHelperSeriesMissing", "DCGM", _ANY_GPU, suspects.SUSPECTS)

IDLE = INVENTORY.idle(Threshold(IDLE_BELOW, maximum=1))

ALLOCATED_BUT_IDLE = common.allocated_but_idle(
    "GPUAllocatedButIdle",
    without_slurmd_pods(IDLE),
    "GPU",
    meaning="A pod has a GPU or MIG instance assigned, and hardly a kernel runs on it. Slurm's own pods, "
    "which hold their GPUs even with no job, are left out.",
    impact="The GPU is paid for, and nobody else can have it.",
    diagnose="kubectl logs -n <namespace> <pod> --tail 50",
    remedy="Give a service that is rarely called a MIG instance or a shared GPU, or let it scale to zero.",
)
