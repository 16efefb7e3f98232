"""What a query's numbers measure, and on what scale. Whatever is not certain is left unknown."""

import math
import operator
from collections.abc import Callable
from itertools import filterfalse
from typing import NamedTuple

from dashgen.dsl.units import Unit
from dashgen.expr.tree import COMPARISONS, PICKING_AGGREGATES, Aggregate, Binary, Call, Expr, Number, Selector, Subquery
from dashgen.promql.functions import DIFFERENCES, KEEP_VALUES, PER_SECOND
from dashgen.promql.tree import Tree


class Quantity(NamedTuple):
    dimension: str  # as in dsl/units.py
    factor: float  # a value times this is in the base unit
    metric: str  # the name that the scale comes from
    converted: bool = False  # a constant was applied, which may have been meant to change the dimension
    rate_of: str = ""  # the dimension that this is an amount of per second
    bounded: bool = False  # a single ratio within 0 to 1, not a sum or difference of ratios
    whole: bool = False  # a capacity: dividing by it gives a bounded ratio
    summed: bool = False


# One for each branch of an `or` that is known; none when nothing is known.
Quantities = tuple[Quantity, ...]

ONE = "one"  # the dimension of an info series, which changes nothing that it multiplies
_RATES = {"count": "count/time", "bytes": "bytes/time", "time": "ratio", "energy": "power"}
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
}
_BINARY_STEPS = [1024.0**power * bits for power in range(-5, 6) for bits in (1, 8, 1 / 8)]
_TIME_STEPS = [1, 60, 1 / 60, 3600, 1 / 3600]
_MAX_BRANCHES = 8


def in_bytes(dimension: str, factor: float) -> tuple[str, float]:
    """Bits are bytes on another scale."""
    return (dimension.replace("bits", "bytes"), factor / 8) if dimension.startswith("bits") else (dimension, factor)


def quantity_of(unit: Unit, metric: str) -> Quantities:
    if unit.dimension == "none":
        return ()
    whole = any(word in metric.lower() for word in ("total", "limit", "capacity"))
    return (Quantity(*in_bytes(unit.dimension, unit.factor), metric, bounded=unit.dimension == "ratio", whole=whole),)


def times_apart(one: float, other: float) -> float:
    """1 for equal scales. Rounded, so that 0.1 * 100 is ten times 1."""
    return round(max(one / other, other / one), 6)


class Values:
    """The quantities of a tree's nodes, and the value of those that are constant."""

    def __init__(self, tree: Tree, stored: Callable[[Selector], Quantities], known: "Values | None" = None) -> None:
        """They are added to those that are `known`."""
        self.constants: dict[Expr, float] = known.constants if known else {}
        self.of: dict[Expr, Quantities] = known.of if known else {}
        for node in filterfalse(self.of.__contains__, tree.nodes):
            found: Quantities = ()
            if isinstance(node, Selector):
                found = stored(node)
            elif isinstance(node, Aggregate):
                found = _aggregate(node.op, self.of[node.operand])
            elif isinstance(node, Binary):
                found = self._binary(node)
            elif isinstance(node, Call) and node.args and not self._makes_a_flag(node):
                found = _call(node.name, self.of[node.args[node.name == "quantile_over_time"]])
            elif isinstance(node, Subquery):
                found = self.of[node.operand]
            elif isinstance(node, Number) and node.value is not None:
                self.constants[node] = node.value
            self.of[node] = found

    def _makes_a_flag(self, call: Call) -> bool:
        """clamp_max(percent, 1) asks "is it above zero?", and is on no scale."""
        capped = call.name in ("clamp", "clamp_max") and self.constants.get(call.args[-1]) == 1
        return capped and not all(q.dimension == "ratio" and q.factor == 1 for q in self.of[call.args[0]])

    def _binary(self, node: Binary) -> Quantities:
        left, right = self.of[node.left], self.of[node.right]
        if node.op == "or":
            if not right:
                return left
            # Branches on one scale are one quantity, whichever metrics they read.
            scales = {(q.dimension, f"{q.factor:.6e}") for q in left}
            return (*left, *(q for q in right if (q.dimension, f"{q.factor:.6e}") not in scales))[:_MAX_BRANCHES]
        if node.op in ("and", "unless") or node.filters:
            return left if node.left.type == "vector" else right
        if node.op in COMPARISONS:
            return ()
        first, second = self.constants.get(node.left), self.constants.get(node.right)
        if first is not None and second is not None:
            self._fold(node, first, second)
        elif second is not None:
            return tuple(filter(None, (_with_constant(q, node.op, second, constant_first=False) for q in left)))
        elif first is not None:
            return tuple(filter(None, (_with_constant(q, node.op, first, constant_first=True) for q in right)))
        elif len(left) == len(right) == 1 and (combined := _combined(left[0], node.op, right[0])):
            return (combined,) if _sane(combined.factor) else ()
        return ()

    def _fold(self, node: Binary, first: float, second: float) -> None:
        try:
            self.constants[node] = _ARITHMETIC[node.op](first, second)
        except (KeyError, ArithmeticError, ValueError):
            return


