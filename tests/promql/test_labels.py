import random

import pytest

from dashgen.dsl.errors import DashgenError
from dashgen.promql.labels import EVERY, UNKNOWN, Labels, infer_labels, only
from dashgen.promql.parse import parse
from tests.promql.random_queries import LABELS, NAMES, random_query


def inferred(query, stored):
    tree = parse(query)
    return infer_labels(tree, stored)[tree.root]


def catalogued(selector):
    names = LABELS.get(selector.names[0], ())
    return Labels(EVERY, only(names), frozenset(names))


def test_inferred_labels_agree_with_prometheus(server):
    rng = random.Random(5)
    answered = exact = 0
    for _ in range(1500):
        query = random_query(rng, rng.randint(1, 4))
        labels, blind = inferred(query, catalogued), inferred(query, lambda selector: UNKNOWN)
        try:
            found = [set(series["metric"]) - {"__name__"} for series in server.query(query)]
        except DashgenError as error:
            assert "parse error" not in str(error), query  # only many-to-many matches and the like may fail
            continue
        for names in found:
            assert not labels.expected.lacks(names), query
            assert not labels.possible.lacks(names), query
            assert not blind.possible.lacks(names), query
            assert labels.usual <= names, query
        answered += bool(found)
        exact += bool(found) and set().union(*found) == {name for name in NAMES if name in labels.expected}
    assert answered > 800
    assert exact > 0.8 * answered  # "any label is possible" would agree too


@pytest.mark.parametrize(
    ("query", "kept", "dropped"),
    [
        ("sum by (a) (x)", "a", "b"),
        ("sum without (a) (x)", "b", "a"),
        ("topk by (a) (3, x)", "b", None),
        ("sum by (a, $more) (x)", "b", None),
        ("sum by ($more) (sum by (a) (x))", "a", "b"),
        ("x > on (a) y", "a", "b"),
        ("x and on (a) y", "b", None),
        ("sum by (a) (x) * on (a) group_left (b) y", "b", "c"),
        ('label_replace(sum(x), "$label", "1", "", "")', "b", None),
        ('absent(x{a="1", b=~"2"})', "a", "b"),
    ],
)
def test_labels_of_unknown_metrics(query, kept, dropped):
    possible = inferred(query, lambda selector: UNKNOWN).possible
    assert kept in possible
    assert dropped is None or dropped not in possible
