"""Which parts of the rules the server can work out itself."""

from collections.abc import Sequence

from dashgen.backtest.plan import ALERTS, PlannedRule
from dashgen.expr.tree import Aggregate, Binary, Expr, Selector, Subquery, children, rewritten
from dashgen.promql.flow import readings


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
            if rule.is_alert or rule.labels or rule.local_only or not alone or isinstance(rule.expr, frozenset):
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
