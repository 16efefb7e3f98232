"""Which rules can have a result on this server, and which of their parts the server can work out itself."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from dashgen.dsl.document import Json
from dashgen.dsl.duration import seconds
from dashgen.dsl.regex import full_match
from dashgen.expr.tree import Aggregate, Binary, Call, Expr, Selector, Subquery, children, metric_names, rewritten, walk
from dashgen.promql.flow import readings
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
    stays_here: bool = False  # never written out for the server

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


def for_alerts(rules: Sequence[PlannedRule]) -> list[PlannedRule]:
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


class ServerShare:
    """The server gets every part of a query that reads only stored series.

    It also gets a comparison of helper series that have no memory, with their definitions written out. Few series
    pass a comparison, whereas the helper series itself may have a new value for every device at every step.
    """

    def __init__(self, rules: Sequence[PlannedRule], step: int) -> None:
        self._step = step
        self._written = {ALERTS, *(rule.writes for rule in rules)}
        self._reads: dict[Expr, frozenset[str]] = {}
        self._definitions: dict[str, Expr] = {}
        for rule in rules:
            alone = sum(other.writes == rule.writes for other in rules) == 1
            if rule.is_alert or rule.labels or rule.stays_here or not alone or isinstance(rule.expr, frozenset):
                continue
            if rule.expr.type == "vector" and (definition := self._written_out(rule.expr)):
                named = any(readings(definition))  # recording gives series of several names a single one
                self._definitions[rule.name] = Aggregate("max", definition, without=True) if named else definition

    def reads(self, expr: Expr) -> frozenset[str]:
        """The names in `expr` that rules write."""
        if expr not in self._reads:
            parameter = [expr.parameter] if isinstance(expr, Aggregate) and expr.parameter else []
            own = self._written.intersection(expr.names if isinstance(expr, Selector) else ())
            self._reads[expr] = frozenset(own).union(*map(self.reads, (*children(expr), *parameter)))
        return self._reads[expr]

    def query_for(self, expr: Expr) -> Expr | None:
        """What to ask the server, or None if the top of `expr` has to be worked out here."""
        return self._written_out(expr) if self._filtered(expr) else None

    def _filtered(self, expr: Expr) -> bool:
        if not self.reads(expr) or (isinstance(expr, Binary) and expr.filters):
            return True
        return not isinstance(expr, Selector) and all(map(self._filtered, children(expr)))

    def _written_out(self, expr: Expr) -> Expr | None:
        def substitute(node: Expr) -> Expr:
            if not isinstance(node, Selector) or len(node.names) != 1 or node.matchers or node.at:
                return node
            if not (definition := self._definitions.get(node.names[0])):
                return node
            if node.window:  # a subquery's samples fall on multiples of its step, as the replay's evaluations do
                return Subquery(definition, node.window, f"{self._step}s", node.offset)
            return node if node.offset else definition

        whole = rewritten(expr, substitute) if self.reads(expr) else expr
        return None if self.reads(whole) else whole
