"""When a fault's alerts will fire, against arithmetic on small rules."""

import time
from threading import Event

import pytest

from dashgen.demo.forecast import ForecastCancelled, forecast
from dashgen.demo.inject import parse_fault
from dashgen.demo.sim.sized import sized

RULES = [
    {"record": "last_up", "expr": "max by (job) (timestamp(up) and up == 1) or last_over_time(last_up[20m])"},
    {"alert": "LongDown", "expr": "time() - last_up > 1490", "for": "5m"},
    {"alert": "Hot", "expr": "max by (gpu) (DCGM_FI_DEV_GPU_TEMP) > 85", "for": "20s"},
    {"alert": "NeverHotEnough", "expr": "DCGM_FI_DEV_GPU_TEMP > 150"},
    {"alert": "Unrelated", "expr": "vector(1)", "for": "10s"},
]


def expected(spec, cancel=None):
    now = time.time() // 1
    fleet = sized(16, ["dcgm"], end=now, span=600)
    fault = parse_fault(spec, fleet, now)
    found = forecast(fleet.with_faults(fault), fault, [{"name": "test", "rules": RULES}], now, 5, cancel)
    return [(alert.name, alert.time - now) for alert in found]


def test_the_delay_is_the_rules_wait():
    assert expected("overheating") == [("Hot", 20)]


def test_the_delay_includes_the_time_that_a_helper_series_needs():
    # The last good scrape is 30 s before the fault. Evaluations are a minute apart by then.
    assert expected("dead-exporter") == [("LongDown", pytest.approx(1490 - 30 + 300, abs=60))]


def test_a_harmless_fault_has_no_alert():
    assert expected("flaky-scrape") == []


def test_stopping_the_demo_cancels_a_forecast():
    cancel = Event()
    cancel.set()
    with pytest.raises(ForecastCancelled):
        expected("overheating", cancel)
