"""Simplifying changes no answer on a real Prometheus, and removes what it should."""

import random
from itertools import product

import pytest

from dashgen.demo.sim.showcase import showcase
from dashgen.dsl import query as dsl_query
from dashgen.dsl.errors import DashgenError
from dashgen.expr.printer import one_line, printed
from dashgen.expr.simplify import simplified
from dashgen.expr.tree import Aggregate, Binary, Number, walk
from dashgen.promql.parse import parse
from tests.promql.random_queries import SERIES, random_query
from tests.support.answers import differences, panel_answers
from tests.support.prometheus import prometheus
from tests.support.site import build, default_build, rule_groups

LABELS = ("a", "b", "c", "d")


def sparse_series():
    """Some combinations are missing and some labels unset, so that set operators and merging have work to do."""
    rng = random.Random(0)
    for name in ("p", "q", "r"):
        for values in product(("x", "y", ""), repeat=3):
            if rng.random() < 0.45:
                yield name, dict(zip("abc", values, strict=True)), rng.choice((0, 1, 2, 5, 8, float("nan")))


def lowered_query(rng, depth):
    """The shapes that the DSL lowers to, which are those that the pass rewrites."""

    def labels():
        return ", ".join(rng.sample(LABELS, rng.randint(1, 4)))

    def inner():
        return lowered_query(rng, depth - 1)

    def matching():
        return rng.choice(["", f"on ({labels()})", f"on ({labels()})"])

    def aggregate():
        return f"{rng.choice(['max', 'max', 'min', 'sum', 'count', 'group', 'avg'])} by ({labels()}) ({inner()})"

    def join():
        key, op = rng.choice(["a", "a, b"]), rng.choice("*+>")
        copied = rng.choice(["", "d"])
        one = f'label_replace(max by ({key}) ({inner()}), "d", "k$1", "a", "(.*)")'
        return f"({inner()} {op} on ({key}) group_left ({copied}) {one})"

    def relabel():
        rule = rng.choice(['"k", "", ""', '"$1", "a", "(.+)"', '"$1", "c", "(.*)"'])
        return f'label_replace({inner()}, "{rng.choice(LABELS)}", {rule})'

    if not depth:
        return rng.choice("pqr") if rng.random() < 0.3 else f"max by ({labels()}) ({rng.choice('pqr')})"
    forms = [
        *[aggregate] * 3,
        *[lambda: f"({inner()} {rng.choice(['and', 'or', 'unless'])} {matching()} {inner()})"] * 3,
        lambda: rng.choice(["({} / 100)", "({} * 0)", "({} * -2)", "(1 - {})", "({} > 1)", "abs({})"]).format(inner()),
        lambda: f"{rng.choice(['count', 'max', 'sum', 'present'])}_over_time({inner()}[2m:1m])",
        lambda: f"({inner()} {rng.choice('*/<')} {inner()})",
        lambda: f'label_join({inner()}, "{rng.choice(LABELS)}", "-", "a", "b")',
        join,
        relabel,
    ]
    return rng.choice(forms)()


@pytest.fixture(scope="module")
def server():
    with prometheus(series=[*SERIES, *sparse_series()], span=300, step=60) as running:
        yield running


@pytest.mark.parametrize("make", [lowered_query, random_query])
def test_random_queries_keep_their_answers(server, make):
    rng, compared = random.Random(1), 0
    for _ in range(700):
        text = make(rng, rng.randint(2, 4))
        tree = parse(text).root
        if "topk" in text or one_line(simple := simplified(tree)) == one_line(tree):
            continue
        try:
            before = server.query(text)
        except DashgenError:
            continue  # such as two series with the same labels
        compared += bool(before)
        assert not differences({0: (text, before)}, {0: (text, server.query(printed(simple)))}), (text, printed(simple))
    assert compared > (200 if make is lowered_query else 10)


def test_the_built_in_queries_keep_their_answers(monkeypatch):
    def answers(documents):
        rules = (rule for group in rule_groups(documents) for rule in group["rules"])
        by_rule = {index: (rule["expr"], server.query(rule["expr"])) for index, rule in enumerate(rules)}
        return panel_answers(server, documents) | by_rule

    simple = default_build()
    monkeypatch.setattr(dsl_query, "simplified", lambda expr: expr)
    with prometheus(showcase(span=1800), rules=rule_groups(simple)) as server:
        before, after = answers(build()), answers(simple)
    assert differences(before, after) == {}
    assert sum(before[key][0] != after[key][0] and bool(after[key][1]) for key in before) > 50


@pytest.mark.parametrize(
    ("query", "simple"),
    [
        ("p unless on (a) max by (a) (q) / 1000000", "p unless on (a) q"),
        ("count(p or q * 100)", "count(p or q)"),
        ("(p or q / 100) * 0", "(p or q) * 0"),
        ("p and on (a) q * on (b) group_left () r", "p and on (a) (q and on (b) r)"),
        ("max by (a) (max by (a, b) (p))", "max by (a) (p)"),
        ("max by (a, c) (max by (a, b) (p))", "max by (a) (p)"),
        ("max by (a) (sum by (a) (p) > 1)", "sum by (a) (p) > 1"),
        ('sum by (a) (label_replace(max by (a, b) (p), "d", "$1", "b", "(.*)"))', "sum by (a) (max by (a, b) (p))"),
        ("max by (a) (max by (a, b) (p) and on (a) q)", "max by (a) (p) and on (a) q"),
    ],
)
def test_what_is_removed(query, simple):
    assert one_line(simplified(parse(query).root)) == simple


def test_no_built_query_is_left_with_needless_work():
    documents = default_build()
    declared = [each for document in (*documents.rules, *documents.dashboards) for each in document.declared.values()]
    for node in {node for each in declared if each.expr for node in walk(each.expr)}:
        match node:
            case Aggregate("max", Aggregate("max")) | Binary("and" | "unless", _, Binary("*" | "/", _, Number())):
                pytest.fail(one_line(node))
