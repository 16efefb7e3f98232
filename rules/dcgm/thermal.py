"""Heat and throttling."""

from dashgen import Alert, Runbook
from dashgen.rules import common
from dashgen.rules.dcgm import suspects

_READINGS = "nvidia-smi -q -i <device> -d TEMPERATURE,PERFORMANCE,POWER"
_COOL = f"{common.cooling_step('GPU')}. Meanwhile `nvidia-smi -i <device> -pl <watts>` lowers its power limit."

THROTTLED = Alert(
    "GPUThrottled",
    suspects.described(suspects.THROTTLED),
    severity="warning",
    for_="10m",
    summary="Heat or the power supply is slowing GPU {device} of {node}.",
    description="Its clocks are held down, and a distributed job runs at its pace. Check cooling and power supplies.",
    runbook=Runbook(
        meaning="One of the clock events hw_slowdown, sw_thermal, hw_thermal and hw_power_brake has lasted or kept "
        "returning. Idling and reaching the power cap are normal, and do not count.",
        impact="A hardware slowdown halves the clocks or worse.",
        diagnose=(_READINGS, common.CHASSIS, "ipmitool sdr type 'Power Supply'"),
        remedy=f"For a power brake, look for a failed supply or feed. For heat: {common.mid_sentence(_COOL)}",
        source="canonical/hardware-observer-operator alerts on these bits after 5 minutes. This waits 10, because "
        "a single sample counts for up to 5.",
    ),
)

MEMORY_TEMPERATURE = Alert(
    "GPUMemoryTemperatureHigh",
    suspects.described(suspects.MEMORY_TOO_HOT),
    severity="warning",
    for_="10m",
    summary="The memory of GPU {device} on {node} is too hot.",
    description="It is at {value}, above {threshold}. Check the node's fans and airflow.",
    runbook=Runbook(
        meaning="The HBM is above its operating limit.",
        impact="The GPU slows itself down, and memory errors become likelier.",
        diagnose=(_READINGS, common.CHASSIS),
        remedy=_COOL,
        source="An A100 SXM4 80GB reports 95 °C as its memory's operating maximum (nvidia-smi output in "
        "influxdata/telegraf's test data). Other models' limits were not found.",
    ),
)

TEMPERATURE = Alert(
    "GPUTemperatureHigh",
    suspects.described(suspects.TOO_HOT),
    severity="warning",
    for_="10m",
    summary="GPU {device} of {node} is close to thermal slowdown.",
    description="This {model} is at {value}, above {threshold}. Check the node's fans and airflow.",
    explains=(THROTTLED, MEMORY_TEMPERATURE),
    runbook=Runbook(
        meaning="The GPU core is near the temperature at which it slows itself down.",
        impact="A few degrees more cut its clocks, which slows every job that it is part of. Further up it shuts down.",
        diagnose=(_READINGS, common.CHASSIS),
        remedy=_COOL,
        source="85 °C is the operating maximum that an A100 SXM4 80GB reports, the lowest of the models seen. These "
        "are single machines' readings, not data sheets; set your own under `alerts.GPUTemperatureHigh.models`.\n\n"
        "| model | operating maximum | slowdown |\n|---|---|---|\n| A100 SXM4 80GB | 85 | 89 |\n"
        "| H100 SXM, H200 | about 87 | about 89 |\n| L40S | about 88 | about 90 |\n| T4 | unknown | 93 |\n"
        "| GB200 | unknown | about 87 |",
    ),
)
