"""Which stored series a node's values come from."""

from collections.abc import Collection, Iterator

from dashgen.expr.tree import Aggregate, Binary, Call, Expr, Selector, Subquery
from dashgen.promql.functions import KEEP_VALUES


def readings(
    root: Expr, aggregates: Collection[str] = (), functions: Collection[str] = KEEP_VALUES
) -> Iterator[Selector]:
    """The selectors whose values reach `root` through nothing but filters, scaling and these operations."""
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, Selector):
            yield node
        elif isinstance(node, Subquery) or (isinstance(node, Aggregate) and node.op in aggregates):
            pending.append(node.operand)
        elif isinstance(node, Call) and node.name in functions:
            pending.append(node.args[0])
        elif isinstance(node, Binary):
            if node.op == "or":
                pending += (node.right, node.left)
            elif node.op in ("and", "unless") or node.filters or (node.op in ("*", "/") and not node.joins):
                pending.append(node.left if node.left.type == "vector" else node.right)
