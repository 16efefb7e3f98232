"""Masked text to tree. This is the only module that uses promql-parser."""

from collections.abc import Callable
from datetime import timedelta
from functools import lru_cache
from typing import Any, TypeVar

import promql_parser as library

from dashgen.dsl.site import Matcher
from dashgen.expr.tree import RELABELLING, Aggregate, Binary, Call, Expr, Matching, Number, Selector, Subquery, Text
from dashgen.promql import limits
from dashgen.promql.errors import PromqlError, excerpt
from dashgen.promql.functions import PORTABLE, PORTABLE_AGGREGATES
from dashgen.promql.masking import KEYWORD_PREFIX, VARIABLE_NAME, VARIABLE_NUMBER, Masked
from dashgen.promql.selector import LABEL_NAME, accepts_empty, listed_names, regex_matches_empty
from dashgen.promql.strings import VARIABLE_PATTERN
from dashgen.promql.tree import ANY_LABEL, Tree

_Type = library.ValueType
# Prometheus 2 has this function, and the library only its later name.
library.register_extra_functions(
    [library.Function("holt_winters", [_Type.Matrix, _Type.Scalar, _Type.Scalar], _Type.Vector)]
)


_Item = TypeVar("_Item")
_ON, _WITHOUT = library.LabelModifierType.Include, library.AggModifierType.Without
_MANY_TO_ONE, _ONE_TO_MANY = library.VectorMatchCardinality.ManyToOne, library.VectorMatchCardinality.OneToMany


def unbalanced(masked: str) -> bool:
    return masked.count("(") != masked.count(")")


def _library_parse(masked: str) -> library.Expr:
    limits.check_depth(masked)
    if unbalanced(masked):
        raise PromqlError(f"it has {masked.count('(')} opening and {masked.count(')')} closing parentheses")
    try:
        return library.parse(masked)
    except (ValueError, OverflowError) as error:
        vague = str(error) == "invalid promql query"
        raise PromqlError("an operator, operand or keyword is missing or misplaced" if vague else str(error)) from None
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # pyo3 does not export the class
            raise
        raise PromqlError("a duration or timestamp is out of range") from None


