"""Which aggregates' sizes matter to a query's result."""

from collections.abc import Iterator

from dashgen.expr.tree import Aggregate, Binary, Call, Expr, Number, children
from dashgen.promql.functions import ABSENCE


def totals(root: Expr, ratios: bool = True) -> Iterator[Aggregate]:
    """Leaves out those only counted, matched against or compared with 0; without `ratios`, quotients too."""
    pending, seen = [root], {root}
    while pending:
        node = pending.pop()
        if isinstance(node, Aggregate):
            yield node
        new = [child for child in _measured(node, ratios) if child not in seen]
        seen.update(new)
        pending += new


def _measured(node: Expr, ratios: bool) -> tuple[Expr, ...]:
    if isinstance(node, Aggregate) and node.op in ("count", "group"):
        return ()
    if isinstance(node, Call) and node.name in ABSENCE:
        return ()
    if isinstance(node, Binary):
        if node.op in ("and", "unless"):
            return (node.left,)
        if node.filters or node.returns_bool:
            return (
                () if any(isinstance(side, Number) and side.value == 0 for side in children(node)) else children(node)
            )
        if node.op == "/" and node.joins and not ratios:
            return ()
    return children(node)
