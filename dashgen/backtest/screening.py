"""A cheap question that finds every device for which a query could have a result in a stretch of time.

`max by (UUID) (last_over_time(temperature[15m])) > 85` needs a stored sample above 85. To look for one, the server
reads each series once, whereas the query has it work on each series at every step.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from dashgen.backtest.narrowing import PER_SERIES_FUNCTIONS
from dashgen.dsl.duration import parse_milliseconds
from dashgen.expr.tree import PICKING_AGGREGATES, Aggregate, Binary, Call, Expr, Number, Selector, Subquery, union

LOOKBACK_DELTA = 900  # seconds for which a server may go on using a sample; three times Prometheus's default

_MIRRORED = {">": "<", ">=": "<=", "<": ">", "<=": ">="}
_PICK_A_VALUE = {"max", "min", *PICKING_AGGREGATES, "last_over_time", "max_over_time", "min_over_time"}
_ZERO_WHILE_STEADY = {"changes", "resets", "increase", "rate", "irate", "delta", "idelta", "deriv"}


class _Comparison(NamedTuple):
    """What a value must pass to matter."""

    op: str
    limit: float

    @property
    def needs_positive(self) -> bool:
        return (self.op == ">" and self.limit >= 0) or (self.op == ">=" and self.limit > 0)

    def scaled(self, factor: float) -> "_Comparison":
        """With a little slack, for rounding."""
        outward = (self.limit > 0) == self.op.startswith("<")
        return _Comparison(self.op, self.limit * factor * (1 + 1e-9 if outward else 1 - 1e-9))


_POSITIVE = _Comparison(">", 0)


class Symptom(NamedTuple):
    """`function(selector[...])` passes `bound`, over a range that begins `reach` seconds before the stretch."""

    function: str
    selector: Selector
    bound: _Comparison
    reach: float


def screening_query(symptoms: Sequence[Symptom], labels: tuple[str, ...], length: int) -> Expr:
    """To be evaluated once, at the end of a stretch of `length` seconds."""
    window = math.ceil(length + max(symptom.reach for symptom in symptoms) + LOOKBACK_DELTA)
    branches: dict[Expr, None] = {}
    for function, selector, bound, _ in symptoms:
        samples = Selector(selector.names, selector.matchers, f"{window}s")
        branches[Aggregate("group", Binary(bound.op, Call(function, (samples,)), Number(bound.limit)), labels)] = None
    return union(*branches)


def symptoms_of(expr: Expr, bound: _Comparison | None = None, reach: float = 0) -> list[Symptom]:
    """The stored series show one of these wherever `expr` has a result within `bound`. Empty if none is known."""
    match expr:
        case Selector() if bound:
            return _in_samples("max_over_time" if bound.op.startswith(">") else "min_over_time", expr, bound, reach)
        case Subquery():
            return symptoms_of(expr.operand, bound, reach + _reach(expr))
        case Aggregate():
            return _through(expr.op, expr.operand, bound, reach)
        case Call(name="label_replace" | "label_join"):
            return symptoms_of(expr.args[0], bound, reach)
        case Call(args=(Selector() as samples,)) if expr.name in _ZERO_WHILE_STEADY:
            return _in_samples("changes", samples, _POSITIVE, reach) if bound and bound.needs_positive else []
        case Call(args=(operand, *_)) if expr.name in PER_SERIES_FUNCTIONS:
            return _through(expr.name, operand, bound, reach)
        case Binary(op="or"):
            left, right = symptoms_of(expr.left, bound, reach), symptoms_of(expr.right, bound, reach)
            return left + right if left and right else []
        case Binary(op="unless"):
            return symptoms_of(expr.left, bound, reach)
        case Binary() if expr.joins:
            kept = bound if expr.op == "and" or expr.filters else None
            return symptoms_of(expr.left, kept, reach) or symptoms_of(expr.right, None, reach)
        case Binary(type="vector"):
            return _with_scalar(expr, bound, reach)
    return []


def _in_samples(function: str, selector: Selector, bound: _Comparison, reach: float) -> list[Symptom]:
    reach += _reach(selector)
    # A range function drops the name, so it fails on several metrics with the same labels.
    return [Symptom(function, selector, bound, reach)] if len(selector.names) == 1 and reach < math.inf else []


def _reach(expr: Selector | Subquery) -> float:
    """Infinite for `@` and a negative offset, which read outside the stretch."""
    window, offset = (parse_milliseconds(text or "0") for text in (expr.window, expr.offset))
    return math.inf if expr.at or window is None or offset is None else (window + offset) / 1000


def _through(function: str, operand: Expr, bound: _Comparison | None, reach: float) -> list[Symptom]:
    if bound and function in ("avg", "avg_over_time"):
        bound = bound.scaled(1)
    elif bound and function in ("sum", "sum_over_time") and bound.needs_positive:
        bound = _POSITIVE
    elif function not in _PICK_A_VALUE:
        bound = None
    return symptoms_of(operand, bound, reach)


def _with_scalar(expr: Binary, bound: _Comparison | None, reach: float) -> list[Symptom]:
    flipped = expr.right.type == "vector"
    vector, scalar = (expr.right, expr.left) if flipped else (expr.left, expr.right)
    number = scalar.value if isinstance(scalar, Number) and scalar.value is not None else math.nan
    if expr.filters:
        op = (">=" if number > 0 else "<=") if expr.op == "==" else _MIRRORED.get(expr.op) if flipped else expr.op
        own = _Comparison(op, number) if op in _MIRRORED and math.isfinite(number) else None
        return symptoms_of(vector, bound or own, reach) or (symptoms_of(vector, own, reach) if bound and own else [])
    if not (bound and 0 < number < math.inf) or (flipped and expr.op != "*"):
        bound = None
    elif expr.op in ("*", "/"):
        bound = bound.scaled(number if expr.op == "/" else 1 / number)
    elif not (expr.op == "%" and bound.needs_positive):  # a positive remainder is never more than the number
        bound = None
    return symptoms_of(vector, bound, reach)
