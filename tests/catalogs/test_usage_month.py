"""Thirty days of NVIDIA GPUs on plain Kubernetes, against totals worked out from the pods' timetable."""

import random
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import pytest

from dashgen.demo.backfill import write_blocks
from dashgen.demo.client import api
from dashgen.demo.replay import Replay
from dashgen.demo.sim.fleet import SeriesBlock
from dashgen.dsl.site import CostSettings
from tests.catalogs.usage_history import rules_of_totals, total
from tests.support.grafana_queries import queries
from tests.support.prometheus import prometheus
from tests.support.site import build, dashboard, only

HOUR, DAY = 3600, 86_400
MONTH, SCRAPE, END = 30 * DAY, 150, 1_728_000_000
START = END - MONTH
RESTART = START + 11 * DAY  # a new exporter pod, whose energy counters start from 0
SLOWER = START + 20 * DAY  # the ruler's interval doubles
OUTAGE = (START + 25 * DAY, START + 26 * DAY)  # the ruler stops

MODELS = {"whole": "H100", "churn": "H100", "mig": "A100 (80$)", "shared": "T4"}  # one GPU on each of these nodes
PRICES = {"H100": 4, "A100 (80$)": 2.5, "T4": 0.5}
TEAMS = {"vision": "eyes", "cv-lab": "eyes", "speech": "no team"}
SITE = replace(
    only("dcgm"),
    cost=CostSettings(0.5, "EUR", {"H100": 4, "A100 (80$)": 2.5}),
    teams={"eyes": ("vision", "cv-.*")},
)


class Pod(NamedTuple):
    node: str
    instance: str  # under MIG
    namespace: str
    start: int
    end: int


def timetable(node, instance, namespaces, seed):
    """Pods of one to nine hours, which start at any second. Half of them follow the last one at once."""
    chance, time = random.Random(seed), START
    while time < END:
        end = time + chance.randrange(HOUR, 9 * HOUR)
        yield Pod(node, instance, chance.choice(namespaces), time, min(end, END + 1))
        time = end + chance.choice((0, chance.randrange(4 * HOUR)))


PODS = [
    Pod("whole", "", "vision", START, END + 1),
    *timetable("churn", "", list(TEAMS), 1),
    *timetable("mig", "1", ["vision", "speech"], 2),
    *timetable("mig", "2", ["cv-lab"], 3),  # the third instance stays free
    *timetable("shared", "", ["speech"], 4),
    *timetable("shared", "", ["cv-lab"], 5),
]
INSTANCES = {"whole": [""], "churn": [""], "mig": ["1", "2", "3"], "shared": [""]}


def at_work(time):
    """Sampled twice a day, as a month at 60 points is, this pattern would always be caught at rest."""
    return 2 * HOUR <= time % DAY < 11 * HOUR


def watts(node, time):
    return (70 if node == "shared" else 600) if at_work(time) else 30


def holders(node, instance, start, end):
    return [pod for pod in PODS if pod[:2] == (node, instance) and pod.start < end and start < pod.end]


def stretches(node, instance, start, end):
    """The spans in which nothing changes, each with the pods that hold the GPU or instance."""
    pods = holders(node, instance, start, end)
    shifts = (day + hour * HOUR for day in range(START, END, DAY) for hour in (2, 11))
    marks = {start, end, RESTART, *shifts, *(time for pod in pods for time in (pod.start, pod.end))}
    marks = sorted(time for time in marks if start <= time <= end)
    for first, last in pairwise(marks):
        yield first, last, [pod for pod in pods if pod.start <= first < pod.end]


def history():
    for node, instances in INSTANCES.items():
        for instance in instances:
            for start, end, pods in stretches(node, instance, START, END + 1):
                times = range(start + -start % SCRAPE, end, SCRAPE)
                if not times:
                    continue
                born = RESTART if start >= RESTART else START
                target = {"job": "dcgm", "instance": f"{node}-{born}:9400", "namespace": "ops", "pod": f"{node}-{born}"}
                gpu = target | {"Hostname": node, "gpu": "0", "UUID": f"GPU-{node}", "modelName": MODELS[node]}
                load = "DCGM_FI_PROF_GR_ENGINE_ACTIVE" if instance else "DCGM_FI_DEV_GPU_UTIL"
                readings = {
                    load: (0.9 if instance else 90) * at_work(start),
                    "DCGM_FI_DEV_FB_USED": 1,
                    "DCGM_FI_DEV_POWER_USAGE": watts(node, start),
                    "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION": [(time - born) * 250_000 for time in times],
                }
                owners = [{"exported_namespace": p.namespace, "exported_pod": f"job-{p.start}"} for p in pods]
                for owner in owners or [{}]:
                    yield SeriesBlock(gpu | owner | ({"GPU_I_ID": instance} if instance else {}), times, readings)
                if instance == instances[0]:
                    yield SeriesBlock(target, times, {"up": 1})


