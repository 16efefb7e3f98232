"""Listing a metric's series is the costliest thing that rules ask, so it is asked once, and in a cheap form."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from dashgen.backtest.plan import ALERTS, PlannedRule
from dashgen.expr.text import literal_regex
from dashgen.expr.tree import Aggregate, Binary, Expr, Matcher, Selector, rewritten, union, walk


def with_cheap_presence(rules: Sequence[PlannedRule]) -> list[PlannedRule]:
    """Where several `group by (...) (a or b)` read the same metrics, they share one series with all their labels."""
    written = {ALERTS, *(rule.writes for rule in rules)}
    asked: dict[tuple[Selector, ...], set[Aggregate]] = defaultdict(set)
    for rule in rules:
        for node in () if isinstance(rule.expr, frozenset) else walk(rule.expr):
            if (
                isinstance(node, Aggregate)
                and node.op == "group"
                and not node.without
                and "__name__" not in node.labels
            ):
                selectors = _alternatives(node.operand)
                if selectors and all(each.names and written.isdisjoint(each.names) for each in selectors):
                    asked[selectors].add(node)
    helpers: list[PlannedRule] = []
    readers: dict[Expr, Expr] = {}
    for selectors, groups in asked.items():
        source = _any_of(selectors)
        if len(groups) > 1:
            name = f"presence {len(helpers)}"  # no metric has a space in its name
            labels = tuple(sorted({label for group in groups for label in group.labels}))
            helpers.append(PlannedRule(name, False, Aggregate("group", source, labels), {}, 0, local_only=True))
            source = Selector((name,))
        readers |= {group: replace(group, operand=source) for group in groups}

    def rerouted(rule: PlannedRule) -> PlannedRule:
        if isinstance(rule.expr, frozenset):
            return rule
        return replace(rule, expr=rewritten(rule.expr, lambda node: readers.get(node, node)))

    return [*helpers, *map(rerouted, rules)]


def _any_of(selectors: tuple[Selector, ...]) -> Expr:
    """One selector for all the names where it can be, since `or` matches every series' labels at every step."""
    first = selectors[0]
    shape = (first.matchers, first.offset, first.at)
    if len(selectors) == 1 or any((each.matchers, each.offset, each.at) != shape for each in selectors):
        return union(*selectors)
    names = tuple(dict.fromkeys(name for each in selectors for name in each.names))
    others = (matcher for matcher in first.matchers if matcher.label != "__name__")
    return replace(first, names=names, matchers=(Matcher("__name__", "=~", literal_regex(*names)), *others))


def _alternatives(expr: Expr) -> tuple[Selector, ...]:
    """The selectors of a plain `a or b or c`; else nothing."""
    if isinstance(expr, Binary) and expr.op == "or" and not (expr.matching.on or expr.matching.labels):
        left, right = _alternatives(expr.left), _alternatives(expr.right)
        return left + right if left and right else ()
    return (expr,) if isinstance(expr, Selector) else ()
