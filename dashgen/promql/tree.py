"""A parsed query. Nodes compare by identity, so they are cheap keys for what is inferred about them."""

from dataclasses import dataclass
from typing import Literal

from dashgen.dsl.site import Matcher

ValueType = Literal["scalar", "vector", "matrix", "string"]

ANY_LABEL = "*"  # in a label list: a Grafana variable, which can name any labels
COMPARISONS = frozenset({"==", "!=", ">", "<", ">=", "<="})
SET_OPERATORS = frozenset({"and", "or", "unless"})


@dataclass(frozen=True, slots=True, eq=False)
class Number:
    value: float | None  # None: a Grafana variable
    type: ValueType = "scalar"


@dataclass(frozen=True, slots=True, eq=False)
class Text:
    value: str
    type: ValueType = "string"


@dataclass(frozen=True, slots=True, eq=False)
class Selector:
    names: tuple[str, ...]  # several for {__name__=~"a|b"}; none when the text does not spell them out
    matchers: tuple[Matcher, ...]
    type: ValueType = "vector"


@dataclass(frozen=True, slots=True, eq=False)
class Subquery:
    operand: "Node"
    type: ValueType = "matrix"


@dataclass(frozen=True, slots=True, eq=False)
class Call:
    name: str
    args: tuple["Node", ...]
    type: ValueType = "vector"


@dataclass(frozen=True, slots=True, eq=False)
class Aggregate:
    op: str
    operand: "Node"
    parameter: "Node | None"
    labels: tuple[str, ...]
    without: bool
    type: ValueType = "vector"


@dataclass(frozen=True, slots=True, eq=False)
class Binary:
    """Also stands for `-x`, as `-1 * x`."""

    op: str
    left: "Node"
    right: "Node"
    type: ValueType
    on: bool = False  # whether `labels` come from on() rather than ignoring()
    labels: tuple[str, ...] = ()
    group: Literal["", "left", "right"] = ""
    include: tuple[str, ...] = ()
    returns_bool: bool = False

    @property
    def joins(self) -> bool:
        return self.left.type == self.right.type == "vector"

    @property
    def filters(self) -> bool:
        return self.op in COMPARISONS and not self.returns_bool


Node = Number | Text | Selector | Subquery | Call | Aggregate | Binary


@dataclass(frozen=True, eq=False)
class Tree:
    nodes: tuple[Node, ...]  # children first, so that no walk needs recursion; a repeated part may be here once
    variables: tuple[str, ...] = ()  # Grafana variables and macros outside strings, as written
    newer: tuple[str, ...] = ()  # syntax that later versions of Prometheus accept and 2.42 does not

    @property
    def root(self) -> Node:
        return self.nodes[-1]


def children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Binary):
        return (node.left, node.right)
    if isinstance(node, Aggregate | Subquery):
        return (node.operand,)
    return node.args if isinstance(node, Call) else ()
