"""However a query is laid out, it reads back as the same tree."""

import random

import pytest

from dashgen.expr.printer import one_line, printed
from dashgen.expr.tree import Aggregate, Binary, Named, Number, Raw, Selector, rewritten
from dashgen.promql.parse import parse, tree_of
from tests.promql.random_queries import random_query
from tests.support.site import default_build


def reread(expr):
    return one_line(parse(printed(expr)).root)


def test_random_queries_read_back_with_any_step_named():
    rng = random.Random(3)

    def maybe_named(node):
        return Named(node, 'a "name\nup # (') if node.type == "vector" and rng.random() < 0.2 else node

    for _ in range(400):
        tree = parse(random_query(rng, rng.randint(1, 5))).root
        assert reread(rewritten(tree, maybe_named)) == one_line(tree)


@pytest.mark.parametrize(
    "text",
    [
        "a - (b - c) - d",
        "(a or b) and c",
        "a or (b unless c)",
        "(a ^ b) ^ c",
        "(-2) ^ a",
        "a > bool ignoring (x) group_right (y) b",
        "sum without () (a)",
        'quantile by (x) (0.5, {__name__=~"a|b", x!="é\\"\\\\"})',
        "max_over_time((a + 1)[1h30m:] offset -5m @ end())",
        "rate(a[5m] offset 1w @ 1700000000)",
        "a < 9.223372036854776e+18 != Inf",
    ],
)
def test_what_fits_on_a_line_is_printed_as_written(text):
    assert printed(parse(text).root) == text


def test_raw_text_keeps_its_comment_and_its_strings():
    raw = Raw("a{x=`one\n  two`} # why")
    expr = Aggregate("sum", Binary("+", Binary("*", raw, Number(2)), Selector(("b",))))
    assert reread(expr) == 'sum(a{x="one\\n  two"} * 2 + b)'
    assert "# why" in printed(expr)


def test_every_built_rule_is_printed_as_its_tree_and_within_120_columns():
    for document in default_build().rules:
        for place, rule in document.rules():
            assert one_line(parse(rule["expr"]).root) == one_line(tree_of(document.declared[place], ""))
            wide = [line for line in rule["expr"].splitlines() if len(line) > 112]
            assert all(line.count('"') == 2 and "(" not in line.partition('"')[0] for line in wide), wide  # a regex
