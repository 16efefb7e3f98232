"""Dashboards agree with the alerts: on what is faulty, on thresholds, and on what they cannot know."""

import json
import re
from dataclasses import replace
from urllib.parse import quote_plus

import pytest

from dashgen.build.load import assemble
from dashgen.demo.sim.showcase import showcase
from dashgen.dsl.site import AlertSettings, Site
from dashgen.render.alert_text import amount
from tests.support.grafana_queries import panels, queries
from tests.support.prometheus import Series, prometheus
from tests.support.site import build, dashboard, default_build, only, rule_groups, shown

NODES = ("calm", "hot", "flagged", "fabric", "frozen", "pending", "idle")


def gpus(node):
    for index in range(4):
        labels = {"Hostname": node, "gpu": str(index), "UUID": f"{node}{index}", "modelName": "H100", "instance": node}
        yield Series("DCGM_FI_DEV_SM_CLOCK", labels, 1000)
        yield Series("DCGM_FI_DEV_ECC_DBE_VOL_TOTAL", labels, int(node == "flagged" and index == 0))


def alert(name, node, device="", severity="warning", state="firing"):
    labels = {"alertname": name, "node": node, "device": device, "severity": severity, "alertstate": state}
    return Series("ALERTS", {**labels, "catalog": "dcgm"}, 1)


@pytest.fixture(scope="module")
def judged():
    stored = [each for node in NODES for each in gpus(node)]
    stored += [alert("GPUTemperatureHigh", "hot", "1"), alert("GPUThrottled", "hot", "1")]
    stored += [alert("GPUNVLinkFailing", "hot", "2", "critical"), alert("GPUFabricUnhealthy", "fabric")]
    stored += [alert("DCGMExporterFrozen", "frozen"), alert("GPUAllocatedButIdle", "idle", "0", "info")]
    stored.append(alert("GPUTemperatureHigh", "pending", "0", state="pending"))
    helpers = [rule for group in rule_groups(build(only("dcgm"))) for rule in group["rules"] if "record" in rule]
    with prometheus(series=stored, rules=[{"name": "helpers", "rules": helpers}], span=60) as server:
        yield server


@pytest.mark.parametrize("recording_rules", [False, True])
def test_what_pages_is_faulty(judged, recording_rules):
    documents = build(replace(only("dcgm"), recording_rules=recording_rules))
    faulty = {"hot": 2, "flagged": 1, "fabric": 4}
    for page in ("fleet", "dcgm"):
        assert shown(judged, dashboard(documents, page), "Nodes with faulty devices", by=("node",)) == faulty
        assert shown(judged, dashboard(documents, page), "Faulty") == 7
    by_node = {node: shown(judged, dashboard(documents, "dcgm-node"), "Faulty", node=node) for node in NODES}
    assert by_node == {**faulty, "calm": 0, "pending": 0, "idle": 0, "frozen": None}


def test_a_gpu_is_shown_without_a_fault_only_while_it_is_watched(judged):
    model = dashboard(build(only("dcgm")), "dcgm-node")
    states = {node: set(shown(judged, model, "GPUs", by=("device",), node=node).values()) for node in NODES[:5]}
    no_fault, unknown, faulty = 0, 1, 2
    assert states["calm"] == {no_fault}
    assert states["hot"] == states["flagged"] == {no_fault, faulty}
    assert (states["fabric"], states["frozen"]) == ({faulty}, {unknown})


def reads_rules(expr):
    return bool(re.search(r"\bdashgen:|\bALERTS\b", expr))


def test_without_rules_no_count_that_needs_them_has_a_value():
    with prometheus(showcase(span=120)) as server:
        asked = [(page.uid, q) for page in default_build().dashboards for q in queries(page.model, server=server)]
        stats = [(uid, q) for uid, q in asked if q.panel and q.panel["type"] == "stat" and reads_rules(q.expr)]
        zeros = [(uid, q.title) for uid, q in stats if any(float(each["value"][1]) == 0 for each in q.run(server))]
    assert len(stats) > 10
    assert zeros == []


def test_a_panel_that_needs_rules_says_so():
    for page in default_build().dashboards:
        for panel, _ in panels(page.model):
            if any(reads_rules(target["expr"]) for target in panel.get("targets", [])):
                assert "dashgen's rules" in panel["description"], panel["title"]
                assert "rules" in panel["fieldConfig"]["defaults"]["noValue"], panel["title"]


