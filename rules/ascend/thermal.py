"""Heat. A low clock is no sign of it: idle chips slow down too."""

from dashgen import Alert, Runbook, Threshold
from dashgen.metrics.ascend import chip, memory
from dashgen.metrics.ascend.devices import SERIAL, lasting
from dashgen.rules import common
from dashgen.rules.ascend import steps

_CORE, _HBM = chip.TEMPERATURE.per_device(SERIAL), memory.HBM_TEMPERATURE.per_device(SERIAL)
_DIAGNOSE = (
    steps.FIND_NODE,
    "npu-smi info  # compare the chips",
    common.CHASSIS,
)
_COOL = f"{common.cooling_step('chip')}; if it stays hot, {steps.RETURN}."

HBM_TEMPERATURE = Alert(
    "NPUHBMTemperatureHigh",
    lasting("hbm_too_hot", _HBM > Threshold(95), _HBM, "Chips whose HBM is too hot."),
    severity="warning",
    for_="10m",
    page=steps.HARDWARE_PAGE,
    summary="The HBM of NPU {device} on {node} is too hot.",
    description="It is at {value}, above {threshold}. Check the node's fans and airflow.",
    runbook=Runbook(
        meaning="The HBM is above Huawei's alarm limit. Before 7.1 the exporter has no such reading, and NPUFaultCode "
        "reports the driver's own alarm.",
        impact="Memory errors become likelier. If it gets hotter still, the chip is taken out of service.",
        diagnose=_DIAGNOSE,
        remedy=_COOL,
        source=f"{steps.FAULT_KNOWLEDGE} put the alarm above 95 °C.",
    ),
)

TEMPERATURE = Alert(
    "NPUTemperatureHigh",
    lasting("too_hot", _CORE > Threshold(90), _CORE, "Chips above the temperature limit."),
    severity="warning",
    for_="10m",
    summary="NPU {device} of {node} is too hot.",
    description="It is at {value}, above {threshold}. Check the node's fans and airflow.",
    explains=(HBM_TEMPERATURE,),
    runbook=Runbook(
        meaning="The chip has stayed hot for some minutes.",
        impact="It may slow itself down, and with it every job that it is part of.",
        diagnose=_DIAGNOSE,
        remedy=_COOL,
        source=f"{steps.OWN_CHOICE} Set your data sheet's limit under `alerts.NPUTemperatureHigh.models`.",
    ),
)
