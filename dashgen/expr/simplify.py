"""Removes from a query the work that nothing reads. The answer stays the same.

The pass runs from the top down, and tells each step what its reader needs of it: which labels, whether the values,
and whether series that look alike to the reader may be merged.
"""

import math
from functools import lru_cache
from typing import Literal, NamedTuple

from dashgen.expr.tree import (
    ALL_LABELS,
    CACHED_NODES,
    PICKING_AGGREGATES,
    RELABELLING,
    SET_OPERATORS,
    Aggregate,
    Binary,
    Call,
    Expr,
    LabelFilter,
    Matching,
    Named,
    Number,
    Subquery,
    Text,
    on,
)

LabelNames = frozenset[str] | None  # None: a reader needs every label, or a step's labels are not known

_KEEP_EVERY_SERIES = ("abs", "ceil", "floor", "round", "clamp_min", "clamp_max")
_Merge = Literal["", "max", "min", "group"]
# If any series of a group passes the comparison, so does the group's highest or lowest.
_DECIDED_BY: dict[str, _Merge] = {">": "max", ">=": "max", "<": "min", "<=": "min"}


class _Need(NamedTuple):
    labels: LabelNames = None
    values: Literal["all", "unscaled", "none"] = "all"  # unscaled: they are about to be multiplied by 0
    # Of series that agree on `labels` the reader keeps the highest, the lowest, or only that there is one.
    merge: _Merge = ""
    paired: bool = False  # the reader is `and` or `unless`, which need no aggregate before them

    def plus(self, labels: LabelNames, paired: bool = False) -> "_Need":
        return _Need(_together(self.labels, labels), self.values, self.merge, paired)


_EVERYTHING = _Need()


def simplified(expr: Expr) -> Expr:
    return _simplified(expr, _EVERYTHING)


@lru_cache(maxsize=CACHED_NODES)
def _simplified(expr: Expr, need: _Need) -> Expr:
    match expr:
        case Binary():
            if expr.op in SET_OPERATORS:
                return _union(expr, need) if expr.op == "or" else _intersection(expr, need)
            return _join(expr, need) if expr.joins else _with_scalar(expr, need)
        case Aggregate():
            return _aggregate(expr, need)
        case Call():
            return _relabelling(expr, need) if expr.name in RELABELLING else _call(expr, need)
        case Subquery():
            operand = _simplified(expr.operand, _Need(values=need.values))
            return Subquery(operand, expr.window, expr.step, expr.offset, expr.at)
        case Named():
            return Named(_simplified(expr.operand, need), expr.name)
        case LabelFilter():
            own = need.plus(frozenset({expr.matcher.label}))
            return LabelFilter(_simplified(expr.operand, own), expr.matcher)
    return expr


@lru_cache(maxsize=CACHED_NODES)
def labels_of(expr: Expr) -> LabelNames:
    """The labels that its series can have. They are known only above an aggregate, so `__name__` is never one."""
    if isinstance(expr, Aggregate):
        if expr.op in PICKING_AGGREGATES:
            return labels_of(expr.operand)
        made = (expr.parameter.value,) if isinstance(expr.parameter, Text) else ()  # by count_values
        return None if expr.without else _set_of(expr.labels + made)
    if isinstance(expr, Binary):
        if expr.op == "or":
            return _together(labels_of(expr.left), labels_of(expr.right))
        side = expr.right if expr.left.type == "scalar" else expr.left
        return None if expr.matching.group == "right" else _together(labels_of(side), _set_of(expr.matching.include))
    if isinstance(expr, Call) and expr.args:
        if expr.name in RELABELLING and len(expr.args) > 1 and isinstance(target := expr.args[1], Text):
            return _together(labels_of(expr.args[0]), _set_of((target.value,)))
        keeps_labels = expr.name in _KEEP_EVERY_SERIES or isinstance(expr.args[0], Subquery)
        return labels_of(expr.args[0]) if keeps_labels else None
    if isinstance(expr, LabelFilter):
        return _together(labels_of(expr.operand), _set_of((expr.mark,) if expr.matcher.op == "!~" else ()))
    return labels_of(expr.operand) if isinstance(expr, (Subquery, Named)) else None


