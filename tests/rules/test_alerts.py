from importlib import import_module
from pathlib import Path

import pytest

from dashgen.build.builtin import BUILT_IN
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
