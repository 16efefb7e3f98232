"""Binary operators on lowered queries."""

import re
from collections.abc import Sequence

from dashgen.dsl.lowered import CLUSTER, Lowered, aligned
from dashgen.expr.simplify import labels_of
from dashgen.expr.text import rounded
from dashgen.expr.tree import ALL_LABELS, COMPARISONS, SET_OPERATORS, Aggregate, Binary, Expr, Matching, Number, Raw, on

_COMPARISON = re.compile(r"([<>]=?|[!=]=)([^<>=!]+)")


def scalar(text: str) -> Expr:
    try:
        return Number(float(text))
    except ValueError:
        return Raw(text.strip(), "scalar")


def passing(expr: Expr, comparisons: str) -> Expr:
    """The samples that pass comparisons such as ">= 0 <= 100"."""
    for op, limit in _COMPARISON.findall(comparisons):
        expr = Binary(op, expr, scalar(limit))
    return expr


def with_number(left: Lowered, op: str, value: float) -> Lowered:
    if op == "*" and value >= 0:
        return left.times(value)
    if op == "/" and value > 0:
        return left.times(1 / value)
    if op not in COMPARISONS or not left.scale:
        left = left.at_scale()
    return left.with_expr(Binary(op, left.expr, Number(rounded(value / left.scale))))


def compared_first(lowered: Lowered) -> Lowered:
    """`max by (a > 85)` for `max by (a) > 85`. Where few series pass, there is then little to group."""
    match lowered.expr:
        case Binary(">" | ">=" as op, Aggregate("max", operand, labels), limit) if labels_of(operand) is None:
            return lowered.with_expr(Aggregate("max", Binary(op, operand, limit), labels))
    return lowered


def number_with(value: float, op: str, right: Lowered) -> Lowered:
    right = right.at_scale()
    return right.with_expr(Binary(op, Number(rounded(value)), right.expr))


def joined(left: Lowered, op: str, right: Lowered, key: Sequence[str], taken: Sequence[str] = ()) -> Lowered:
    """Each left series with the right one that agrees on `key`. `taken` labels are copied from the right."""
    matched = [CLUSTER] if CLUSTER in left.stored_as and CLUSTER in right.stored_as else []
    matched += [name for name in key if name != CLUSTER]
    left, right = aligned([left, right], matched, matched)
    left, right, scale = _common_scale(left, op, right)
    stored = left.stored(matched)
    right = right.relabelled(name for name in taken if set(right.stored([name])) & set(stored))  # PromQL refuses both
    if set(left.stored()) == set(right.stored()) == set(stored) and not (left.extra_labels or right.extra_labels):
        matching = ALL_LABELS
    elif op in SET_OPERATORS:
        matching = on(*stored)
    else:
        matching = Matching(True, stored, "left", right.stored(taken))
    return Lowered(
        Binary(op, left.expr, right.expr, matching),
        {**left.stored_as, **{name: right.stored_as.get(name, (name,)) for name in taken}},
        scale,
        left.reads_past or right.reads_past,
        left.extra_labels,
    )


def _common_scale(left: Lowered, op: str, right: Lowered) -> tuple[Lowered, Lowered, float]:
    if op in SET_OPERATORS:
        return left, right, left.scale
    if op == "*":
        return left, right, left.scale * right.scale
    if op == "/":
        right = right if right.scale else right.at_scale()
        return left, right, left.scale / right.scale
    scale = left.scale or right.scale or 1
    return left.at_scale(scale), right.at_scale(scale), scale
