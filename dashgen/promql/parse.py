"""Text to tree."""

from functools import lru_cache

from dashgen.dsl.document import Declared
from dashgen.expr.tree import Binary, Expr, Number, Raw, rewritten
from dashgen.promql import limits
from dashgen.promql.convert import Converter, unbalanced
from dashgen.promql.errors import PromqlError
from dashgen.promql.masking import VARIABLE_NAME, VARIABLE_NUMBER, Masked
from dashgen.promql.selector import require_utf8
from dashgen.promql.tree import Tree


def parse(text: str) -> Tree:
    """The tree of a query that Prometheus 2.42 and later accept, once Grafana has filled in its variables."""
    tree = parse_any_version(text)
    if tree.newer:
        raise PromqlError(f"Prometheus 2.42 does not accept {tree.newer[0]}")
    return tree


def tree_of(declared: Declared | None, text: str) -> Expr:
    """The tree that a query was printed from. Only what a user wrote as text, such as in raw(), is parsed."""
    expr = declared.expr if declared and declared.expr else Raw(text)
    return rewritten(expr, lambda node: parse_any_version(node.text).root if isinstance(node, Raw) else node)


@lru_cache(maxsize=8192)
def parse_any_version(text: str) -> Tree:
    """As `parse`, but syntax that needs a later Prometheus is only noted, in `Tree.newer`."""
    limits.check_size(text)
    require_utf8(text)
    masked = Masked(text, lone_variable=str(VARIABLE_NUMBER))
    tree = None
    try:
        tree = Converter(masked).tree()
        if not (masked.guessed and isinstance(tree.root, Number | Binary) and tree.root.type == "scalar"):
            return tree  # else, as in `$metric * 100`, the variable is more likely a metric than a number
    except PromqlError:
        if not masked.guessed:
            raise
    try:
        return Converter(Masked(text, lone_variable=VARIABLE_NAME)).tree()
    except PromqlError as error:
        if tree:
            return tree
        # A variable can be an operator or a function's name, but hardly half of a pair of parentheses.
        raise PromqlError(error.reason, certain=error.certain and unbalanced(masked.text)) from None