# Thousands of steps have the same few hundred sets of labels, so each set is made once.
@lru_cache(maxsize=4096)
def _set_of(labels: tuple[str, ...]) -> frozenset[str]:
    return frozenset(labels)


@lru_cache(maxsize=4096)
def _together(one: LabelNames, other: LabelNames) -> LabelNames:
    return None if one is None or other is None else one | other


def _within(labels: LabelNames, allowed: LabelNames) -> bool:
    return labels is not None and allowed is not None and labels <= allowed


def _paired_on(matching: Matching) -> LabelNames:
    return _set_of(matching.labels) if matching.on else None


def _aggregate(expr: Aggregate, need: _Need) -> Expr:
    op, labels = expr.op, expr.labels
    if expr.without or expr.parameter is not None:
        return Aggregate(op, simplified(expr.operand), labels, expr.parameter, expr.without)
    if need.paired and _within(need.labels, _set_of(labels)):
        return _simplified(expr.operand, need)
    if need.labels is not None and need.merge in (op, "group"):
        labels = tuple(label for label in labels if label in need.labels)

    if need.values == "none" or op == "group":
        own = _Need(_set_of(labels), "none", "group")
    elif op in ("max", "min"):
        own = _Need(_set_of(labels), need.values, "max" if op == "max" else "min")
    else:
        own = _Need(_set_of(labels), "none" if op == "count" else need.values)
    operand = _simplified(expr.operand, own)
    if op in ("max", "min") and not isinstance(operand, Aggregate):
        operand = _unmerged(operand, op, _set_of(labels))
    return _grouped(op, labels, operand, own)


def _unmerged(expr: Expr, op: str, read: frozenset[str], made: frozenset[str] = frozenset()) -> Expr:
    """Below `max by`, a second one adds nothing if only filters and new labels lie between. Likewise `min by`.

    The steps above read the labels in `read`, and set those in `made`.
    """
    match expr:
        case LabelFilter(operand, matcher):
            return LabelFilter(_unmerged(operand, op, read | {matcher.label}, made), matcher)
        case Binary("and" | "unless", left, right, Matching(True, paired)):
            return Binary(expr.op, _unmerged(left, op, read.union(paired), made), right, expr.matching)
        case Call("label_replace", (operand, Text(target), _, Text(source), _)):
            return Call(expr.name, (_unmerged(operand, op, read | {source}, made | {target}), *expr.args[1:]))
        case Aggregate(without=False) if expr.op == op and (below := labels_of(expr.operand)):
            if below.isdisjoint(made | read.difference(expr.labels)):
                return expr.operand
    return expr


def _grouped(op: str, labels: tuple[str, ...], operand: Expr, own: _Need) -> Expr:
    """An aggregate, unless it has nothing to merge or can do the work of one directly below it."""
    if isinstance(operand, Named):
        return Named(_grouped(op, labels, operand.operand, own), operand.name)
    keeps_a_lone_value = op in ("max", "min", "sum", "avg") or (own.merge == "group" and op == "count")
    if keeps_a_lone_value and _within(labels_of(operand), own.labels):
        return operand
    if isinstance(operand, Aggregate) and operand.parameter is None and not operand.without:
        repeats = operand.op == op and op in ("max", "min", "sum")
        if repeats or own.merge == "group":
            return Aggregate(op, operand.operand, tuple(label for label in labels if label in operand.labels))
    return Aggregate(op, operand, labels)


def _union(expr: Binary, need: _Need) -> Expr:
    matching, key = expr.matching, _paired_on(expr.matching)
    if need.merge == "group" and (matching is ALL_LABELS or _within(need.labels, key)):
        matching = ALL_LABELS  # a series that gives way has a twin that looks the same to the reader
    else:
        need = need.plus(key)
    left, right = _simplified(expr.left, need), _simplified(expr.right, need)
    if left is right:
        return left
    if _within(_together(labels_of(left), labels_of(right)), key):
        matching = ALL_LABELS
    return Binary("or", left, right, matching)


