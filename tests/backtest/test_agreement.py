"""Backtest finds the episodes that Prometheus's rule engine finds, to the evaluation."""

import json
import random
import re

import pytest

from dashgen.build.load import load
from dashgen.build.pipeline import render_documents
from dashgen.demo.backfill import backfill
from dashgen.demo.sim.exporters import EXPORTERS
from dashgen.demo.sim.faults import EXPORTER_FAULTS, Fault
from dashgen.demo.sim.sized import sized
from tests.backtest.witness import in_minutes, input_series, promtool_episodes, run_backtest
from tests.support.prometheus import Prometheus, prometheus
from tests.support.site import rule_groups
from tests.support.victoria import victoria_metrics

DAY = 86_400
END = 20_000 * DAY


def every_fault(fleet, seed=0):
    """Each kind that each exporter can show, at a random time and place, and so often on top of another."""
    chance, faults = random.Random(seed), []
    for exporter in sorted({target.exporter for target in fleet.targets}):
        targets = [target for target in fleet.targets if target.exporter == exporter]
        for kind in (*targets[0].own_faults, *EXPORTER_FAULTS):
            if able := [target for target in targets if kind in EXPORTER_FAULTS or target.shows(kind.name)]:
                start = fleet.times[0] + chance.randrange(20, int(fleet.span) // 60 - 40) * 60
                length = 120 if kind.name == "exporter-restart" else chance.randrange(25, 70) * 60
                faults.append(Fault(kind.name, exporter, chance.choice(able).node, start, start + length))
    return fleet.with_faults(*faults)


def words_in(rules):
    return set(re.findall(r"[\w:]+", " ".join(rule["expr"] for rule in rules)))


def with_helpers(rules, alerts):
    """promtool is slow, so it gets only these alerts and the rules that they depend on."""
    chosen, names = [], set(alerts)
    while (more := [rule for rule in rules if rule.get("alert", rule.get("record")) in names]) != chosen:
        chosen = more
        names |= words_in(chosen)
        names.update(rule["alert"] for rule in rules if "alert" in rule and "ALERTS" in names)
    return chosen


def both(fleet, folder, wanted):
    catalogs = {target.catalog_name(): {} for target in fleet.targets}
    (folder / "dashgen.yaml").write_text(json.dumps({"catalogs": catalogs}))
    rules = [rule for group in rule_groups(render_documents(load())) for rule in group["rules"]]
    alerts = {rule["alert"] for rule in rules if "alert" in rule and wanted(rule)}
    rules, minutes = with_helpers(rules, alerts), int(fleet.span // 60)
    with prometheus(fleet) as server:
        report = run_backtest(server.url, fleet.end, f"{minutes}m")
    assert [alert for alert in report["alerts"] if alert["approximate"] or alert["status"] == "not-judged"] == []
    expected = promtool_episodes(folder, rules, input_series(fleet, words_in(rules)), minutes, f"{fleet.step}s")
    found = [episode for episode in report["episodes"] if episode["alert"] in alerts]
    return in_minutes(found, int(fleet.times[0])), {each for each in expected if each[0] in alerts}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("exporter", EXPORTERS)
def test_every_fault_of_an_exporter(tmp_path, exporter):
    beside = [] if EXPORTERS[exporter].weight and exporter not in ("slurm", "hami") else ["dcgm"]
    fleet = sized(16, [exporter, *beside], fields="all", clusters=["eu"], end=END, span=2.5 * 3600, step=60)
    catalog = next(target.catalog_name() for target in fleet.targets if target.exporter == exporter)
    found, expected = both(every_fault(fleet), tmp_path, lambda rule: rule["labels"]["catalog"] == catalog)
    assert not found ^ expected, (sorted(found - expected, key=str), sorted(expected - found, key=str))
    assert len({alert for alert, *_ in expected}) >= 2


def test_victoria_metrics_gives_the_episodes_that_prometheus_gives(tmp_path):
    fleet = every_fault(sized(32, ["dcgm"], fields="all", clusters=["eu"], end=END, span=4 * 3600, step=30))
    with (
        prometheus(fleet) as server,
        victoria_metrics(tmp_path / "data", server, ["-retentionPeriod=100y"]) as victoria,
    ):
        backfill(victoria.url, fleet)
        victoria.flush()
        reports = [run_backtest(each.url, END, "4h") for each in (server, victoria)]
    assert [report["failures"] for report in reports] == [[], []]
    expected, found = (
        sorted(in_minutes(report["episodes"], END - 4 * 3600), key=lambda each: each[:3]) for report in reports
    )
    assert len({alert for alert, *_ in expected}) >= 10
    assert [each[:2] for each in found] == [each[:2] for each in expected]
    # It also takes the sample before a range, and does not extrapolate, so a window's edges fall a little apart.
    for ours, theirs in zip(found, expected, strict=True):
        assert (ours[2], ours[3] or 241) == pytest.approx((theirs[2], theirs[3] or 241), abs=2), ours[0]


def test_a_fault_is_found_although_victoria_metrics_holds_back_its_newest_points(tmp_path):
    fleet = sized(8, ["dcgm"], span=3600, step=30)  # it ends now
    fleet = fleet.with_faults(Fault("overheating", "dcgm", fleet.targets[0].node, fleet.end - 3000, fleet.end - 900))
    like = Prometheus("", fleet.times[0], fleet.end, fleet.step)
    with victoria_metrics(tmp_path / "data", like, ["-search.latencyOffset=10m"]) as victoria:
        backfill(victoria.url, fleet)
        victoria.flush()
        report = run_backtest(victoria.url, fleet.end, "1h", "--step=30s")
    assert "GPUTemperatureHigh" in {episode["alert"] for episode in report["episodes"]}


def test_a_day_and_more_in_which_a_lost_device_is_remembered_and_then_forgotten(tmp_path):
    fleet = every_fault(sized(16, ["dcgm"], end=END, span=27 * 3600, step=60), seed=1)
    fleet = fleet.with_faults(Fault("lost-device", "dcgm", fleet.targets[0].node, END - 26.5 * 3600, device=5))
    found, expected = both(fleet, tmp_path, lambda rule: rule["alert"] in ("GPULost", "DCGMExporterDown"))
    assert found == expected
    assert any(alert == "GPULost" and end and end - start > 24 * 60 for alert, _, start, end in expected)
