"""A query for only some devices, which gives for them exactly what the whole query would."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from dashgen.backtest.values import SeriesKey
from dashgen.expr.text import literal_regex, simplest_matcher
from dashgen.expr.tree import RELABELLING, Aggregate, Binary, Call, Expr, Selector, Text, rewritten, walk
from dashgen.promql.functions import ABSENCE, PORTABLE

# Each result has the labels of the one series that it was made from.
PER_SERIES_FUNCTIONS = PORTABLE - {*ABSENCE, "scalar", "vector", "histogram_quantile", *RELABELLING}


def separating_labels(expr: Expr) -> tuple[str, ...]:
    """Labels that every step keeps and matches on, so that series which differ in one never affect each other."""
    nodes = list(walk(expr))
    named = {"instance", *(label for node in nodes for label in _listed(node))} - {"__name__"}
    return tuple(sorted(label for label in named if all(_keeps_apart(node, label) for node in nodes)))


def narrowed(expr: Expr, labels: Sequence[str], series: Collection[SeriesKey]) -> Expr:
    """`labels` are the query's separating labels. Its result has at least what agrees in them with one of `series`."""
    values = {label: sorted({dict(key).get(label, "") for key in series}) for label in labels}
    more = tuple(simplest_matcher(label, "=~", literal_regex(*each)) for label, each in values.items())
    return rewritten(
        expr, lambda node: replace(node, matchers=node.matchers + more) if isinstance(node, Selector) else node
    )


def _listed(node: Expr) -> Iterator[str]:
    yield from node.labels if isinstance(node, Aggregate) else node.matching.labels if isinstance(node, Binary) else ()


def _keeps_apart(node: Expr, label: str) -> bool:
    match node:
        case Aggregate(parameter=Text(value=written)) if written == label:
            return False
        case Aggregate():
            fixed = not node.parameter or not any(isinstance(each, Selector) for each in walk(node.parameter))
            return fixed and (label in node.labels) != node.without
        case Binary() if node.joins:
            return (label in node.matching.labels) == node.matching.on
        case Call(name="label_replace" | "label_join", args=(_, Text(value=written), *_)):
            return written != label
        case Call():
            return node.name in PER_SERIES_FUNCTIONS
    return True
