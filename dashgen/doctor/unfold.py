"""Queries with each recorded series replaced by the query of its rule, so that only exporters' series are left."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from dashgen.build.load import Project
from dashgen.doctor.fallbacks import FallbackMarker
from dashgen.dsl.document import Documents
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
)
from dashgen.promql.errors import PromqlError
from dashgen.promql.strings import VARIABLE_PATTERN

NOTHING = Raw("")  # a part that can never have a series


class _Definition(NamedTuple):
    expr: Expr
    labels: Mapping[str, str]  # those that the rule sets


class RecordedSeries:
    """The recording rules of a build."""

    def __init__(self, documents: Documents, project: Project) -> None:
        self.tree = FallbackMarker(project.catalogs, project.site).tree
        self._definitions: dict[str, list[_Definition]] = defaultdict(list)
        self._unfolded: dict[tuple[Expr, frozenset[str]], Expr] = {}
        for document in documents.rules:
            for place, rule in document.rules():
                if "record" in rule:
                    declared = document.declared.get(place)
                    try:
                        whole = declared.subset_of if declared else ""  # its readers need nothing more than that one
                        expr = Selector((whole,)) if whole else self.tree(declared, rule["expr"])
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
