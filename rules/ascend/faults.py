"""What the driver itself reports: health and fault codes."""

from dashgen import Alert, Runbook
from dashgen.metrics.ascend import chip, codes, history
from dashgen.metrics.ascend.devices import INVENTORY, SERIAL, lasting
from dashgen.rules import common
from dashgen.rules.ascend import steps

_DIAGNOSE = (steps.FIND_NODE, steps.FIND_CHIP, steps.HEALTH)
_HEALTH = chip.HEALTH.per_device(SERIAL)
_WORDS = {"code": {code.hex: code.meaning for code in codes.CODES}}
# These have alerts of their own: the first never clears, and the second stays while a port is uncabled.
_ALERTED_ELSEWHERE = (codes.ROWS_RETIRED, codes.PORT_DOWN)
_OTHERS = tuple(code for code in codes.CODES if not code.fatal and code not in _ALERTED_ELSEWHERE)


def _table(chosen: tuple[codes.FaultCode, ...]) -> str:
    rows = (f"| {code.hex} | {code.meaning} | {code.action} |" for code in chosen)
    return "\n".join(("| code | meaning | action |", "|---|---|---|", *rows))


UNHEALTHY = Alert(
    "NPUUnhealthy",
    lasting("unhealthy", history.stays_off(chip.HEALTH), _HEALTH, "Chips with a driver alarm."),
    severity="warning",
    for_="10m",
    summary="The driver reports NPU {device} of {node} as unhealthy.",
    description="The alarm may be minor or critical. Read its level and code with npu-smi info -t health.",
    runbook=Runbook(
        meaning="The exporter turns the driver's minor, major and critical alarms all into one value, and before 26.1 "
        "a failed read too. So this only warns; NPUFaultCodeFatal pages for the codes known to cost the chip.",
        impact="From none to a chip that the device plugin has taken out of service.",
        diagnose=_DIAGNOSE,
        remedy=f"Act on the code. For a major or critical alarm, {common.mid_sentence(steps.DRAIN)} and reboot it, "
        f"and if the alarm comes back on this chip, {steps.RETURN}.",
        source="No threshold. The alarm must last 15 minutes, since reads also fail while a node boots or stops.",
    ),
)

UNREADABLE = Alert(
    "NPUHealthUnreadable",
    lasting("unreadable", _HEALTH.equals(-1), _HEALTH, "Chips whose health cannot be read."),
    severity="warning",
    for_="10m",
    summary="The health of NPU {device} on {node} cannot be read.",
    description="A fault of this chip would go unseen. Run npu-smi info, and read the exporter's log.",
    runbook=Runbook(
        meaning="The exporter's health query to the driver keeps failing. Versions before 26.1 report this as "
        "unhealthy.",
        impact="The chip may work, but its other readings are probably missing too.",
        diagnose=(*_DIAGNOSE, steps.EXPORTER_LOG),
        remedy="If `npu-smi` can read the chip, restart the exporter. If it cannot, drain and reboot the node.",
        source="No threshold. The duration is this project's choice.",
    ),
)

FAULT_CODE = Alert(
    "NPUFaultCode",
    INVENTORY.described(history.codes_among(*codes.FATAL, *_ALERTED_ELSEWHERE, negate=True)),
    severity="warning",
    for_="10m",
    summary="NPU {device} of {node} has fault code {code} ({code:words}).",
    description="The code has stood for some minutes. Read its level and text with npu-smi info -t health.",
    words=_WORDS,
    runbook=Runbook(
        meaning="The driver holds a fault code that is not known to be fatal. NPUHBMPagesRetired covers "
        f"{codes.ROWS_RETIRED.hex}, and NPULinkDown {codes.PORT_DOWN.hex}.\n\n{_table(_OTHERS)}",
        impact="It depends on the code: many need no action, and some that dashgen does not know cost the chip.",
        diagnose=_DIAGNOSE,
        remedy="Look the code up in the device plugin's `faultCode.json`, which sorts codes by what they call for. "
        "Silence a harmless one by its `code` label.",
        source=f"{steps.FAULT_HANDLING} lists 132 codes that need no action, so a code alone only warns.",
    ),
)

FATAL_CODE = Alert(
    "NPUFaultCodeFatal",
    INVENTORY.described(history.codes_among(*codes.FATAL)),
    severity="critical",
    for_="0s",
    summary="NPU {device} of {node} has failed with code {code} ({code:words}).",
    description="The chip must be reset or taken out of service. Drain the node.",
    words=_WORDS,
    explains=(UNHEALTHY,),
    runbook=Runbook(
        meaning=f"The driver holds a code on which Huawei resets or isolates the chip.\n\n{_table(codes.FATAL)}",
        impact="Jobs on this chip have failed or will, and with them every job that they are part of.",
        diagnose=_DIAGNOSE,
        remedy=f"{steps.DRAIN}, then act as the table says. A reboot resets the chip. If the code comes back, "
        f"{steps.RETURN}.",
        source=f"{steps.FAULT_KNOWLEDGE} and {steps.FAULT_HANDLING}.",
    ),
)
