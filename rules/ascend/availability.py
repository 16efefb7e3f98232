"""Chips and exporters that have gone, and chips that are held for nothing."""

from dashgen import Alert, Runbook, Threshold
from dashgen.metrics.ascend import chip, devices
from dashgen.metrics.ascend.devices import HEALTH, INVENTORY
from dashgen.rules import common
from dashgen.rules.ascend import steps

IDLE_BELOW = 0.05

_ON_THE_BUS = ("timeout 30 npu-smi info", "lspci -d 19e5:", "journalctl -k --since -2h | grep -i ascend")
_EXPORTER = (steps.FIND_NODE, steps.EXPORTER_LOG, "curl -sS http://<instance>/metrics | head")

LOST = common.device_lost(
    "NPULost",
    INVENTORY,
    "NPU",
    "Drain the node and run npu-smi info.",
    (steps.FIND_NODE, *_ON_THE_BUS),
    f"{steps.DRAIN} and power-cycle it. If the chip stays away, have it reseated; if it is lost again, {steps.RETURN}. "
    "If `npu-smi` lists every chip, restart the exporter.",
)

ALL_LOST = common.no_devices(
    "NPUsAllLost",
    HEALTH,
    "NPU-Exporter",
    "Run npu-smi info there, and drain the node if it fails.",
    (*_EXPORTER, *_ON_THE_BUS),
    f"If `npu-smi` hangs or lists nothing, {common.mid_sentence(steps.DRAIN)} and power-cycle it, and return the "
    "board to the vendor if `lspci` still shows no chip. Otherwise restart the exporter, and check the driver folder "
    "that it mounts.",
)

EXPORTER_DOWN = common.exporter_down(
    "NPUExporterDown",
    HEALTH,
    "NPU-Exporter",
    (*_EXPORTER, "kubectl get networkpolicy -n <namespace>"),
    "Bring the node back, or restart the exporter. If all targets fail at once, look at the NetworkPolicy: "
    "the one that Huawei ships admits only pods labelled `app=prometheus`.",
)

FROZEN = common.readings_frozen(
    "NPUExporterFrozen",
    devices.FROZEN,
    "NPU-Exporter",
    "The power readings of all the node's chips "
    "used to move and have stood still for 15 minutes, though some chip claims to be busy.",
    (steps.FIND_NODE, *_ON_THE_BUS),
    f"Restart the exporter. If `npu-smi` hangs, {common.mid_sentence(steps.DRAIN)} and reboot it.",
)

HELPERS_MISSING = common.helper_series_missing(
    "NPUHelperSeriesMissing", "Ascend", chip.HEALTH.per("node"), INVENTORY.info
)

STALE = Alert(
    "NPUReadingsStale",
    devices.STALE,
    severity="warning",
    for_="10m",
    hardware=False,
    summary="No chip of {node} has a current reading.",
    description="The exporter answers and counts {value} chips. Check the node's clock, then whether npu-smi hangs.",
    runbook=Runbook(
        meaning="Chip samples carry the time at which the exporter read them, and Prometheus sees none from the last "
        "5 minutes. The node's clock is wrong, the driver hangs, or the base metrics are switched off or dropped.",
        impact="The node's chips are missing from all totals, and no alert about them can fire.",
        diagnose=(
            steps.FIND_NODE,
            "curl -sS http://<ip>:8082/metrics | grep health_status; date +%s000  # the last numbers should agree",
            "timedatectl  # on the node",
            "timeout 30 npu-smi info",
        ),
        remedy="Correct the clock. If `npu-smi` hangs, drain and reboot the node; otherwise restart the exporter.",
        source="No threshold. The duration is this project's choice.",
    ),
)

ALLOCATED_BUT_IDLE = common.allocated_but_idle(
    "NPUAllocatedButIdle",
    INVENTORY.idle(Threshold(IDLE_BELOW, maximum=1)),
    "NPU",
    meaning="A pod has a chip or a vNPU assigned, and its AI Cores hardly work. A job that only decodes video or "
    "runs on the vector units looks the same.",
    impact="The chip is paid for, and nobody else can have it.",
    diagnose="kubectl logs -n <namespace> <pod> --tail 50",
    remedy="Give a service that is rarely called a vNPU.",
)
