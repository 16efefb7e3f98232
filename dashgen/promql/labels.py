"""Which labels a query's result has."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from dashgen.expr.tree import (
    PICKING_AGGREGATES,
    RELABELLING,
    Aggregate,
    Binary,
    Call,
    Expr,
    Matcher,
    Selector,
    Subquery,
    Text,
)
from dashgen.promql.functions import ABSENCE, PORTABLE
from dashgen.promql.selector import accepts_empty
from dashgen.promql.tree import ANY_LABEL, Tree


@dataclass(frozen=True, slots=True)
class LabelSet:
    """These names, or with `inverted` all names but these."""

    names: frozenset[str] = frozenset()
    inverted: bool = False

    def __contains__(self, name: str) -> bool:
        return (name in self.names) != self.inverted

    def lacks(self, names: Collection[str]) -> list[str]:
        if self.names.isdisjoint(names) if self.inverted else self.names.issuperset(names):
            return []
        return [name for name in names if name not in self]

    def __invert__(self) -> "LabelSet":
        return LabelSet(self.names, not self.inverted)

    def __and__(self, other: "LabelSet") -> "LabelSet":
        if self.inverted and other.inverted:
            return LabelSet(self.names | other.names, True)
        if self.inverted:
            return LabelSet(other.names - self.names)
        return LabelSet(self.names - other.names if other.inverted else self.names & other.names)

    def __or__(self, other: "LabelSet") -> "LabelSet":
        return ~(~self & ~other) if self.inverted or other.inverted else LabelSet(self.names | other.names)


EVERY = LabelSet(inverted=True)


def only(names: Iterable[str]) -> LabelSet:
    return LabelSet(frozenset(names))


class Labels(NamedTuple):
    possible: LabelSet  # no series has any other label, whatever the site's relabelling adds
    expected: LabelSet  # as `possible`, assuming that the catalogs and settings name all stored labels
    usual: frozenset[str] = frozenset()  # the query or the catalogs put these on the series

    def kept(self, labels: LabelSet) -> "Labels":
        usual = self.usual - labels.names if labels.inverted else self.usual & labels.names
        return Labels(self.possible & labels, self.expected & labels, usual)

    def plus(self, other: "Labels") -> "Labels":
        return Labels(self.possible | other.possible, self.expected | other.expected, self.usual | other.usual)

    def either(self, other: "Labels") -> "Labels":
        return self if self is other else _either(self, other)


UNKNOWN = Labels(EVERY, EVERY)
NO_LABELS = Labels(LabelSet(), LabelSet())


def added(names: Iterable[str], usual: bool) -> Labels:
    labels = only(names)
    return Labels(labels, labels, labels.names if usual else frozenset())


def infer_labels(
    tree: Tree, stored: Callable[[Selector], Labels], known: dict[Expr, Labels] | None = None
) -> dict[Expr, Labels]:
    """The labels of every node, given those of the stored series. They are added to those that are `known`."""
    labels = {} if known is None else known
    for node in filterfalse(labels.__contains__, tree.nodes):
        if isinstance(node, Selector):
            labels[node] = stored(node)
        elif node.type in ("scalar", "string"):
            labels[node] = NO_LABELS
        elif isinstance(node, Aggregate):
            labels[node] = _aggregate(node, labels[node.operand])
        elif isinstance(node, Binary):
            labels[node] = _binary(node, labels[node.left], labels[node.right])
        elif isinstance(node, Call):
            labels[node] = _call(node, labels, tree)
        elif isinstance(node, Subquery):
            labels[node] = labels[node.operand]
    return labels


@lru_cache(maxsize=4096)
def after_matchers(stored: Labels, matchers: tuple[Matcher, ...]) -> Labels:
    """The labels of those stored series that pass the matchers."""
    required = {matcher.label for matcher in matchers if accepts_empty(matcher) is False} - {"__name__"}
    refused = {matcher.label for matcher in matchers if matcher[1:] == ("=", "")}
    expected = stored.expected | only(required) if required else stored.expected
    return Labels(EVERY, expected, (stored.usual | required) - refused)


@lru_cache(maxsize=4096)
def _either(one: Labels, other: Labels) -> Labels:
    return Labels(one.possible | other.possible, one.expected | other.expected, one.usual & other.usual)


@lru_cache(maxsize=4096)
def _listed(labels: Labels, names: tuple[str, ...], keep: bool) -> Labels:
    if ANY_LABEL in names:
        return (labels if keep else labels.kept(~only(names)))._replace(usual=frozenset())
    return labels.kept(only(names) if keep else ~only(names))


@lru_cache(maxsize=4096)
def _written(labels: Labels, name: str, usual: bool) -> Labels:
    if "$" in name or "[[" in name:
        return UNKNOWN
    return labels.kept(~only([name])).plus(added([name], usual))


def _aggregate(node: Aggregate, operand: Labels) -> Labels:
    if node.op in PICKING_AGGREGATES:
        return operand
    grouped = _listed(operand, node.labels, not node.without)
    if isinstance(node.parameter, Text):  # count_values
        return _written(grouped, node.parameter.value, not (node.without and node.parameter.value in node.labels))
    return grouped


def _binary(node: Binary, left: Labels, right: Labels) -> Labels:
    if not node.joins:
        return left if node.left.type == "vector" else right
    if node.op == "or":
        return left.either(right)
    if node.op in ("and", "unless"):
        return left
    matching = node.matching
    if not matching.group:
        return _listed(left, matching.labels, matching.on)
    many, one = (left, right) if matching.group == "left" else (right, left)
    return _listed(many, matching.include, False).plus(_listed(one, matching.include, True))


def _call(node: Call, labels: dict[Expr, Labels], tree: Tree) -> Labels:
    if node.name not in PORTABLE:
        return UNKNOWN
    if node.name in RELABELLING:
        before = labels[node.args[0]]
        target, *rest = [arg.value for arg in node.args if isinstance(arg, Text)]
        return _written(before, target, node.name == "label_replace" and _always_sets(before, target, *rest))
    operand = next((arg for arg in node.args if arg.type in ("vector", "matrix")), None)
    if operand is None:
        return NO_LABELS
    if node.name in ABSENCE:
        if not isinstance(operand, Selector):
            return NO_LABELS
        if any(not variable.lstrip("${").startswith("__") for variable in tree.variables):
            return UNKNOWN  # the variable may be more matchers
        return added((m.label for m in operand.matchers if m.op == "=" and m.label != "__name__"), usual=False)
    if node.name == "histogram_quantile":
        return _listed(labels[operand], ("le",), False)
    return labels[operand]


def _always_sets(operand: Labels, target: str, replacement: str, source: str, regex: str) -> bool:
    constant = bool(replacement) and "$" not in replacement
    copies = replacement == "$1" and regex in ("(.+)", "(.*)")
    if constant:
        return target in operand.usual or regex in (".*", "(.*)") or source == regex == ""
    return copies and (source in operand.usual or (target in operand.usual and regex == "(.+)"))
