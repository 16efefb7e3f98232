"""Queries with each recorded series replaced by the query of its rule, so that only exporters' series are left."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from dashgen.dsl.document import Declared, Documents
from dashgen.dsl.operators import passing
from dashgen.dsl.regex import accepts
from dashgen.expr.tree import (
    Binary,
    Call,
    Expr,
    LabelFilter,
    Number,
    Raw,
    Selector,
    Subquery,
    children,
    rewritten,
    union,
    walk,
)
from dashgen.promql.errors import PromqlError
from dashgen.promql.parse import tree_of
from dashgen.promql.strings import VARIABLE_PATTERN

OR_ELSE = "or_else"  # a call of doctor's own: its second argument only stands in for its first
NOTHING = Raw("")  # a part that can never have a series


class _Definition(NamedTuple):
    expr: Expr
    labels: Mapping[str, str]  # those that the rule sets


def query_tree(declared: Declared | None, text: str) -> Expr:
    """Raises PromqlError. Fallbacks are marked before raw() is parsed, because a user's `or` may be no fallback."""
    if declared and declared.expr:
        valid = {e.name: e.valid or metric.valid for metric in declared.metrics for e in metric.exposed}
        expr = rewritten(declared.expr, lambda node: _marked_fallback(_without_sentinel_filter(node, valid)))
        declared = replace(declared, expr=expr)
    return tree_of(declared, text)


def _without_sentinel_filter(node: Expr, valid: Mapping[str, str]) -> Expr:
    """Every real reading passes it, so unlike a threshold it does not make the next `or` branch necessary."""
    match node:
        case Binary(op, Selector((name,)) as read, Number() as limit):
            tests = (each for each in walk(passing(read, valid.get(name, ""))) if isinstance(each, Binary))
            if any(test.op == op and test.right == Number(limit.value) for test in tests):
                return read
    return node


def _marked_fallback(node: Expr) -> Expr:
    """The DSL joins ungrouped series with `or` only for a metric's spellings and for its `or_else`."""
    match node:
        case Binary("or", left, right) if _is_ungrouped(left) and _is_ungrouped(right):
            return Call(OR_ELSE, (left, right))
    return node


def _is_ungrouped(node: Expr) -> bool:
    match node:
        case Binary(_, operand, Number()) | Subquery(operand) | Call(_, (operand,)):
            return _is_ungrouped(operand)
        case Call(name):
            return name == OR_ELSE
    return isinstance(node, Selector)


class RecordedSeries:
    """The recording rules of a build."""

    def __init__(self, documents: Documents) -> None:
        self._definitions: dict[str, list[_Definition]] = defaultdict(list)
        self._unfolded: dict[tuple[Expr, frozenset[str]], Expr] = {}
        for document in documents.rules:
            for place, rule in document.rules():
                if "record" in rule:
                    try:
                        expr = query_tree(document.declared.get(place), rule["expr"])
                    except PromqlError:
                        continue  # the build reports it, at its line
                    self._definitions[rule["record"]].append(_Definition(expr, rule.get("labels", {})))

    @property
    def names(self) -> Collection[str]:
        return self._definitions.keys()

    def unfold(self, expr: Expr, empty: frozenset[str] = frozenset()) -> Expr:
        """The series in `empty` count as never recorded.

        So does a series within its own rule: its past holds only what the rest of the rule once put there.
        """
        if (key := (expr, empty)) not in self._unfolded:
            self._unfolded[key] = rewritten(
                expr, lambda node: self._defined(node, empty) if isinstance(node, Selector) else _pruned(node)
            )
        return self._unfolded[key]

    def _defined(self, selector: Selector, empty: frozenset[str]) -> Expr:
        if len(selector.names) != 1 or (name := selector.names[0]) not in self._definitions:
            return selector
        fixed = [matcher for matcher in selector.matchers if not VARIABLE_PATTERN.search(matcher.value)]
        branches = []
        for expr, labels in () if name in empty else self._definitions[name]:
            if all(accepts(matcher, labels[matcher.label]) for matcher in fixed if matcher.label in labels):
                branch = self.unfold(expr, empty | {name})
                for matcher in fixed:
                    branch = branch if matcher.label in labels else _pruned(LabelFilter(branch, matcher))
                branches += [] if branch is NOTHING else [branch]
        if not branches:
            return NOTHING
        return (
            Subquery(union(*branches), selector.window, offset=selector.offset) if selector.offset else union(*branches)
        )


def _pruned(node: Expr) -> Expr:
    if NOTHING not in children(node):
        return node
    match node:
        case Binary("or", left, right):
            return right if left is NOTHING else left
        case Binary("unless", left):
            return left
        case Call("absent" | "absent_over_time"):
            return Call("vector", (Number(1),))
    return NOTHING
