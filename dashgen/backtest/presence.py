"""Several rules ask which series the same metrics have, each by other labels. The server is asked once for all."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from dashgen.backtest.plan import ALERTS, PlannedRule
from dashgen.expr.tree import Aggregate, Binary, Expr, Selector, rewritten, union, walk


def with_shared_presence(rules: Sequence[PlannedRule]) -> list[PlannedRule]:
    """Each `group by (...) (a or b)` that has such relatives reads a new helper series, which has all their labels."""
    written = {ALERTS, *(rule.writes for rule in rules)}
    asked: dict[tuple[Selector, ...], set[Aggregate]] = defaultdict(set)
    for rule in rules:
        for node in () if isinstance(rule.expr, frozenset) else walk(rule.expr):
            if isinstance(node, Aggregate) and node.op == "group" and not node.without:
                selectors = _alternatives(node.operand)
                if selectors and all(each.names and written.isdisjoint(each.names) for each in selectors):
                    asked[selectors].add(node)
    helpers: list[PlannedRule] = []
    readers: dict[Expr, Expr] = {}
    for selectors, groups in asked.items():
        if len(groups) > 1:
            name = f"presence {len(helpers)}"  # no metric has a space in its name
            labels = tuple(sorted({label for group in groups for label in group.labels}))
            # Grouping before `or` gives the same series, and leaves the server far fewer to match.
            expr = union(*(Aggregate("group", selector, labels) for selector in selectors))
            helpers.append(PlannedRule(name, False, expr, {}, 0, stays_here=True))
            readers |= {group: replace(group, operand=Selector((name,))) for group in groups}

    def shared(rule: PlannedRule) -> PlannedRule:
        if isinstance(rule.expr, frozenset):
            return rule
        return replace(rule, expr=rewritten(rule.expr, lambda node: readers.get(node, node)))

    return [*helpers, *map(shared, rules)]


def _alternatives(expr: Expr) -> tuple[Selector, ...]:
    """The selectors of a plain `a or b or c`; else nothing."""
    if isinstance(expr, Binary) and expr.op == "or" and not (expr.matching.on or expr.matching.labels):
        left, right = _alternatives(expr.left), _alternatives(expr.right)
        return left + right if left and right else ()
    return (expr,) if isinstance(expr, Selector) else ()