class Converter:
    def __init__(self, masked: Masked) -> None:
        self._masked = masked
        self._variables = list(masked.variables)
        self._nodes: list[Expr] = []
        self._newer = list(masked.newer)

    def tree(self) -> Tree:
        self._add(_library_parse(self._masked.text))
        return Tree(_distinct(self._nodes), _distinct(self._variables), _distinct(self._newer))

    def _add(self, expr: library.Expr) -> Expr:
        node = _READERS.get(type(expr), Converter._unknown)(self, expr)
        self._nodes.append(node)
        return node

    def _unknown(self, expr: library.Expr) -> Expr:
        raise PromqlError(f"dashgen cannot read a {type(expr).__name__}", certain=False)

    def _text(self, expr: library.StringLiteral) -> Text:
        return Text(self._masked.strings[int(expr.val)])

    def _number(self, expr: library.NumberLiteral) -> Number:
        return Number(None if abs(expr.val) == VARIABLE_NUMBER else expr.val)

    def _parenthesised(self, expr: library.ParenExpr) -> Expr:
        return self._add(expr.expr)

    def _negation(self, expr: library.UnaryExpr) -> Binary:
        self._nodes.append(sign := Number(-1))
        return Binary("*", sign, self._add(expr.expr))

    def _subquery(self, expr: library.SubqueryExpr) -> Subquery:
        return Subquery(self._add(expr.expr), self._duration(expr.range), self._duration(expr.step), *self._shift(expr))

    def _range(self, expr: library.MatrixSelector) -> Selector:
        return self._selector(expr.vector_selector, self._duration(expr.range))

    def _selector(self, expr: library.VectorSelector, window: str = "") -> Selector:
        name = (expr.name or "").removeprefix(KEYWORD_PREFIX)
        stand_ins = expr.matchers.matchers
        block = self._masked.blocks[int(stand_ins[0].value)] if stand_ins else None
        matchers = block.matchers if block else ()
        by_name = block.on_name if block else ()
        if name and by_name:
            raise PromqlError(f"the metric {name} is named again by __name__")
        if name:
            return Selector(() if VARIABLE_NAME in name else (name,), matchers, window, *self._shift(expr))
        if block and not block.variables and all(accepts_empty(matcher) for matcher in matchers):
            raise PromqlError("a selector needs a metric name, or a matcher that rejects the empty value")
        return Selector(_spelt_names(by_name), matchers, window, *self._shift(expr))

    def _duration(self, stand_in: timedelta | None) -> str:
        return "" if stand_in is None else self._masked.times[int(stand_in.total_seconds()) - 1]

    def _shift(self, expr: library.VectorSelector | library.SubqueryExpr) -> tuple[str, str]:
        """Its offset and its @."""
        if expr.at is None and expr.offset is None:
            return "", ""
        moment = expr.at and expr.at.at
        return self._duration(expr.offset), self._masked.times[int(moment.timestamp()) - 1] if moment else ""

    def _aggregate(self, expr: library.AggregateExpr) -> Aggregate:
        op, modifier = str(expr.op), expr.modifier
        if op not in PORTABLE_AGGREGATES:
            self._newer.append(op)
        parameter = None if expr.param is None else self._add(expr.param)
        if op == "count_values":
            self._label_argument(op, parameter)
        labels = self._labels(modifier.labels) if modifier else ()
        without = modifier is not None and modifier.type == _WITHOUT
        return Aggregate(op, self._add(expr.expr), labels, parameter, without)

    def _binary(self, expr: library.BinaryExpr) -> Binary:
        left, right, modifier = self._add(expr.lhs), self._add(expr.rhs), expr.modifier
        if modifier is None:
            return Binary(str(expr.op), left, right)
        matching, card, fill = modifier.matching, modifier.card, modifier.fill_values
        if fill.lhs is not None or fill.rhs is not None:
            self._newer.append("fill()")
        pairing = Matching(
            matching is not None and matching.type == _ON,
            self._labels(matching.labels) if matching else (),
            "left" if card == _MANY_TO_ONE else "right" if card == _ONE_TO_MANY else "",
            self._labels(labels) if (labels := modifier.group_labels) else (),
        )
        return Binary(str(expr.op), left, right, pairing, modifier.return_bool)

    def _call(self, expr: library.Call) -> Call:
        name = expr.func.name
        args = tuple(map(self._add, expr.args))
        if name not in PORTABLE:
            self._newer.append(f"{name}()")
        if name in ("exp", "ln", "log2", "log10") and args[0].type != "vector":
            raise PromqlError(f"{name}() needs an instant vector")
        if name in RELABELLING:
            self._label_argument(name, args[1])
        if name == "label_replace" and isinstance(args[4], Text):
            regex_matches_empty(args[4].value)  # Prometheus finds a bad regex here only when it runs the query
        return Call(name, args)

    def _label_argument(self, function: str, node: Expr | None) -> None:
        if isinstance(node, Text) and not _is_label_name(node.value):
            self._newer.append(f"the label name {excerpt(node.value)} in {function}()")

    def _labels(self, labels: list[str]) -> tuple[str, ...]:
        return _if_plain(*labels) or tuple(map(self._label, labels))

    def _label(self, label: str) -> str:
        if label.isdigit():
            self._newer.append("a quoted name")
            label = self._masked.strings[int(label)]
        hidden = VARIABLE_NAME in label or VARIABLE_PATTERN.search(label)
        return ANY_LABEL if hidden else label.removeprefix(KEYWORD_PREFIX)


_READERS: dict[type, Callable[[Converter, Any], Expr]] = {
    library.StringLiteral: Converter._text,
    library.NumberLiteral: Converter._number,
    library.ParenExpr: Converter._parenthesised,
    library.UnaryExpr: Converter._negation,
    library.SubqueryExpr: Converter._subquery,
    library.MatrixSelector: Converter._range,
    library.VectorSelector: Converter._selector,
    library.AggregateExpr: Converter._aggregate,
    library.BinaryExpr: Converter._binary,
    library.Call: Converter._call,
}


@lru_cache(maxsize=4096)
def _if_plain(*labels: str) -> tuple[str, ...] | None:
    """The labels, unless one of them may be a stand-in."""
    return None if any("__" in label or label.isdigit() for label in labels) else labels


@lru_cache(maxsize=4096)
def _is_label_name(text: str) -> bool:
    return bool(LABEL_NAME.fullmatch(VARIABLE_PATTERN.sub("x", text)))


def _spelt_names(matchers: tuple[Matcher, ...]) -> tuple[str, ...]:
    if len(matchers) != 1 or VARIABLE_PATTERN.search(matchers[0].value):
        return ()
    _, op, value = matchers[0]
    return (value,) if op == "=" else listed_names(value) if op == "=~" else ()


def _distinct(items: list[_Item]) -> tuple[_Item, ...]:
    return tuple(dict.fromkeys(items))
