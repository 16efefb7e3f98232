"""Reading a query for only some devices, or not at all, never changes its result."""

import random

import pytest

from dashgen.backtest import readings, screening
from dashgen.backtest.history import History
from tests.backtest.witness import replay_of, values_by_prometheus
from tests.support.prometheus import Series, prometheus

END = 1_728_000_000
TIMES = range(END - 6 * 3600, END + 1, 60)
STRETCHES = [TIMES[first : first + 40] for first in range(0, len(TIMES), 40)]
DEVICES = ["", "a.b", "a+b", 'say "x"', "c|d", "back\\slash", "e", "$f"]
HOT = {"record": "hot", "expr": "stored_level > 80", "labels": {"by": "rule"}}  # its label keeps it from the server


def with_rare_events(chance, usual, events):
    """Often at the edge of a stretch, where a range reaches into the next."""
    values = [usual] * len(TIMES)
    for event in events:
        start = chance.randrange(1, 9) * 40 + chance.choice([-25, -2, -1, 0, 15])
        length = chance.choice([1, 1, 4])
        values[start : start + length] = [event] * length
    return values


@pytest.fixture(scope="module")
def server():
    chance, series = random.Random(0), []
    for index, device in enumerate(DEVICES):
        for pod in ("p", "q"):
            labels = {"n": f"n-{index // 2}", "d": device, "pod": pod}
            series.append(Series("stored_level", labels, with_rare_events(chance, 50, [None, chance.choice([90, 10])])))
            series.append(Series("stored_other", labels, with_rare_events(chance, 0, [None, None, 24])))
            rise = chance.randrange(len(TIMES))
            series.append(Series("stored_count", labels, [7 + (step >= rise) for step in range(len(TIMES))]))
    with prometheus(series=series, rules=[{"rules": [HOT]}], end=END, span=6 * 3600, step=60) as running:
        yield running


def queries_for(server, query, few=100):
    """Checks the result, and returns the queries that were read in detail."""
    _, found, queries = replay_of(server, [HOT, {"alert": "A", "expr": query}], STRETCHES, few)
    expected = values_by_prometheus(server, query)
    assert expected
    assert found == pytest.approx(expected, nan_ok=True)
    return queries


@pytest.mark.parametrize(
    "query",
    [
        *(f"max by (n, d) (stored_level) {test}" for test in ("> 85", ">= 90", "== 90", "* 2 > 179", "/ 100 >= 0.9")),
        "15 > min by (d) (stored_level)",
        "max by (d) (max_over_time(stored_level[30m])) > 85",
        "max by (d) (stored_level offset 50m) > 85",
        "min_over_time(min by (d) (min_over_time(stored_level[20m]))[30m:1m] offset 10m) < 15",
        "avg by (d) (stored_level) > 60",
        "sum by (n) (stored_other) > 20",
        "max by (d) (stored_other) % 16 >= 8",
        "(max by (d) (stored_other > 0) or max by (d) (stored_level)) > 85",
        "max by (d) (stored_level > 85 or stored_other > 0)",
        "count by (n) (stored_level and on (n) stored_other > 0)",
        "max by (d) (stored_level) > 85 unless on (d) stored_other > 0",
        'max by (n, d) (label_replace(stored_level, "d", "x$1", "d", "(.*)")) > 85',
        'count_values by (n) ("d", stored_other > 0)',
        *(f"sum by (d) ({name}(stored_count[10m])) > 0" for name in ("increase", "rate", "deriv", "changes")),
    ],
)
def test_a_filter_is_read_for_only_the_devices_that_could_pass(server, query):
    assert all("{" in each for each in queries_for(server, query))


@pytest.mark.parametrize(
    "query",
    [
        "sum by (d) (stored_level) > 120",  # no one sample is above that
        "max by (d) (stored_level) + 40 > 120",
        "max by (d) (-stored_level) > -15",
        "max by (d) (100 / stored_level) > 9",
        "max by (d) (stored_level) % 20 < 15",
        "max by (d) (stored_level > bool 85)",
        "max by (d) (stored_level > 85 or stored_other)",
        "max by (d) (changes(stored_count[10m])) == 0",
        "max by (d) (count_over_time(stored_other[30m])) > 28",
        "max by (d) (stored_level offset -20m) > 85",
        f"max by (d) (max_over_time(stored_level[6h] @ {END})) > 85",
        "max by (d) (stored_level > 85) / scalar(sum(stored_level))",
        "max by (d) (stored_level > 85) / on () group_left () sum(stored_level)",
        "topk by (d) (scalar(count(stored_other)) / 8, stored_level > 85)",
        "max by (d) (stored_level) unless on (d) stored_level > 85",
        "absent(max by (d) (stored_level) > 85)",
        'max by (d) ({__name__=~"stored_level|stored_other"}) > 85',
    ],
)
def test_what_a_few_devices_cannot_answer_is_still_right(server, query):
    queries_for(server, query)


def test_a_filter_that_nothing_could_pass_is_not_read(server):
    _, found, queries = replay_of(server, [{"alert": "A", "expr": "max by (d) (stored_level) > 90"}], STRETCHES)
    assert (found, queries) == ({}, [])


def test_a_filter_that_most_devices_pass_is_read_whole_and_seldom_screened(server, monkeypatch):
    screenings, try_instant = [], History.try_instant
    monkeypatch.setattr(History, "try_instant", lambda *arguments: screenings.append(1) or try_instant(*arguments))
    query = "max by (d) (stored_level) > 40"
    assert queries_for(server, query, few=3) == [query] * 10
    assert len(screenings) == 3  # before stretches 0, 2 and 6


def test_a_query_is_read_whole_if_screening_fails_or_the_names_are_too_long(server, monkeypatch):
    query = "max by (d) (stored_level) > 85"
    monkeypatch.setattr(readings, "LONGEST_QUERY", len(query))
    assert set(queries_for(server, query)) == {query}
    monkeypatch.setattr(screening, "LOOKBACK_DELTA", 10**12)  # a range that the server refuses
    assert queries_for(server, query) == [query] * 10


@pytest.mark.parametrize("op", ["and on (n, d)", "unless on (n, d)", "and ignoring (by)", "and on (n)", "and on ()"])
@pytest.mark.parametrize("few", [1, 100])
def test_the_right_side_of_a_set_operation_is_read_when_the_left_has_a_series(server, op, few):
    right = "stored_count == 8" if op.startswith("and") else "stored_count == 7"
    queries = [each for each in queries_for(server, f"hot {op} {right}", few) if "stored_count" in each]
    assert queries
    if few == 100 and "(n" in op:
        assert all("{" in each for each in queries)


def test_the_right_side_is_not_read_while_the_left_is_empty(server):
    rules = [HOT, {"alert": "A", "expr": "hot > 95 and on (d) stored_count"}]
    assert not any("stored_count" in query for query in replay_of(server, rules, STRETCHES)[2])


def test_a_right_side_that_two_rules_share_is_read_for_both(server):
    shared = "hot and on (d) stored_count == 8"
    rules = [HOT, {"alert": "A", "expr": "hot > 95 and on (d) stored_count == 8"}, {"alert": "B", "expr": shared}]
    assert replay_of(server, rules, STRETCHES)[1] == values_by_prometheus(server, shared)
