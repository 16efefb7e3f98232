"""Pins, recording rules and VictoriaMetrics change the queries or the engine, and must not change the answers."""

from dataclasses import replace

import pytest

from dashgen.demo.backfill import backfill
from dashgen.demo.replay import replay
from dashgen.demo.sim.exporters import EXPORTERS
from dashgen.demo.sim.showcase import showcase
from dashgen.demo.sim.sized import sized
from dashgen.dsl.site import Site
from tests.support.answers import differences, panel_answers
from tests.support.prometheus import prometheus
from tests.support.site import build, dashboard, default_build, only, rule_groups, shown
from tests.support.victoria import victoria_metrics

PINS = [
    (catalog, version)
    for catalog in ("dcgm", "ascend", "hami")
    for version in EXPORTERS[catalog].versions
    if version != "master"
]


def rule_answers(server, documents):
    rules = (rule for group in rule_groups(documents) for rule in group["rules"])
    return {rule.get("alert") or rule["record"]: (rule["expr"], server.query(rule["expr"])) for rule in rules}


def all_answers(server, documents):
    return panel_answers(server, documents) | rule_answers(server, documents)


def length(answers):
    return sum(len(expr) for expr, _ in answers.values())


@pytest.mark.parametrize(("catalog", "version"), PINS)
def test_a_version_pin(catalog, version):
    with prometheus(sized(12, [catalog], versions={catalog: [version]}, fields="all", span=600)) as server:
        default = all_answers(server, build(only(catalog)))
        pinned = all_answers(server, build(only(catalog, version=version)))
    _, mismatches = pinned.pop("ExporterVersionMismatch", ("", []))  # only a pinned site has this alert
    assert mismatches == []
    assert sum(bool(result) for _, result in default.values()) > len(default) / 3
    assert differences(default, pinned) == {}
    assert length(pinned) < length(default) or catalog == "ascend"  # which never renamed a metric


@pytest.mark.parametrize("catalog", ["dcgm", "ascend", "neuron", "hami"])
@pytest.mark.parametrize("scheme", ["plain", "exported"])
def test_a_label_scheme_pin(catalog, scheme):
    with prometheus(sized(12, [catalog], honor_labels=scheme == "plain", span=600)) as server:
        default = all_answers(server, build(only(catalog)))
        pinned = all_answers(server, build(only(catalog, label_scheme=scheme)))
    assert differences(default, pinned) == {}
    assert length(pinned) < length(default)


@pytest.mark.parametrize("cluster_label", ["cluster", "site"])
def test_recording_rules(cluster_label):
    site = Site(cluster_label=cluster_label)
    recorded = build(replace(site, recording_rules=True), check=True)
    fleet = (
        showcase(span=900) if cluster_label == "cluster" else sized(80, clusters="ab", cluster_label="site", span=900)
    )
    with prometheus(fleet) as server:
        live = panel_answers(server, build(site))
        replay(server.url, recorded.rules[-1].groups, fleet.times)
        from_records = panel_answers(server, recorded)
    assert differences(live, from_records) == {}
    for uid in ("fleet", "dcgm", "ascend", "neuron"):
        expr, result = from_records[f"dashgen-{uid}", "Utilization", "A"]
        assert result
        assert "cluster:accelerator_utilization_ratio:sum" in expr


def test_two_replicas_record_the_same_devices():
    name, labels = "cluster:accelerator_devices:sum", {"catalog": "dcgm", "vendor": "NVIDIA", "model": "H100"}
    with prometheus(series=[(name, {**labels, "replica": replica}, 8) for replica in "ab"], span=60) as server:
        assert shown(server, dashboard(build(Site(recording_rules=True)), "fleet"), "Devices") == 8


def test_victoria_metrics(tmp_path):
    # A fixed time, since the two servers differ on a rare event at the very edge of a window.
    fleet, documents = showcase(end=1_728_043_200), default_build()
    with prometheus(fleet) as server, victoria_metrics(tmp_path, server) as victoria:
        backfill(victoria.url, fleet)
        victoria.flush()
        expected = all_answers(server, documents)
        found = panel_answers(victoria, documents, options_from=server) | rule_answers(victoria, documents)
    # It also counts a counter's first sample, so it has a new runtime's executions one scrape before Prometheus.
    (_, later), (_, earlier) = (each.pop("dashgen:neuron_runtime:executions") for each in (expected, found))
    assert [series for series in later if series["metric"] not in [each["metric"] for each in earlier]] == []
    windowed = {key for key, (expr, _) in expected.items() if "[" in expr}
    assert differences(*({k: v for k, v in each.items() if k not in windowed} for each in (expected, found))) == {}
    # VictoriaMetrics does not extrapolate rates, which shows most on a series that has just begun.
    assert differences(*({k: v for k, v in each.items() if k in windowed} for each in (expected, found)), 0.25) == {}