def truth(start, end, by):
    """Each column's totals for each value of by(namespace, model)."""
    found = defaultdict(Counter)
    for span in ((start, min(end, OUTAGE[0])), (max(start, OUTAGE[1]), end)):
        for node, instances in INSTANCES.items():
            for instance in instances:
                for first, last, pods in stretches(node, instance, *span):
                    for pod in pods:
                        hours = (last - first) / HOUR / len(pods) / len(instances)
                        idle, price = hours * (not at_work(first)), PRICES[MODELS[node]]
                        values = (hours, idle, hours * watts(node, first), hours * price, idle * price)
                        for column, value in enumerate(values):
                            found[column][by(pod.namespace, MODELS[node])] += value
    return found


@pytest.fixture(scope="module")
def documents():
    return build(SITE, check=True)


@pytest.fixture(scope="module")
def server(documents):
    with prometheus(end=END, span=MONTH, step=SCRAPE) as running:
        write_blocks(running.url, history(), range(START, END + 1, SCRAPE))
        ruler = Replay(running.url, rules_of_totals(documents))
        for times in ((START, SLOWER, SCRAPE), (SLOWER, OUTAGE[0] + 1, 2 * SCRAPE), (OUTAGE[1], END + 1, 2 * SCRAPE)):
            ruler.advance(range(*times))
        yield running


RANGES = [(30, 0), (90, 0), (7, 0), (7, 15), (3, 9)]


@pytest.mark.parametrize(("days", "days_ago"), RANGES)
def test_the_headline(server, documents, days, days_ago):
    end = END - days_ago * DAY
    start = max(START, end - days * DAY)
    expected = truth(start, end, lambda namespace, model: "all")
    for column, title in enumerate(("Held hours", "Idle hours", "Energy", "Cost", "Cost of idle hours")):
        found = total(server, documents, title, days * DAY, ago=days_ago * DAY)
        assert found == pytest.approx(expected[column]["all"], rel=0.005), title
    with_data = end - start - DAY * (end > OUTAGE[1])
    found = total(server, documents, "Range with data", days * DAY, ago=days_ago * DAY)
    assert found == pytest.approx(with_data / (days * DAY), rel=0.001)


@pytest.mark.parametrize("days", [30, 7])
@pytest.mark.parametrize(
    ("title", "label", "by"),
    [
        ("By team", "team", lambda namespace, model: TEAMS[namespace]),
        ("By namespace and account", "namespace", lambda namespace, model: namespace),
        ("By model", "model", lambda namespace, model: model),
    ],
)
def test_the_tables(server, documents, title, label, by, days):
    for column, expected in truth(END - days * DAY, END, by).items():
        found = total(server, documents, title, days * DAY, column=column, by=(label,))
        assert found == pytest.approx(dict(expected), rel=0.02), column


def test_the_pickers_narrow_the_totals(server, documents):
    expected = truth(START, END, lambda *both: both)[0]["speech", "T4"]
    found = total(server, documents, "Held hours", MONTH, namespace="speech", model="T4")
    assert found == pytest.approx(expected, rel=0.02)


def test_the_other_pages_energy(server, documents):
    found = total(server, documents, "Energy by namespace", MONTH, page="dcgm-workloads", by=("namespace",))
    assert found == pytest.approx(dict(truth(START, END, lambda namespace, model: namespace)[2]), rel=0.005)
    large, small = (29 * (9 * busy + 15 * 30) for busy in (600, 70))
    found = total(server, documents, "Energy by model", MONTH, page="fleet", by=("model",))
    assert found == pytest.approx({"H100": 2 * large, "A100 (80$)": large, "T4": small}, rel=0.005)


def test_each_point_of_the_trend_is_the_mean_of_its_step(server, documents):
    asked = queries(dashboard(documents, "usage"), range_seconds=MONTH)
    idle = [query for query in asked if query.title == "Devices held and idle"][1]
    (line,) = idle.run(server)
    points = dict(line["values"])
    for end in (START + DAY, START + 22 * DAY + 12 * HOUR):
        expected = truth(end - idle.step, end, lambda *_: "all")[1]["all"] * HOUR / idle.step
        one_evaluation = 4 * 2 * SCRAPE / idle.step
        assert float(points[end - idle.step]) == pytest.approx(expected, abs=one_evaluation)


def test_a_total_holds_one_series_at_a_time(server, documents):
    """So 90 days stay far below Prometheus's limit of 50 million samples, however many namespaces there are."""
    for query in queries(dashboard(documents, "usage"), range_seconds=90 * DAY):
        if query.kind == "panel" and query.instant:
            stats = api(server.url, "query", query=query.expr, time=END, stats="all")["stats"]["samples"]
            assert stats["peakSamples"] < MONTH / SCRAPE, query.title
