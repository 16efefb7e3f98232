"""Backfill, rule replay and the test harness, on a real Prometheus."""

import subprocess

import pytest

from dashgen.demo.endpoints import exposition
from dashgen.demo.rehearsal import with_short_waits
from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.fleet import ScrapedSample
from dashgen.demo.sim.sized import sized
from dashgen.dsl.errors import DashgenError
from tests.support.grafana_queries import queries
from tests.support.prometheus import Series, capture, parse_exposition, prometheus

END = 1_700_000_040
AWKWARD = 'a "b" \\ c\nd é'
RULES = [
    {"record": "job:up:min", "expr": "min by (job) (up)"},
    {"alert": "Down", "expr": "job:up:min == 0", "for": "5m", "labels": {"who": "{{ $labels.job }}!"}},
]


@pytest.fixture(scope="module")
def fleet():
    return sized(32, ["dcgm", "ascend"], end=END, span=3 * 3600, step=60).with_faults(
        Fault("lost-device", "dcgm", "gpu-01", END - 120, device=2),
        Fault("lost-device", "ascend", "npu-01", END - 120, device=2),
        Fault("dead-exporter", "dcgm", "gpu-02", END - 1800, END - 1200),
    )


@pytest.fixture(scope="module")
def server(fleet, tmp_path_factory):
    saved = tmp_path_factory.mktemp("captures") / "saved.prom"
    saved.write_text('# HELP held x\nheld{pod="work",empty=""} 2.5e3 1613993498553\nbare 1\n')
    series = [Series("gappy", {"Z": "1", "text": AWKWARD}, [1, None, 3]), Series("ramp", {}, lambda ago: 7 + ago)]
    with prometheus(fleet, series=series, captures=[capture(saved, pod="own")], rules=[{"rules": RULES}]) as running:
        yield running


@pytest.mark.parametrize("ago", [0, 1500, 3 * 3600])
def test_prometheus_holds_exactly_what_a_scrape_would_have_stored(server, fleet, ago):
    found = server.query('{job="dcgm-exporter",__name__=~"DCGM.*|up"}', END - ago)
    expected = [sample for sample in fleet.stored(END - ago) if sample.labels["job"] == "dcgm-exporter"]
    assert {frozenset(each["metric"].items()): float(each["value"][1]) for each in found} == {
        frozenset({**sample.labels, "__name__": sample.name}.items()): sample.value for sample in expected
    }


def test_a_vanished_series_goes_stale_at_once_unless_it_has_its_own_timestamps(server):
    gpu = 'DCGM_FI_DEV_FB_USED{Hostname="gpu-01",gpu="2"}'
    assert len(server.query(gpu, END - 121)) == 1
    assert server.query(gpu, END - 120) == []
    assert server.value('timestamp(npu_chip_info_power{instance="npu-01:8082",id="2"})') == END - 180
    assert server.value('machine_npu_nums{instance="npu-01:8082"}') == 7


def test_replayed_alerts_wait_fire_and_resolve(server):
    def states(ago):
        return [each["metric"]["alertstate"] for each in server.query('ALERTS{who="dcgm-exporter!"}', END - ago)]

    assert [states(ago) for ago in (1860, 1800, 1560, 1500, 1260, 1200)] == [
        *([], ["pending"], ["pending"]),
        *(["firing"], ["firing"], []),
    ]


def test_an_info_alert_is_hurried_only_on_the_faulty_node(server):
    held = 'label_replace(DCGM_FI_DEV_FB_USED{gpu="0"}, "node", "$1", "Hostname", "(.*)") # every node'
    rule = {"alert": "Waste", "expr": held, "for": "1d", "labels": {"severity": "info"}}
    (group,) = with_short_waits([{"rules": [rule]}], 5, {"gpu-02"})
    waits = [
        (each["for"], sorted(found["metric"]["node"] for found in server.query(each["expr"])))
        for each in group["rules"]
    ]
    assert waits == [("1d", ["gpu-01", "gpu-03"]), ("10s", ["gpu-02"])]
    assert with_short_waits([{"rules": [rule]}], 5)[0]["rules"] == [rule]


def test_given_series_and_captures_are_stored(server):
    (gappy,) = server.query_range("gappy")
    assert gappy == {
        "metric": {"__name__": "gappy", "Z": "1", "text": AWKWARD},
        "values": [[END - 120, "1"], [END, "3"]],
    }
    assert server.value("ramp", END - 60) == -53
    assert server.value('held{job="saved",pod="own",exported_pod="work"}', server.start) == 2500
    assert server.value('bare + up{job="saved"}') == 2


def test_a_refused_query_says_why(server):
    with pytest.raises(DashgenError, match="parse error"):
        server.query("sum(")


def test_label_text_survives_the_exposition_format():
    text = exposition(
        [
            ScrapedSample("a", {"text": AWKWARD}, 1.5, 12.0),
            ScrapedSample("b", {}, 2.0),
            ScrapedSample("a", {"text": ""}, 3.0),
        ]
    )
    assert list(parse_exposition(text)) == [("a", {"text": AWKWARD}, 1.5), ("a", {"text": ""}, 3), ("b", {}, 2)]
    checked = subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True, text=True, check=False)
    assert checked.stderr.splitlines() == ["a no help text", "b no help text"]


def test_dashboard_queries_are_filled_as_grafana_fills_them(server):
    hosts = "label_values(DCGM_FI_DEV_FB_USED, Hostname)"
    variables = [
        {"type": "query", "name": "any", "query": hosts, "includeAll": True, "allValue": ".*"},
        {"type": "query", "name": "listed", "query": {"query": hosts}, "includeAll": True},
        {"type": "query", "name": "one", "query": "query_result(machine_npu_nums)", "regex": '/instance="(.+?):/'},
        {"type": "custom", "name": "several", "multi": True},
    ]
    hidden = {"maxDataPoints": 60, "targets": [{"expr": "rate(x[$__rate_interval]) $__interval $__range $unknown"}]}
    dashboard = {
        "templating": {"list": variables},
        "annotations": {"list": [{"name": "note", "expr": 'up{a=~"$any"}'}]},
        "panels": [
            {"targets": [{"expr": "$any ${listed} $one $several", "instant": True}]},
            {"type": "row", "collapsed": True, "panels": [hidden]},
        ],
    }
    found = queries(dashboard, {"several": ["a.b", "c+d"]}, server=server)
    assert [(query.expr, query.instant, query.collapsed) for query in found[3:]] == [
        ('up{a=~".*"}', False, False),
        (r".* (gpu-01|gpu-02|gpu-03) npu-01 (a\\.b|c\\+d)", True, False),
        ("rate(x[75s]) 60s 3600s $unknown", False, True),
    ]
    assert len(found[0].run(server)) == 3