ALERTS = [each for each in assemble(Site()).alerts if each.bound and each.bound.threshold.value]


@pytest.fixture(scope="module")
def overridden():
    return build(
        Site(alerts={each.name: AlertSettings(threshold=each.bound.threshold.value * 0.917) for each in ALERTS})
    )


def uses(documents, alert):
    """The panels on the alert's metrics that hold its default threshold: in a comparison, as a level or in words."""
    bound, old = alert.bound, alert.bound.threshold.value
    numbers = "|".join(
        re.escape(f"{value:g}") for value in {old, old * 100 if bound.unit.grafana == "percentunit" else old}
    )
    comparison = re.compile(rf"(?<![<>=!]){re.escape(bound.op)} ({numbers})(?![\d.e])")
    words = re.compile(rf"(?<![\d.]){re.escape(amount(old, bound.unit))}(?![\d.]\d)")
    for page in documents.dashboards:
        for panel, _ in panels(page.model):
            read = {
                m
                for place, piece in page.declared.items()
                if place[:2] == ("target", panel["id"])
                for m in piece.metrics
            }
            if read.isdisjoint(alert.when.metrics):
                continue
            fields = [panel["fieldConfig"]["defaults"]]
            fields += [{p["id"]: p["value"] for p in each["properties"]} for each in panel["fieldConfig"]["overrides"]]
            steps = [s for f in fields if f.get("unit") == bound.unit.grafana for s in f["thresholds"]["steps"]]
            compared = old != 1 and any(comparison.search(target["expr"]) for target in panel["targets"])
            said = not amount(old, bound.unit).isdigit() and words.search(panel["description"])
            if compared or said or any(step["value"] == old for step in steps):
                yield page.uid, panel["title"]


@pytest.mark.parametrize("alert", ALERTS, ids=lambda alert: alert.name)
def test_an_override_leaves_the_old_threshold_in_no_panel(overridden, alert):
    assert list(uses(overridden, alert)) == []


@pytest.mark.parametrize(
    ("name", "panel"),
    [
        ("GPUAllocatedButIdle", ("dashgen-dcgm-workloads", "Held but idle")),
        ("GPUTemperatureHigh", ("dashgen-dcgm-node", "GPUs")),
    ],
)
def test_the_search_for_thresholds_finds_the_defaults(name, panel):
    assert panel in uses(default_build(), next(each for each in ALERTS if each.name == name))


def test_the_fleets_queries_fit_in_a_url():
    model = dashboard(default_build(), "fleet")
    assert max(len(quote_plus(t["expr"])) for panel, _ in panels(model) for t in panel.get("targets", [])) <= 8000


def test_a_node_links_to_its_own_vendors_page_and_only_to_one_that_is_built():
    rows = [alert("A", "a")._replace(labels=alert("A", c).labels | {"catalog": c}) for c in ("dcgm", "ascend", "hami")]
    rows.append(Series("npu_chip_info_temperature", {"instance": "npu", "id": "0"}, 50))
    model = dashboard(build(only("dcgm", "ascend")), "fleet")
    with prometheus(series=rows, span=60) as server:
        pages = set(shown(server, model, "Alerts firing", by=("node", "link_page")))
        assert pages == {("dcgm", "dcgm-node"), ("ascend", "ascend-node"), ("hami", "fleet")}
        assert shown(server, model, "Hottest nodes", by=("link_page",)) == {"ascend-node": 50}


def test_alerts_link_to_their_runbooks_where_those_are_published():
    published = build(replace(only("dcgm"), runbook_url="https://wiki/$x"))
    assert '"https://wiki/%24x/${__value.raw:percentencode}.md"' in json.dumps(dashboard(published, "dcgm"))
    assert ".md" not in json.dumps(dashboard(default_build(), "dcgm"))


def test_a_node_page_keeps_its_node_and_leaves_it_out_of_legends():
    model = dashboard(default_build(), "dcgm-node")
    variables = {each["name"]: each for each in model["templating"]["list"]}
    assert variables["datasource"]["current"] == {"text": "default", "value": "default"}
    assert (variables["cluster"]["refresh"], variables["node"]["refresh"]) == (1, 1)
    graphs = [panel for panel, _ in panels(model) if panel["type"] == "timeseries"]
    assert {target["legendFormat"] for panel in graphs for target in panel["targets"]} == {"GPU {{device}}"}
