"""Any PromQL over helper series gives what Prometheus gives, whether it is worked out here or by the server."""

import random

import pytest

from dashgen.backtest.plan import plan
from dashgen.backtest.ruler import Ruler
from dashgen.backtest.steps import DUPLICATE_SERIES
from tests.backtest.witness import replay_of, values_by_prometheus
from tests.support.prometheus import Series, prometheus

END = 1_728_000_000
TIMES = range(END - 3600, END + 1, 60)
# A rule with labels is never written out for the server, so what reads these two is evaluated by backtest.
HELPERS = [
    {"record": "a", "expr": "stored_a", "labels": {"by": "rule"}},
    {"record": "seen", "expr": "stored_b * 0 + time()", "labels": {"by": "rule"}},
    {"record": "plain", "expr": "max by (n) (stored_a)"},
]


def wandering(chance):
    values = [1]
    while len(values) < len(TIMES):
        values += [chance.choice([None, None, 0, 1, 2.5, 7, -3])] * chance.randrange(1, 7)
    return values[: len(TIMES)]


@pytest.fixture(scope="module")
def server():
    chance = random.Random(0)
    places = [{"n": node, "d": device} for node in ("n-1", "n-2") for device in "012"]
    series = [Series(name, labels, wandering(chance)) for name in ("stored_a", "stored_b") for labels in places]
    with prometheus(series=series, rules=[{"rules": HELPERS}], end=END, step=60) as running:
        yield running


def replayed(server, rules):
    ruler, results, _ = replay_of(server, rules, [TIMES[:25], TIMES[25:]])
    return ruler, results


# Ranges end between samples, where Prometheus 2 and 3 agree.
RANGE_FUNCTIONS = "changes resets delta increase rate idelta irate deriv"
SUMMARIES = ["sum", "avg", "min", "max", "count", "stddev", "stdvar"]
QUERIES = [
    *(f"{name}(a[330s])" for name in RANGE_FUNCTIONS.split()),
    *(f"{name}_over_time(a[270s] offset 2m)" for name in (*SUMMARIES, "last", "present", "absent")),
    *(f"{name} by (n) (a)" for name in (*SUMMARIES, "group")),
    *(f"{name}(a)" for name in ("abs", "ceil", "floor", "round", "sqrt", "exp", "ln", "log2", "sgn", "timestamp")),
    *(f"a {op} on (n, d) stored_b" for op in ("+", "/", "%", ">", "<= bool", "and", "or", "unless")),
    *("quantile(0.3, a)", "quantile_over_time(0.7, a[330s])", "predict_linear(a[330s], 60)", "clamp(a, 0, 2)"),
    *('count_values without (d) ("v", a)', "sum(topk by (n) (2, a))", "min(bottomk(1, a))", "2 < a", "-a", "a ^ 2"),
    *('a{d=~"0|2"} offset 3m', 'absent(a{n="n-1", d="1"})', 'vector(scalar(a{n="n-1"}))', "a > scalar(max(stored_b))"),
    "max by (n) (a) < on (n) group_right () stored_b",
    'a * on (n) group_left (one) label_replace(max by (n) (a), "one", "${1}x$name", "n", "(.)-(?P<name>1)")',
    'label_join(a, "both", "/", "n", "d") or on (n) stored_b',
    "a unless ignoring (by, d) stored_b > 2",
    "max_over_time((a > 0)[270s:1m])",
    *(f"{name}_over_time(a[630s:5m] offset 1m)" for name in ("min", "last", "count")),
    "last_over_time(seen[570s]) > time() - 240",
    "time() - max by (n) (last_over_time(seen[570s] offset 1m)) >= 180",
    f"seen > {END - 1800} <= {END - 600}",
    f"min by (n) (seen or stored_a * 0 + {END - 900})",
    "sum(seen) - min_over_time(sum(seen)[150s:1m]) / 2",
    "changes(plain[270s] offset 1m) > 1 or plain < 0",
    'group by (n) (stored_a{d="1"} or stored_b{d="1"})',
    'group by (n) (stored_a{d="1"} or stored_b{d="2"} offset 5m)',
    "a or no_such_metric",
    "a unless no_such_metric",
]


