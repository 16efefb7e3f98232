"""A parsed query."""

from dataclasses import dataclass

from dashgen.expr.tree import Expr

ANY_LABEL = "*"  # in a label list: a Grafana variable, which can name any labels


@dataclass(frozen=True, eq=False)
class Tree:
    nodes: tuple[Expr, ...]  # children first, so that no walk needs recursion; a repeated part may be here once
    variables: tuple[str, ...] = ()  # Grafana variables and macros outside strings, as written
    newer: tuple[str, ...] = ()  # syntax that later versions of Prometheus accept and 2.42 does not

    @property
    def root(self) -> Expr:
        return self.nodes[-1]
