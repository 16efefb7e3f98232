"""Heat and throttling."""

from dashgen import Alert, Runbook, Threshold, first_of, held, recorded
from dashgen.metrics.amd import derived, usage
from dashgen.metrics.amd.devices import INVENTORY
from dashgen.rules import common

_SHARES = {
    name: recorded(
        f"amd_gpu:{name}_throttled",
        derived.throttled_share(cause, "11m"),  # longer than a gap in the data
        f"The share of time that {name} heat has slowed each GPU.",
        carry=(),
    )
    for name, cause in derived.THERMAL_CAUSES.items()
}
THROTTLED_SHARE = first_of([share.with_label("cause", name) for name, share in _SHARES.items()])
_HIGHEST_SHARE = Threshold(0.25, maximum=1)
_JUNCTION, _MEMORY = usage.JUNCTION_TEMPERATURE.per_device(), usage.MEMORY_TEMPERATURE.per_device()
_READINGS = ("amd-smi metric -g <device> --temperature --violation", "amd-smi static -g <device> --limit")
_COOL = f"{common.cooling_step('GPU')}; if that does not help, return the GPU to the vendor."
_VIOLATIONS = "AMD's guide to violations (ROCm/rocm-systems `projects/amdsmi/docs/conceptual/gpu-violations.md`)"

THROTTLED = Alert(
    "AMDGPUThrottled",
    INVENTORY.described(first_of([share > _HIGHEST_SHARE for share in _SHARES.values()])),
    severity="warning",
    for_="10m",
    summary="Heat is slowing GPU {device} of {node}.",
    description="It was throttled {value} of the time, above {threshold}. Check the node's cooling.",
    runbook=Runbook(
        meaning="A hot die, memory or voltage regulator, or the processor-hot signal, keeps throttling the GPU. The "
        "node's dashboard shows which. Running at the power limit is normal, and does not count.",
        impact="The GPU is slower than its peers, and a distributed job runs at its pace.",
        diagnose=(*_READINGS, common.CHASSIS),
        remedy=_COOL,
        source=f"{_VIOLATIONS} calls over 25% moderate throttling, and over 50% heavy.",
    ),
)

MEMORY_TEMPERATURE = Alert(
    "AMDGPUMemoryTemperatureHigh",
    INVENTORY.described(
        held("amd_gpu:memory_too_hot", _MEMORY >= Threshold(95), _MEMORY, "GPUs whose memory is too hot.", carry=())
    ),
    severity="warning",
    for_="10m",
    summary="The memory of GPU {device} on {node} is too hot.",
    description="It is at {value}, and the limit is {threshold}. Check the node's fans and airflow.",
    explains=(THROTTLED,),
    runbook=Runbook(
        meaning="The HBM has reached the temperature at which some models slow down.",
        impact="The GPU slows itself down, and ten degrees further it shuts down.",
        diagnose=(*_READINGS, common.CHASSIS),
        remedy=_COOL,
        source="Sample output in ROCm/amdsmi and amd/MxGPU-Virtualization shows slowdown at 95 or 105 °C, by model and "
        "firmware. This is the lower; set your own under `alerts.AMDGPUMemoryTemperatureHigh.models`.",
    ),
)

TEMPERATURE = Alert(
    "AMDGPUTemperatureHigh",
    INVENTORY.described(
        held("amd_gpu:too_hot", _JUNCTION > Threshold(95), _JUNCTION, "GPUs above the temperature limit.", carry=())
    ),
    severity="warning",
    for_="10m",
    summary="GPU {device} of {node} is close to thermal slowdown.",
    description="Its junction is at {value}, above {threshold}. Check the node's fans and airflow.",
    explains=(THROTTLED, MEMORY_TEMPERATURE),
    runbook=Runbook(
        meaning="The die's hottest point is near the temperature at which the GPU slows itself down.",
        impact="An MI300 cuts its clocks at 100 °C, which slows every job that it is part of, and shuts down at 110.",
        diagnose=(*_READINGS, common.CHASSIS),
        remedy=_COOL,
        source=f"{_VIOLATIONS}, and the limits in ROCm/amdsmi's sample output.",
    ),
)
