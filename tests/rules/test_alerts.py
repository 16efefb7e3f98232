from importlib import import_module
from pathlib import Path

import pytest

from dashgen import units
from dashgen.build.builtin import BUILT_IN
from dashgen.build.load import assemble
from dashgen.dsl.site import Site
from tests.support import alert_cases

CASES = [
    case
    for path in sorted(Path(__file__).parent.glob("cases_*.py"))
    for case in import_module(f"tests.rules.{path.stem}").CASES
]
ALERTS = [alert for extension in BUILT_IN for alert in extension.alerts]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_case(case):
    alert_cases.run(case)


@pytest.mark.parametrize("alert", ALERTS, ids=lambda alert: alert.name)
def test_every_alert_has_a_firing_and_a_quiet_case(alert):
    assert {case.fires for case in CASES if case.alert is alert} == {True, False}


def test_a_threshold_that_is_a_share_is_shown_as_one():
    bounds = {alert.name: alert.bound for alert in assemble(Site()).alerts if alert.bound}
    assert {name: b.unit for name, b in bounds.items() if b.threshold.maximum == 1 and b.unit != units.RATIO} == {}