def _sane(factor: float) -> bool:
    return 1e-40 < factor < 1e40


def _aggregate(op: str, operand: Quantities) -> Quantities:
    if op in ("max", "min", "avg", "quantile") or op in PICKING_AGGREGATES:
        return operand
    if op in ("sum", "stddev"):
        return tuple(q._replace(bounded=False, summed=op == "sum") for q in operand if q.dimension != ONE)
    if op in ("count", "group") and operand:
        return (Quantity("count" if op == "count" else ONE, 1, operand[0].metric),)
    return ()


def _call(name: str, operand: Quantities) -> Quantities:
    if name in ("predict_linear", "holt_winters"):  # a forecast may exceed 100%
        return tuple(q._replace(bounded=False) for q in operand)
    if name in KEEP_VALUES or name == "quantile_over_time":
        return operand
    if name in DIFFERENCES:
        return tuple(q._replace(bounded=False, whole=False) for q in operand if q.dimension != ONE)
    if name in PER_SECOND:
        rated = (q for q in operand if q.dimension in _RATES)
        return tuple(Quantity(_RATES[q.dimension], q.factor, q.metric, q.converted, q.dimension) for q in rated)
    return ()


def _with_constant(quantity: Quantity, op: str, constant: float, constant_first: bool) -> Quantity | None:
    if quantity.dimension == ONE:
        return None
    is_whole = quantity.dimension == "ratio" and math.isclose(constant * quantity.factor, 1)
    if op in ("+", "-"):  # 1 - ratio, 100 - percent
        bounded = quantity.bounded and op == "-" and constant_first
        return quantity._replace(bounded=bounded) if is_whole else None
    if op == "/" and constant_first:  # 1 / (1 + free / used)
        inverts = quantity.dimension == "ratio" and quantity.factor == 1 and constant in (1, 100)
        return Quantity("ratio", 1 / constant, quantity.metric, converted=True) if inverts else None
    if op not in ("*", "/") or not _sane(abs(constant)):
        return None
    if op == "/" and quantity.summed and quantity.dimension in ("ratio", "temperature"):
        return None  # a mean over 10 or 100 devices
    scale = abs(constant) if op == "*" else 1 / abs(constant)
    if not _sane(quantity.factor / scale):
        return None
    scaled = quantity._replace(factor=quantity.factor / scale, converted=True)
    # Any other constant is a price, a share or a number of devices, and says nothing about the scale.
    if _is_step(scale, _BINARY_STEPS if quantity.dimension.startswith("bytes") else [1]):
        return scaled
    if quantity.dimension in ("time", "energy", "count/time") and _is_step(scale, _TIME_STEPS):
        return scaled._replace(rate_of="")
    return None


def _is_step(scale: float, steps: list[float]) -> bool:
    """Whether the scale is one of the steps times a power of ten."""
    exponents = (math.log10(scale / step) for step in steps)
    return any(abs(exponent - round(exponent)) < 1e-5 for exponent in exponents)


def _is_part(part: Quantity, whole: Quantity) -> bool:
    """Whether one count is part of the other, as x_alloc is of x_total. Only then is their ratio a share."""
    return not part.whole and part.metric.rpartition("_")[0] == whole.metric.rpartition("_")[0]


def _combined(left: Quantity, op: str, right: Quantity) -> Quantity | None:
    converted = left.converted or right.converted
    if op == "*" and ONE in (left.dimension, right.dimension):
        return left if right.dimension == ONE else right
    if op == "*" and "ratio" in (left.dimension, right.dimension):
        kept = left if right.dimension == "ratio" else right
        return Quantity(kept.dimension, left.factor * right.factor, kept.metric, converted=True)
    alike = left.dimension == right.dimension != ONE
    if op in ("+", "-") and alike and times_apart(left.factor, right.factor) == 1:
        return left._replace(converted=converted, bounded=False, whole=op == "+")
    if op == "/" and alike:
        bounded = right.whole and (left.dimension in ("bytes", "power") or _is_part(left, right))
        return Quantity("ratio", left.factor / right.factor, left.metric, converted=True, bounded=bounded)
    if op == "/" and right.dimension == "count":  # a mean
        return Quantity(left.dimension, left.factor / right.factor, left.metric, converted=True)
    return None
