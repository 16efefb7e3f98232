import pytest

from dashgen import Threshold, raw, units
from dashgen.dsl.lowered import Context
from dashgen.dsl.site import AlertSettings, Site
from tests.site.gpus import documents, gpu, results, serving
from tests.support.grafana_queries import panels
from tests.support.prometheus import Series, prometheus
from tests.support.site import dashboard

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


def lines(**own):
    built = documents(alerts={HOT: {"threshold": 83.5, **own}})
    return [panel["title"] for panel, _ in panels(dashboard(built, "dcgm-node")) if "83.5" in str(panel["fieldConfig"])]


def test_a_panel_draws_a_threshold_only_if_it_holds_for_every_series():
    assert lines(clusters={"eu": 83.5}) == lines() != []
    assert lines(clusters={"eu": 80}) == lines(models={"T4": 90}) == []