def _intersection(expr: Binary, need: _Need) -> Expr:
    key = _paired_on(expr.matching)
    if expr.matching is ALL_LABELS:
        key = _together(labels_of(expr.left), labels_of(expr.right))
    if key is None:
        left, right = _simplified(expr.left, _Need(values=need.values)), _simplified(expr.right, _Need(values="none"))
        return Binary(expr.op, left, right, expr.matching)
    left = _simplified(expr.left, need.plus(key, need.paired))
    right = _simplified(expr.right, _Need(key, "none", "group", paired=True))
    if _within(_together(labels_of(left), labels_of(right)), key):
        return Binary(expr.op, left, right)
    return Binary(expr.op, left, right, expr.matching if expr.matching.on else on(*_in_order(key, expr)))


def _in_order(labels: frozenset[str], expr: Expr) -> list[str]:
    """As the nearest aggregate on the left lists them, so that label lists read alike."""
    while isinstance(expr, Binary | Call | Named | LabelFilter | Subquery):
        if isinstance(expr, Binary):
            expr = expr.right if expr.left.type == "scalar" else expr.left
        else:
            expr = expr.args[0] if isinstance(expr, Call) else expr.operand
    listed = expr.labels if isinstance(expr, Aggregate) else ()
    return [*(label for label in listed if label in labels), *sorted(labels.difference(listed))]


def _join(expr: Binary, need: _Need) -> Expr:
    """Arithmetic between two vectors becomes `and` where nothing reads its values."""
    matching = expr.matching
    copies_labels = matching.include and (need.labels is None or not need.labels.isdisjoint(matching.include))
    keeps_left_labels = matching is ALL_LABELS or (matching.on and matching.group == "left" and not copies_labels)
    if need.values == "none" and keeps_left_labels and not expr.filters:
        paired = on(*matching.labels) if matching.on else ALL_LABELS
        return _simplified(Binary("and", expr.left, expr.right, paired), need)
    return Binary(expr.op, simplified(expr.left), simplified(expr.right), matching, expr.returns_bool)


def _with_scalar(expr: Binary, need: _Need) -> Expr:
    vector_first = expr.left.type == "vector"
    operand, scalar = (expr.left, expr.right) if vector_first else (expr.right, expr.left)
    constant = scalar.value if isinstance(scalar, Number) and vector_first else None
    scales = expr.op in ("*", "/") and constant is not None and 0 < constant < math.inf
    if operand.type == "vector" and not expr.filters and (need.values == "none" or (scales and need.values != "all")):
        return _simplified(operand, need)
    # Dropping the metric's name could make two series equal, so below an aggregate every label stays.
    own = _Need(need.labels if labels_of(operand) is not None else None)
    if scales:
        own = own._replace(merge=need.merge)
    elif constant is not None and expr.filters and need.merge in (_DECIDED_BY.get(expr.op), "group"):
        own = own._replace(merge=_DECIDED_BY.get(expr.op, ""))
    elif expr.op == "*" and constant == 0:
        own = own._replace(values="unscaled")
    sides = _simplified(operand, own), simplified(scalar)
    return Binary(expr.op, *(sides if vector_first else sides[::-1]), ALL_LABELS, expr.returns_bool)


def _relabelling(expr: Call, need: _Need) -> Expr:
    operand, *texts = expr.args
    target, _, *rest = [text.value for text in texts if isinstance(text, Text)]
    if need.labels is not None and target not in need.labels:
        return _simplified(operand, need)
    existing = labels_of(operand)
    if existing is None or target in existing:  # overwriting must not make two series equal, so all labels stay
        own = _Need(values=need.values)
    else:
        own = need.plus(frozenset(rest[:1] if expr.name == "label_replace" else rest))
    return Call(expr.name, (_simplified(operand, own), *texts))


def _call(expr: Call, need: _Need) -> Expr:
    if expr.name in _KEEP_EVERY_SERIES and need.values == "none":
        return _simplified(expr.args[0], need)
    counts = expr.name in ("count_over_time", "present_over_time")
    keeps_scale = expr.name in ("last_over_time", "max_over_time", "min_over_time", "sum_over_time", "avg_over_time")
    own = _Need(values="none" if counts else need.values if keeps_scale else "all")
    return Call(expr.name, tuple(_simplified(arg, own) for arg in expr.args))