@pytest.mark.parametrize("query", QUERIES)
def test_a_query_has_the_values_that_prometheus_gives(server, query):
    expected = values_by_prometheus(server, query)
    ruler, found = replayed(server, [*HELPERS, {"alert": "A", "expr": query}])
    assert expected
    assert found == pytest.approx(expected, rel=1e-12, abs=1e-9, nan_ok=True)
    assert not any(step.doubts for step in ruler.alerts[0].upstream())


def test_a_comparison_of_a_helper_without_memory_is_left_to_the_server(server):
    ruler, _ = replayed(server, [*HELPERS, {"alert": "A", "expr": "last_over_time(plain[3m]) > 2"}])
    assert [asked.query for asked in ruler.asked] == ["last_over_time(max by (n) (stored_a)[3m:60s]) > 2"]


def test_a_helper_that_is_read_whole_is_compared_here(server):
    alerts = [{"alert": "A", "expr": "a * on (n) group_left () plain"}, {"alert": "B", "expr": "plain > 2"}]
    ruler, found = replayed(server, [*HELPERS, *alerts])
    assert sorted(asked.query for asked in ruler.asked) == ["max by (n) (stored_a)", "stored_a"]
    assert found == values_by_prometheus(server, "plain > 2")


def test_a_helper_that_no_alert_reads_adds_no_label_to_the_shared_presence(server):
    rules = [{"record": "for_a_dashboard", "expr": "group by (n, d) (stored_a or stored_b)"}]
    rules += [{"alert": f"By{label}", "expr": f"group by ({label}) (stored_a or stored_b)"} for label in ("", "n")]
    ruler, found = replayed(server, rules)
    assert [asked.query for asked in ruler.asked] == ['group by (n) ({__name__=~"stored_a|stored_b"})']
    assert found == values_by_prometheus(server, rules[-1]["expr"])


def test_a_rule_sees_its_own_last_result_and_alerts_can_be_read(server):
    rules = [
        {"record": "turns", "expr": "turns + 1 or vector(1)"},
        {"alert": "Late", "expr": "turns > 10", "for": "5m"},
        {"alert": "Echo", "expr": 'count(ALERTS{alertname="Late", alertstate="firing"})'},
    ]
    ruler, _ = replayed(server, rules)
    assert [[each.start for each in alert.firings] for alert in ruler.alerts] == [[TIMES[15]], [TIMES[15]]]


@pytest.mark.parametrize(
    ("query", "says"),
    [
        ("a * on (n) group_left () a", DUPLICATE_SERIES),
        ('label_replace(a, "d", "", "", "")', DUPLICATE_SERIES),
        ("rate(a[1m])", "widened"),
        ("max_over_time(a[10m:90s])", "not every 90s"),
    ],
)
def test_what_is_not_exact_is_marked(server, query, says):
    ruler, _ = replayed(server, [*HELPERS, {"alert": "A", "expr": query}])
    assert any(says in doubt for step in ruler.alerts[0].upstream() for doubt in step.doubts)


@pytest.mark.parametrize("query", ["histogram_quantile(0.5, a)", "a @ 100", "a offset -5m", "topk(scalar(a), a)"])
def test_what_cannot_be_evaluated_is_named_and_asks_for_nothing(query):
    ruler = Ruler(plan([*HELPERS, {"alert": "A", "expr": query}], ["stored_a"]), 60)
    assert len(ruler.unsupported) == 1
    assert ruler.asked == []


def test_a_regex_that_matches_no_stored_name_is_missing_data():
    rules = [{"alert": "A", "expr": f'{{__name__=~"{stem}_(a|b)"}} > 0'} for stem in ("stored", "other")]
    assert [isinstance(rule.expr, frozenset) for rule in plan(rules, ["stored_a"])] == [False, True]
