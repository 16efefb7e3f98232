"""The DSL defers scaling and relabelling. Random expressions show that the answers are still those of arithmetic."""

import operator
import random

import pytest

from dashgen import Exporter, Family, Metrics, Spelling, label, units, workload_label
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.lowered import Context
from dashgen.dsl.site import Matcher, Site
from dashgen.metrics.hami import monitor
from tests.support.prometheus import Series, prometheus

EXPORTER = Exporter(
    "toy",
    "Toy",
    labels=(label("node", "Host", "host", exclusive=True), label("device", "slot"), workload_label("pod")),
    device_key=("serial",),
)
toy = Metrics(EXPORTER, labels=("serial", "Host", "host", "slot", "pod"))
FIRST = toy.gauge("first_percent", units.PERCENT, "h", renamed=(Spelling("first_ratio", units.RATIO, since="2"),))
SECOND = toy.gauge("second_ratio", units.RATIO, "h", renamed=(Spelling("second_percent", units.PERCENT, since="2"),))
LANES = toy.counter("lane_{}_errors", units.COUNT, "h", family=Family("lane", ("0", "1")), valid=">= 0")
VALUES = {"a0": (0.25, 0.5), "a1": (0.75, 0.125), "b0": (0.5, 0.25), "b1": (1.0, 0.75)}
OPERATORS = (operator.add, operator.sub, operator.mul, operator.truediv)


@pytest.fixture(scope="module")
def server():
    series = []
    for serial, (first, second) in VALUES.items():
        old = serial[0] == "a"
        labels = {"serial": serial, "Host" if old else "host": serial[0], "slot": serial[1]}
        readings = {"first_percent": first * 100, "second_ratio": second}
        readings = readings if old else {"first_ratio": first, "second_percent": second * 100}
        for replica in ("x", "y"):
            scraped = {**labels, "pod": f"exporter-{replica}", "exported_pod": f"job-{serial}"}
            series += [Series(name, scraped, value) for name, value in readings.items()]
    series.append(Series("lane_0_errors", {"serial": "a0"}, lambda ago: -1 if ago % 180 == -120 else 500))
    series.append(Series("lane_1_errors", {"serial": "a0"}, lambda ago: 1000 + ago / 60))
    with prometheus(series=series, span=900, step=60) as running:
        yield running


def answer(server, query, *by, filters=()):
    text = query.render(Context(Site(), filters=filters), by).text
    return {"".join(s["metric"][name] for name in by): float(s["value"][1]) for s in server.query(text)}


def expression(rng, depth):
    """A query, and the values that it must give."""
    if not depth:
        index = rng.randrange(2)
        return (FIRST, SECOND)[index].per_device(), {serial: pair[index] for serial, pair in VALUES.items()}
    (left, values), op, number = expression(rng, depth - 1), rng.choice(OPERATORS), rng.choice((-2, 0.3, 3.7))
    form = rng.randrange(4)
    if form == 0:
        return op(left, number), {key: op(value, number) for key, value in values.items()}
    if form == 1:
        return number - left, {key: number - value for key, value in values.items()}
    right, others = expression(rng, rng.randrange(depth))
    if form == 2 or any(abs(value) < 1e-6 for value in others.values()):
        return (left > 0.41).otherwise(right), {k: v if v > 0.41 else others[k] for k, v in values.items()}
    return op(left, right), {key: op(value, others[key]) for key, value in values.items()}


@pytest.mark.parametrize("seed", range(60))
def test_arithmetic(server, seed):
    query, values = expression(random.Random(seed), 4)
    assert answer(server, query, "node", "device") == pytest.approx(values, abs=1e-9)
    for name, fold in (("sum", sum), ("min", min), ("max", max)):
        by_node = {node: fold(value for key, value in values.items() if key[0] == node) for node in "ab"}
        assert answer(server, getattr(query, name)("node"), "node") == pytest.approx(by_node, abs=1e-9)


def test_the_highest_is_taken_over_both_spellings(server):
    assert answer(server, FIRST.per_device().max()) == {"": 1.0}
    assert answer(server, SECOND.per_device().max("device"), "device") == {"0": 0.5, "1": 0.75}


def test_two_replicas_merge_although_the_label_that_told_them_apart_is_overwritten(server):
    assert answer(server, FIRST.per("pod"), "pod") == {f"job-{key}": pair[0] for key, pair in VALUES.items()}


def test_variables_filter_on_neutral_labels(server):
    filters = (Matcher("node", "=~", "b"), Matcher("pod", "=~", "job-.1|exporter-x"))
    assert answer(server, FIRST.per_device(), "serial", filters=filters) == {"b1": 1.0}


def test_a_filter_on_an_overridden_label_ignores_the_value_that_lost(server):
    query = FIRST.per_device()
    assert answer(server, query.narrowed(pod="exporter-x"), "serial") == {}
    assert answer(server, query.narrowed(pod="job-a.*"), "serial") == {"a0": 0.25, "a1": 0.75}
    assert len(answer(server, query.narrowed(pod=".*"), "serial")) == 4


def test_a_sentinel_is_no_reset(server):
    assert answer(server, LANES.rate("10m").per_device("lane"), "lane") == pytest.approx({"0": 0, "1": 1 / 60})


def test_metrics_are_paired_only_if_their_series_have_the_same_labels_and_unit():
    with pytest.raises(DeclarationError, match="same labels"):
        monitor.CONTAINER_MEMORY.share_of(monitor.MEMORY_USED)
    with pytest.raises(DeclarationError, match="one unit"):
        monitor.CONTAINER_MEMORY.share_of(monitor.LAST_KERNEL)
