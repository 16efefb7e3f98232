"""A real Prometheus loads a build's rules, and doctor compares them with this or another build."""

from contextlib import contextmanager
from dataclasses import replace

import pytest

from dashgen.build.load import assemble
from dashgen.build.pipeline import render_documents
from dashgen.demo import servers
from dashgen.demo.backfill import backfill
from dashgen.demo.sim.sized import sized
from dashgen.doctor.queries import items_of
from dashgen.doctor.rules import LoadedRules
from dashgen.doctor.unfold import RecordedSeries
from dashgen.dsl.site import AlertSettings, GrafanaSettings, Site
from tests.doctor.asking import END, doctor, server
from tests.support.prometheus import Prometheus
from tests.support.site import build, only, rule_groups
from tests.support.victoria import victoria_metrics

SITE = replace(only("dcgm"), grafana=GrafanaSettings(uid_prefix="prod-eu"))
EVERYTHING = Site(recording_rules=True)
HOT = "GPUTemperatureHigh"


@contextmanager
def ruler(folder, *sites):
    groups = [group for site in sites for group in rule_groups(build(site))]
    servers.write_yaml(folder / "rules.yaml", {"groups": groups})
    with servers.prometheus(folder, config={"rule_files": ["rules.yaml"]}) as running:
        backfill(running.url, sized(2, ["dcgm"], end=END, span=60))
        yield server(running.url, END)


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    with ruler(tmp_path_factory.mktemp("rules"), SITE, EVERYTHING) as source:
        yield source


def test_every_rule_equals_itself_as_prometheus_prints_it(loaded):
    project = assemble(EVERYTHING)
    documents = render_documents(project)
    rules = [
        item
        for item in items_of(documents, project.catalogs, RecordedSeries(documents, project))
        if item.kind != "panel"
    ]
    assert len(rules) > 100
    assert list(LoadedRules(loaded.client, project, documents).findings(rules)) == []


@pytest.mark.parametrize(
    ("changed", "detail"),
    [
        (AlertSettings(threshold=77), "other query: prod_eu:dcgm_gpu:too_hot"),
        (AlertSettings(for_="23m"), f"other for: {HOT}"),
        (AlertSettings(labels={"team": "hw"}), f"other labels: {HOT}"),
        (AlertSettings(enabled=False), f"not in this build: {HOT}"),
    ],
)
def test_a_rule_from_another_build(loaded, changed, detail):
    details = doctor(loaded, replace(SITE, alerts={HOT: changed})).finding("rules-outdated")["details"]
    kind, _, rule = detail.partition(": ")
    assert any(each.startswith(kind) and rule in each for each in details), details


@pytest.mark.parametrize("prefix", ["eu", "prod", "od-eu"])
def test_another_sites_rules_are_not_ours(loaded, prefix):
    diagnosis = doctor(loaded, replace(SITE, grafana=GrafanaSettings(uid_prefix=prefix)))
    assert {alert["name"] for alert in diagnosis.finding("rules-not-loaded")["alerts"]} == set(diagnosis.alerts)
    assert not {"rules-outdated", "helpers-not-recorded"} & set(diagnosis.causes)


def test_a_server_without_rule_groups_may_have_a_separate_ruler(tmp_path):
    with victoria_metrics(tmp_path, Prometheus("", END - 60, END, 30), ["-retentionPeriod=100y"]) as running:
        backfill(running.url, sized(2, ["dcgm"], end=END, span=60))
        running.flush()
        diagnosis = doctor(server(running.url, END), SITE)
    assert diagnosis.alerts[HOT] == "live"
    assert "helpers-not-recorded" in diagnosis.causes  # and here none runs
    assert diagnosis.finding("rules-unknown")["level"] == "note"
    assert "rules-not-loaded" not in diagnosis.causes
