import pytest

from dashgen import Threshold, raw, units
from dashgen.build.load import assemble
from dashgen.demo.sim.showcase import showcase
from dashgen.dsl.lowered import Context
from dashgen.dsl.site import AlertSettings, Site
from tests.site.gpus import documents, gpu, results, serving
from tests.support.grafana_queries import panels, queries
from tests.support.prometheus import Series, prometheus
from tests.support.site import build, dashboard, default_build, shown

HOT = "GPUTemperatureHigh"


@pytest.mark.parametrize("label", ["cluster", "region"])
def test_a_models_threshold_wins_over_a_clusters_and_that_over_the_sites(label):
    own = {"threshold": 85, "models": {"A$1": 90}, "clusters": {"e.u": 80}}
    built = documents(cluster_label=label, alerts={HOT: own, "GPUAllocatedButIdle": {"clusters": {"e.u": 0.5}}})
    limits = {("e.u", "H100"): 80, ("e.u", "A$1"): 90, ("exu", "H100"): 85, ("", "H100"): 85, ("", "A$1"): 90}
    fleet = [
        gpu(f"{name}-{number}", "ml", model, {label: cluster}, GPU_TEMP=limit + above, GPU_UTIL=20)
        for number, ((cluster, model), limit) in enumerate(limits.items())
        for name, above in (("at", 0), ("above", 1))
    ]
    with serving(built, *fleet) as server:
        assert results(server, built, HOT, "node") == [f"above-{number}" for number in range(5)]
        assert results(server, built, "GPUAllocatedButIdle", "cluster") == ["e.u"] * 4  # through a helper series
    assert "  - A\\$1: 90 °C\n  - In cluster e\\.u for other models: 80 °C\n" in built.runbooks[HOT]


def test_hand_written_promql_follows_each_clusters_threshold():
    site = Site(alerts={"Own": AlertSettings(clusters={"eu": 5, "us": 20})})
    condition = raw("load", units.NONE, ("node",)) > Threshold(10)
    values = {("eu", "a"): 6, ("us", "b"): 15, ("us", "c"): 21, ("asia", "d"): 6, ("asia", "e"): 11}
    series = [Series("load", {"cluster": cluster, "node": node}, value) for (cluster, node), value in values.items()]
    with prometheus(series=series, span=60) as server:
        found = server.query(condition.render(Context(site, in_rule=True, alert="Own")).text)
    assert sorted(each["metric"]["node"] for each in found) == ["a", "c", "e"]


LIMITS = {"threshold": 85, "clusters": {"eu": 80}, "models": {"T4": 90}}
NODES = {  # cluster, model and temperature
    "eu-hot": ("eu", "H100", 82),
    "eu-at": ("eu", "H100", 80),
    "eu-t4": ("eu", "T4", 83),
    "us-warm": ("us", "H100", 82),
    "us-hot": ("us", "H100", 86),
}


@pytest.fixture(scope="module")
def built():
    return documents(alerts={HOT: LIMITS})


@pytest.fixture(scope="module")
def server(built):
    fleet = (gpu(node, "", model, {"cluster": name}, GPU_TEMP=heat) for node, (name, model, heat) in NODES.items())
    with serving(built, *fleet) as running:
        yield running


def panel_of(model, title):
    return next(panel for panel, _ in panels(model) if panel["title"] == title)


@pytest.mark.parametrize(
    ("page", "title", "chosen", "limits"),
    [
        ("dcgm-node", "Core temperature", {"node": "eu-hot"}, {"limit in eu": 80}),
        ("dcgm-node", "Core temperature", {"node": "eu-t4"}, {"limit for T4": 90}),
        ("dcgm", "Temperature over time", {"cluster": "us"}, {"usual limit": 85}),
        ("dcgm", "Temperature over time", {}, {"usual limit": 85, "limit in eu": 80, "limit for T4": 90}),
    ],
)
def test_a_graph_draws_the_limits_of_what_is_chosen(built, server, page, title, chosen, limits):
    model = dashboard(built, page)
    assert shown(server, model, title, column=1, by=("limit",), **chosen) == limits
    assert len(panel_of(model, title)["fieldConfig"]["defaults"]["thresholds"]["steps"]) == 1


def test_a_stat_has_one_value_in_the_colour_for_its_own_limit(built, server):
    model = dashboard(built, "dcgm-node")
    (override,) = panel_of(model, "Hottest")["fieldConfig"]["overrides"]
    assert (override["matcher"]["options"], override["properties"][0]["value"]["fixedColor"]) == ("B", "orange")
    for node, (_, _, heat) in NODES.items():
        plain, orange = (shown(server, model, "Hottest", column=column, node=node) for column in (0, 1))
        assert (plain, orange) == ((None, heat) if node.endswith("-hot") else (heat, None))


def test_a_table_names_the_limit_that_a_row_has_passed_and_colours_only_what_passes_all(built, server):
    model = dashboard(built, "dcgm")
    assert shown(server, model, "Hottest nodes", column=1, by=("node",)) == {"eu-hot": 80, "us-hot": 85}
    reading = {
        p["id"]: p["value"] for p in panel_of(model, "Hottest nodes")["fieldConfig"]["overrides"][0]["properties"]
    }
    assert [step["value"] for step in reading["thresholds"]["steps"] if step["color"] != "text"] == [90]


def test_an_exception_with_the_general_value_changes_no_line():
    same, plain = (documents(alerts={HOT: {"threshold": 83, **own}}) for own in ({"clusters": {"eu": 83}}, {}))
    assert dashboard(same, "dcgm-node") == dashboard(plain, "dcgm-node")


def test_no_panel_gains_or_loses_a_row_or_a_value_by_following_limits():
    """With a limit of 0 in one cluster and a huge one in the other, each panel has series on both sides."""
    alerts = [alert for alert in assemble(Site()).alerts if alert.bound]
    site = Site(alerts={alert.name: AlertSettings(clusters={"east": 0, "west": 1e12}) for alert in alerts})
    compared = 0
    with prometheus(showcase(span=300, step=60)) as server:
        for plain, followed in zip(default_build().dashboards, build(site, check=True).dashboards, strict=True):
            before, after = (asked_by_panel(page.model, server) for page in (plain, followed))
            for place in (place for place in before if len(after[place]) > len(before[place])):
                old, new = ([s for query in each[place] for s in server.query(query.expr)] for each in (before, after))
                kind = before[place][0].panel["type"]
                if kind == "stat":
                    assert new == old, (plain.uid, place)
                elif kind == "table":  # a row with other labels would not merge
                    assert rows(new) == rows(old), (plain.uid, place)
                else:
                    assert any("limit" in s["metric"] for s in new) == bool(old), (plain.uid, place)
                compared += bool(old)
    assert compared > 40


def rows(series):
    """Only a table's first query has the labels for its links."""
    return {tuple(pair for pair in each["metric"].items() if not pair[0].startswith("link_")) for each in series}


def asked_by_panel(model, server):
    asked = {}
    for query in queries(model, server=server):
        if query.panel:
            asked.setdefault((query.panel["id"], query.title), []).append(query)
    return asked
