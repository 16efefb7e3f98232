"""Which rules can have a result on this server."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from dashgen.dsl.document import Json
from dashgen.dsl.duration import seconds
from dashgen.dsl.regex import full_match
from dashgen.expr.tree import Aggregate, Binary, Call, Expr, Selector, Subquery, children, metric_names, walk
from dashgen.promql.functions import ABSENCE
from dashgen.promql.parse import parse_any_version

ALERTS = "ALERTS"

Missing = frozenset[str]  # in place of a query that has no result: the stored metrics that it lacks


@dataclass(frozen=True, eq=False)
class PlannedRule:
    name: str
    is_alert: bool
    expr: Expr | Missing
    labels: dict[str, str]
    wait: float
    local_only: bool = False  # its definition is never put into a query for the server

    @property
    def writes(self) -> str:
        return ALERTS if self.is_alert else self.name


def plan(rules: Sequence[Json], stored: Collection[str]) -> list[PlannedRule]:
    """The rules without the branches that read metrics which the server lacks, such as other versions' names."""
    trees = [parse_any_version(rule["expr"]).root for rule in rules]
    # A series that reads its own past is taken to be missing until something else is found to feed it.
    missing: dict[str, Missing] = {rule["record"]: frozenset() for rule in rules if "record" in rule}
    present = {*stored, ALERTS} - missing.keys()
    selectors = {node for tree in trees for node in walk(tree) if isinstance(node, Selector) and not node.names}
    for pattern in {matcher for selector in selectors for matcher in _name_patterns(selector)}:
        if any(full_match(pattern, name) for name in stored):
            present.add(pattern)
    while True:
        before = dict(missing)
        exprs = []
        for rule, tree in zip(rules, trees, strict=True):
            exprs.append(expr := _pruned(tree, present, missing))
            if (name := rule.get("record")) in missing:
                if isinstance(expr, frozenset):
                    missing[name] |= expr
                else:
                    present.add(name)
                    del missing[name]
        if missing == before:
            break
    return [
        PlannedRule(
            rule.get("record") or rule["alert"],
            "alert" in rule,
            expr,
            rule.get("labels", {}),
            seconds(rule.get("for", "")),
        )
        for rule, expr in zip(rules, exprs, strict=True)
    ]


def needed_by_alerts(rules: Sequence[PlannedRule]) -> list[PlannedRule]:
    """Without the helper series that no alert depends on, such as those for dashboards."""
    kept: list[PlannedRule] = []
    read: set[str] = set()
    while (more := [rule for rule in rules if rule.is_alert or rule.name in read]) != kept:
        kept = more
        read = {name for rule in kept if not isinstance(rule.expr, frozenset) for name in metric_names(rule.expr)}
    return kept


def _name_patterns(selector: Selector) -> tuple[str, ...]:
    return tuple(value for label, op, value in selector.matchers if (label, op) == ("__name__", "=~"))


def _pruned(root: Expr, present: Collection[str], missing: dict[str, Missing]) -> Expr | Missing:
    done: dict[Expr, Expr | Missing] = {}
    for node in walk(root):
        parts = [done[child] for child in children(node)]
        kept = tuple(part for part in parts if not isinstance(part, frozenset))
        lacks = [part for part in parts if isinstance(part, frozenset)]
        names = node.names or _name_patterns(node) if isinstance(node, Selector) else ()
        if names and not any(name in present for name in names):
            done[node] = frozenset().union(*(missing.get(name, {name}) for name in names))
        elif not lacks:
            done[node] = node if kept == children(node) else _with(node, kept)
        elif isinstance(node, Call) and node.name in (*ABSENCE, "scalar"):
            done[node] = node
        elif isinstance(node, Binary) and kept and (node.op == "or" or (node.op == "unless" and kept[0] is parts[0])):
            done[node] = kept[0]
        else:
            either = isinstance(node, Binary) and node.op == "or"
            done[node] = frozenset().union(*lacks) if either else next(filter(None, lacks), lacks[0])
    return done[root]


def _with(node: Expr, parts: tuple[Expr, ...]) -> Expr:
    if isinstance(node, Binary):
        return replace(node, left=parts[0], right=parts[1])
    if isinstance(node, Aggregate | Subquery):
        return replace(node, operand=parts[0])
    return replace(node, args=parts) if isinstance(node, Call) else node
