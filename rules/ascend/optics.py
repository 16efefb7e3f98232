"""Optical modules. One alert stands for all four lanes of a port."""

from dashgen import LOOKBACK, Alert, Metric, Query, Runbook, Threshold, by_name, units
from dashgen.metrics.ascend import derived, history, port
from dashgen.metrics.ascend.devices import KEY, SERIAL, lasting
from dashgen.rules.ascend import steps

_DIAGNOSE = (steps.FIND_NODE, steps.OPTICS, steps.LINK_HISTORY)
_READING = port.MODULE.per_device(SERIAL).only(port.LINK.per_device())
_REPLACE = "Reseat the module, and replace it if the reading stays."


def _milliwatts(value: float) -> Threshold:
    return Threshold(value, units.MILLIWATTS)


def _lanes(light: Metric) -> Query:
    return by_name("lane", light, more=(SERIAL,))


def _light_alert(
    name: str, helper: str, when: Query, problem: str, meaning: str, remedy: str, *symptoms: Alert
) -> Alert:
    return Alert(
        name,
        lasting(helper, derived.in_use(when), _READING, f"The worst lane of each port that {problem}."),
        severity="warning",
        for_="10m",
        page=steps.PORTS_PAGE,
        summary=f"The port of NPU {{device}} on {{node}} {problem}.",
        description=f"A lane is past the limit of {{threshold}}; the node's ports page shows which. {remedy}",
        explains=symptoms,
        runbook=Runbook(
            meaning=f"{meaning} Only fitted modules on ports that have been up since boot count.",
            impact="The link is likely to damage packets, flap or go down.",
            diagnose=_DIAGNOSE,
            remedy=remedy,
            source=f"The default is the limit in {steps.LINK_LIMITS}. Your modules' data sheet may give another.",
        ),
    )


RECEIVE_LOW = _light_alert(
    "NPUOpticalReceiveLow",
    "light_in_low",
    _lanes(port.LIGHT_IN).min(*KEY) < _milliwatts(0.6),
    "receives little light",
    "A lane is below Huawei's warning level, most often for a dirty connector or a bent fibre.",
    steps.RECABLE,
)
RECEIVE_VERY_LOW = _light_alert(
    "NPUOpticalReceiveVeryLow",
    "light_in_very_low",
    _lanes(port.LIGHT_IN).min(*KEY) < _milliwatts(0.1445),
    "receives almost no light",
    "A lane is below Huawei's alarm level: the fibre is broken or loose, or the far end's laser is failing.",
    steps.RECABLE,
    RECEIVE_LOW,
)
RECEIVE_HIGH = _light_alert(
    "NPUOpticalReceiveHigh",
    "light_in_high",
    _lanes(port.LIGHT_IN).max(*KEY) > _milliwatts(2.3),
    "receives too much light",
    "A lane's receiver is overloaded.",
    "Check that the modules at both ends are of one type, and replace the far one if it sends too much.",
)
SEND_LOW = _light_alert(
    "NPUOpticalSendLow",
    "light_out_low",
    _lanes(port.LIGHT_OUT).min(*KEY) < _milliwatts(0.2),
    "sends too little light",
    "One of the module's lasers is failing or switched off.",
    _REPLACE,
)
SEND_HIGH = _light_alert(
    "NPUOpticalSendHigh",
    "light_out_high",
    _lanes(port.LIGHT_OUT).max(*KEY) > _milliwatts(2.5),
    "sends too much light",
    "One of the module's lasers is driven too hard.",
    _REPLACE,
)

MODULE_MISSING = Alert(
    "NPUOpticalModuleMissing",
    history.MODULES_GONE,
    severity="warning",
    for_="10m",
    page=steps.PORTS_PAGE,
    summary="The optical module of NPU {device} on {node} has gone.",
    description="It was pulled or has failed. Reseat or replace it.",
    runbook=Runbook(
        meaning=f"The port had a module within the last {LOOKBACK} and has none now. One that never had any, as with a "
        "copper cable, does not count.",
        impact="The port is down, unless it was moved to a copper cable.",
        diagnose=_DIAGNOSE,
        remedy="Reseat the module, and replace it if it is still not found.",
        source=f"{steps.LINK_LIMITS} counts a module that is not fitted as abnormal.",
    ),
)
