"""GPUs and exporters that have gone, and GPUs that are held for nothing."""

from dashgen import Threshold
from dashgen.metrics.amd.devices import FROZEN, HEALTH, INVENTORY
from dashgen.metrics.joins import without_slurmd_pods
from dashgen.rules import common
from dashgen.rules.amd import steps

_EXPORTER = "AMD's metrics exporter"
_ON_THE_BUS = ("amd-smi list", "lspci -d 1002:", steps.KERNEL_LOG)
_EXPORTER_STEPS = (
    common.FIND_EXPORTER_POD,
    "kubectl logs -n <namespace> <exporter pod>",
    "journalctl -u amd-metrics-exporter --since -1h  # where it is a package",
    "time curl -sS http://<instance>/metrics | grep -c gpu_total_vram",
)

GPU_LOST = common.device_lost(
    "AMDGPULost",
    INVENTORY,
    "GPU",
    "Drain the node and run amd-smi list. After a reboot, another GPU may have this index.",
    (*_ON_THE_BUS, "amd-smi static --board | grep -i serial  # compare with the alert's identity label"),
    f"{steps.DRAIN} and power-cycle it. If the GPU stays away, have it reseated; if it is lost again, return it to "
    "the vendor with the kernel log. If `amd-smi` lists every GPU, restart the exporter.",
)

ALL_GPUS_LOST = common.no_devices(
    "AMDGPUsAllLost",
    HEALTH,
    _EXPORTER,
    "Run amd-smi list there, and drain the node if it fails.",
    (*_EXPORTER_STEPS, *_ON_THE_BUS),
    f"If `amd-smi` hangs or lists nothing, {common.mid_sentence(steps.DRAIN)} and reboot it. Otherwise restart the "
    "exporter, which answers like this when the agent behind it has failed or takes over 15 seconds.",
)

EXPORTER_DOWN = common.exporter_down(
    "AMDExporterDown",
    HEALTH,
    _EXPORTER,
    _EXPORTER_STEPS,
    "Bring the node back, or restart the exporter. A node with many partitions can take nearly 10 seconds to answer: "
    "if the target's error is a timeout, raise the scrape timeout.",
)

EXPORTER_FROZEN = common.readings_frozen(
    "AMDExporterFrozen",
    FROZEN,
    _EXPORTER,
    "The energy counters of all the node's GPUs used to rise and have stood still for 10 minutes.",
    ("timeout 30 amd-smi metric --power", steps.KERNEL_LOG),
    f"Restart the exporter. If `amd-smi` hangs, {common.mid_sentence(steps.DRAIN)} and reboot it.",
)

HELPERS_MISSING = common.helper_series_missing("AMDHelperSeriesMissing", "AMD", HEALTH.serving, INVENTORY.info)

IDLE = INVENTORY.idle(Threshold(0.05, maximum=1))

ALLOCATED_BUT_IDLE = common.allocated_but_idle(
    "AMDGPUAllocatedButIdle",
    without_slurmd_pods(IDLE),
    "GPU",
    meaning="A pod has a whole GPU assigned, and hardly a kernel runs on it. Partitions are left out, since the "
    "exporter has no reliable load for one. So are Slurm's own pods, which hold their GPUs even with no job.",
    impact="The GPU is paid for, and nobody else can have it.",
    diagnose="amd-smi process -g <device>",
    remedy="Give a service that is rarely called a partition, or let it scale to zero.",
)
