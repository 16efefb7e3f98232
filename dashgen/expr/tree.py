"""The nodes of a query. The DSL lowers to them, and the parser reads text into them.

Making a node twice with the same arguments gives the same object, and nodes compare by identity. Queries repeat their
parts many times, so this lets every pass, and the printer, work on each part once. Nodes that are different objects
may still be alike, as when only one of them was given a default argument.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeVar, cast, dataclass_transform

ValueType = Literal["scalar", "vector", "matrix", "string"]
_Node = TypeVar("_Node")

COMPARISONS = frozenset({"==", "!=", ">", "<", ">=", "<="})
SET_OPERATORS = frozenset({"and", "or", "unless"})
PICKING_AGGREGATES = frozenset({"topk", "bottomk", "limitk", "limit_ratio"})  # they return series with all their labels
RELABELLING = frozenset({"label_replace", "label_join"})
CACHED_NODES = 1 << 16  # of each kind; a default build makes a fifth as many of the commonest


class Matcher(NamedTuple):
    label: str
    op: str  # =, !=, =~ or !~
    value: str


@dataclass_transform(eq_default=False, frozen_default=True)
def _interned(declared: type[_Node]) -> type[_Node]:
    """A dataclass whose instances are shared. mypy keeps them unchanged, since `frozen` would triple their cost."""
    kind: Any = dataclass(slots=True, eq=False)(declared)
    fill = kind.__init__

    @lru_cache(maxsize=CACHED_NODES)
    def made(cls: type, *args: object, **named: object) -> object:
        fill(node := object.__new__(kind), *args, **named)
        return node

    # Not a metaclass, which would slow every isinstance().
    kind.__new__ = staticmethod(made)
    del kind.__init__
    return cast("type[_Node]", kind)


@_interned
class Number:
    value: float | None  # None: a Grafana variable in parsed text
    type: ValueType = "scalar"


@_interned
class Text:
    value: str
    type: ValueType = "string"


@_interned
class Selector:
    names: tuple[str, ...]  # several for {__name__=~"a|b"}; none when the text does not spell them out
    matchers: tuple[Matcher, ...] = ()
    window: str = ""
    offset: str = ""
    at: str = ""

    @property
    def type(self) -> ValueType:
        return "matrix" if self.window else "vector"


@_interned
class Subquery:
    operand: "Expr"
    window: str
    step: str = ""
    offset: str = ""
    at: str = ""
    type: ValueType = "matrix"


@_interned
class Call:
    name: str
    args: tuple["Expr", ...]

    @property
    def type(self) -> ValueType:
        return "scalar" if self.name in ("scalar", "time", "pi") else "vector"


@_interned
class Aggregate:
    op: str
    operand: "Expr"
    labels: tuple[str, ...] = ()
    parameter: "Expr | None" = None
    without: bool = False
    type: ValueType = "vector"


@_interned
class Matching:
    """How a binary operator pairs series. The default pairs those whose labels are all equal."""

    on: bool = False  # whether `labels` come from on() rather than ignoring()
    labels: tuple[str, ...] = ()
    group: Literal["", "left", "right"] = ""
    include: tuple[str, ...] = ()


ALL_LABELS = Matching()


@_interned
class Binary:
    """Also stands for `-x`, as `-1 * x`."""

    op: str
    left: "Expr"
    right: "Expr"
    matching: Matching = ALL_LABELS
    returns_bool: bool = False

    @property
    def type(self) -> ValueType:
        return "vector" if self.right.type == "vector" else self.left.type

    @property
    def joins(self) -> bool:
        return self.right.type == "vector" == self.left.type

    @property
    def filters(self) -> bool:
        return self.op in COMPARISONS and not self.returns_bool


@_interned
class Raw:
    """PromQL that a user wrote. It is printed as it is."""

    text: str
    type: ValueType = "vector"


@_interned
class Named:
    """A step with a name, which is printed as a comment above it."""

    operand: "Expr"
    name: str
    type: ValueType = "vector"


@_interned
class LabelFilter:
    """The series whose label passes a regex matcher, for a label that no selector can see."""

    operand: "Expr"
    matcher: Matcher
    type: ValueType = "vector"

    @property
    def mark(self) -> str:
        """A label that is set on the series that the regex does not match, so a negative matcher leaves it behind."""
        return f"skip_{self.matcher.label}"

    @property
    def spelt_out(self) -> "Expr":
        """PromQL has no such operator. vector(1) has no labels, so it pairs with the series whose mark is unset."""
        label, op, regex = self.matcher
        if regex == ".+":  # the label itself will do for a mark
            name = f"Only series {'with' if op == '=~' else 'without'} `{label}`."
            return Binary(
                "unless" if op == "=~" else "and", self.operand, Named(Call("vector", (Number(1),)), name), on(label)
            )
        marked = label_replace(label_replace(self.operand, self.mark, "1"), self.mark, "", label, regex)
        return Binary("and" if op == "=~" else "unless", marked, Call("vector", (Number(1),)), on(self.mark))


Expr = Number | Text | Selector | Subquery | Call | Aggregate | Binary | Raw | Named | LabelFilter


def on(*labels: str) -> Matching:
    return Matching(True, labels)


def label_replace(expr: Expr, target: str, replacement: str, source: str = "", regex: str = "") -> Call:
    return Call("label_replace", (expr, Text(target), Text(replacement), Text(source), Text(regex)))


def label_join(expr: Expr, target: str, separator: str, sources: tuple[str, ...]) -> Call:
    return Call("label_join", (expr, Text(target), Text(separator), *map(Text, sources)))


def union(*branches: Expr, matching: Matching = ALL_LABELS) -> Expr:
    expr = branches[0]
    for branch in branches[1:]:
        expr = Binary("or", expr, branch, matching)
    return expr


def children(expr: Expr) -> tuple[Expr, ...]:
    if isinstance(expr, Binary):
        return (expr.left, expr.right)
    if isinstance(expr, Call):
        return expr.args
    return (expr.operand,) if isinstance(expr, (Aggregate, Named, LabelFilter, Subquery)) else ()


def walk(expr: Expr) -> Iterator[Expr]:
    """Each distinct node once, after its children."""
    done: set[Expr] = set()
    pending = [expr]
    while pending:
        if waiting := [child for child in children(pending[-1]) if child not in done]:
            pending += reversed(waiting)
        elif (node := pending.pop()) not in done:
            done.add(node)
            yield node


@lru_cache(maxsize=CACHED_NODES)
def metric_names(expr: Expr) -> tuple[str, ...]:
    """The names that it reads, from left to right."""
    if isinstance(expr, Selector):
        return expr.names
    names: tuple[str, ...] = ()
    for own in map(metric_names, children(expr)):
        if own and own != names:
            names = tuple(dict.fromkeys(names + own)) if names else own
    return names


def rewritten(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """The tree with `change` applied to each node, from the leaves up. What does not change stays the same object."""
    new: dict[Expr, Expr] = {}
    for node in walk(expr):
        parts = tuple(new[child] for child in children(node))
        new[node] = change(node if parts == children(node) else _with_children(node, parts))
    return new[expr]


def _with_children(expr: Expr, parts: tuple[Expr, ...]) -> Expr:
    if isinstance(expr, Binary):
        return replace(expr, left=parts[0], right=parts[1])
    if isinstance(expr, Aggregate | Subquery | Named | LabelFilter):
        return replace(expr, operand=parts[0])
    return replace(expr, args=parts) if isinstance(expr, Call) else expr
