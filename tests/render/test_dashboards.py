import json
from dataclasses import replace
from itertools import combinations

import pytest
from grafanalib import core

from dashgen import Extension, GrafanalibPanel, Row
from dashgen.dsl.site import AlertSettings, GrafanaSettings
from dashgen.render.grafanalib_adapter import modern_panel
from tests.support.grafana_queries import panels
from tests.support.site import build, dashboard, default_build, only

PAGES = default_build().dashboards
CATALOGS = ("dcgm", "neuron", "ascend", "slurm", "hami")


def panel(model, title):
    return next(each for each, _ in panels(model) if each["title"] == title)


def cells(place):
    return {(place["x"] + x, place["y"] + y) for x in range(place["w"]) for y in range(place["h"])}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.uid)
def test_panels_tile_the_page(page):
    covered = [cell for each in page.model["panels"] for cell in cells(each["gridPos"])]
    height = max(y for _, y in covered) + 1
    assert sorted(covered) == [(x, y) for x in range(24) for y in range(height)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.uid)
def test_missing_data_is_never_green(page):
    for each, _ in panels(page.model):
        if each["type"] == "stat":
            special = [m["options"] for m in each["fieldConfig"]["defaults"]["mappings"] if m["type"] == "special"]
            assert [(m["match"], m["result"]["color"]) for m in special] == [("null+nan", "text")], each["title"]


@pytest.mark.parametrize("count", [1, 2, 5])
def test_any_subset_of_catalogs_builds_and_links_only_within_itself(count):
    for catalogs in combinations(CATALOGS, count):
        documents = build(only(*catalogs), check=count == 1)
        uids = {page.uid for page in documents.dashboards}
        assert {f"dashgen-{name}" for name in catalogs} <= uids
        assert not {f"dashgen-{name}" for name in CATALOGS if name not in catalogs} & uids
        assert ("dashgen-fleet" in uids) == bool({"dcgm", "neuron", "ascend"} & set(catalogs))
        for page in documents.dashboards:
            assert {link["url"].split("?")[0].removeprefix("/d/") for link in page.model["links"]} <= uids


def test_without_a_fleet_page_the_overviews_link_to_each_other():
    documents = build(only("kubernetes"))
    linked = {name: [link["title"] for link in dashboard(documents, name)["links"]] for name in ("kubernetes", "usage")}
    assert linked == {"kubernetes": ["Kubernetes allocation: node", "Usage"], "usage": ["Kubernetes allocation"]}


def test_the_fleet_says_which_signals_a_vendor_lacks_only_where_the_site_has_chosen_it():
    assert "Neuron devices report no power" in str(dashboard(build(only("dcgm", "neuron")), "fleet"))
    assert "report no power or" not in str(dashboard(default_build(), "fleet"))


def test_an_override_moves_the_rule_the_runbook_and_the_line():
    documents = build(replace(only("dcgm"), alerts={"GPUTemperatureHigh": AlertSettings(threshold=77.5)}))
    rule = next(
        r
        for group in documents.rules[0].groups
        for r in group["rules"]
        if r.get("record") == "dashgen:dcgm_gpu:too_hot"
    )
    graph = panel(dashboard(documents, "dcgm"), "Temperature over time")
    assert "> 77.5" in rule["expr"]
    runbook = documents.runbooks["GPUTemperatureHigh"]
    assert "77.5 °C" in runbook
    assert rule["expr"] in runbook
    assert runbook.count("is recorded from") == 1
    assert graph["fieldConfig"]["defaults"]["thresholds"]["steps"][1]["value"] == 77.5


def test_a_uid_prefix_reaches_every_link():
    documents = build(replace(only(*CATALOGS), grafana=GrafanaSettings(uid_prefix="eu")), check=True)
    text = json.dumps([[page.model for page in documents.dashboards], [each.groups for each in documents.rules]])
    assert "/d/eu-dcgm-node" in text
    assert "/d/dashgen" not in text


@pytest.mark.parametrize(
    "kind",
    [core.TimeSeries, core.Stat, core.Table, core.BarGauge, core.GaugePanel, core.Heatmap, core.StateTimeline],
)
def test_a_plain_grafanalib_panel_is_repaired_and_passes_the_checks(kind):
    plain = kind(targets=[core.Target(expr="max(node_load1)"), core.Target(expr="min(node_load1)")])
    extension = Extension(rows={"dcgm": (Row("Mine", (GrafanalibPanel("Plain", "About it.", plain),)),)})
    model = panel(dashboard(build(only("dcgm"), extension, check=True), "dcgm"), "Plain")
    assert [target["refId"] for target in model["targets"]] == ["A", "B"]
    assert isinstance(model["options"], dict)
    text = json.dumps(model)
    for legacy in ("intervalFactor", "fieldOptions", '"null"', '"mean"', '"steps": ""', "dataFormat", "editable"):
        assert legacy not in text


def test_extra_json_does_not_leak_into_later_panels():
    modern_panel(core.Heatmap(extraJson={"legend": {"show": True}}))
    assert modern_panel(core.Heatmap())["options"]["legend"] == {"show": False}


def test_a_timeline_draws_harmless_states_apart_from_faults():
    """Else a state takes the panel's orange, as if it were a fault."""
    lanes = [p for page in default_build().dashboards for p, _ in panels(page.model) if p["type"] == "state-timeline"]
    states = [
        s for p in lanes for mapping in p["fieldConfig"]["defaults"]["mappings"] for s in mapping["options"].values()
    ]
    colors = {state["text"]: state["color"] for state in states if "color" in state}
    assert colors["open"] == colors["no alarm"] != colors["cordoned"]


def test_the_longest_alert_name_fits_its_column():
    pixels_a_letter = 8.5  # of Grafana's 14-pixel font, with the cell's padding
    longest = max(len(name) for name in default_build().runbooks)
    table = next(p for p, _ in panels(dashboard(default_build(), "fleet")) if p["title"] == "Alerts firing")
    (column,) = (each for each in table["fieldConfig"]["overrides"] if each["matcher"]["options"] == "Alert")
    assert column["properties"][0]["value"] >= longest * pixels_a_letter


@pytest.mark.parametrize("page", ["amd", "amd-node"])
def test_no_override_names_the_column_of_amds_optional_card_series(page):
    text = json.dumps(dashboard(default_build(), page))
    assert '"card_series": "Name"' in text
    assert '"options": "Name"' not in text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.uid)
def test_a_tables_links_and_hidden_fields_match_something_when_no_row_has_a_pod_or_a_node(page):
    for table in (each for each, _ in panels(page.model) if each["type"] == "table"):
        for override in table["fieldConfig"]["overrides"]:
            if {"links", "custom.hidden"} & {setting["id"] for setting in override["properties"]}:
                assert "link_cluster" in override["matcher"]["options"]["names"]
                assert '"link_cluster", "All"' in table["targets"][0]["expr"]  # which gives it to every row
