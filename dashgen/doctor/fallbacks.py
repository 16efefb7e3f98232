"""Tells an `or` whose right side only stands in for its left from one between two conditions."""

from collections.abc import Sequence

from dashgen.dsl.catalog import Catalog
from dashgen.dsl.document import Declared
from dashgen.dsl.operators import passing
from dashgen.dsl.selection import stored_name
from dashgen.dsl.site import Site
from dashgen.expr.tree import Binary, Call, Expr, Number, Selector, Subquery, rewritten, walk
from dashgen.promql.parse import tree_of

OR_ELSE = "or_else"  # a call of doctor's own: its second argument only stands in for its first


class FallbackMarker:
    def __init__(self, catalogs: Sequence[Catalog], site: Site) -> None:
        self._valid = {
            stored_name(metric, exposed, site): exposed.valid or metric.valid
            for catalog in catalogs
            for metric in catalog.metrics
            for exposed in metric.exposed
        }

    def tree(self, declared: Declared | None, text: str) -> Expr:
        """Raises PromqlError. raw() is parsed afterwards, because a user's `or` may be no fallback."""
        if declared and declared.expr:
            declared = declared._replace(expr=rewritten(declared.expr, self._marked))
        return tree_of(declared, text)

    def _marked(self, node: Expr) -> Expr:
        match node:
            # The DSL joins ungrouped metrics with `or` only for a metric's spellings and for its `or_else`.
            case Binary("or", left, right) if self._is_ungrouped(left) and self._is_ungrouped(right):
                return Call(OR_ELSE, (left, right))
            # A filter that only drops a metric's invalid values is no threshold, so it is left out.
            case Binary(op, Selector((name,)) as read, Number(limit)):
                tests = (each for each in walk(passing(read, self._valid.get(name, ""))) if isinstance(each, Binary))
                if any(test.op == op and test.right == Number(limit) for test in tests):
                    return read
        return node

    def _is_ungrouped(self, node: Expr) -> bool:
        match node:
            case Binary(_, operand, Number()) | Subquery(operand) | Call(_, (operand,)):
                return self._is_ungrouped(operand)
            case Call(name):
                return name == OR_ELSE
        return isinstance(node, Selector) and not self._valid.keys().isdisjoint(node.names)
