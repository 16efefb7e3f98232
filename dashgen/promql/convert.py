"""Masked text to tree. This is the only module that uses promql-parser."""

from datetime import timedelta
from typing import TypeVar

import promql_parser as library

from dashgen.dsl.site import Matcher
from dashgen.expr.tree import Aggregate, Binary, Call, Expr, Matching, Number, Selector, Subquery, Text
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
        node: Expr
        match expr:
            case library.StringLiteral():
                node = Text(self._masked.strings[int(expr.val)])
            case library.VectorSelector():
                node = self._selector(expr)
            case library.AggregateExpr():
                node = self._aggregate(expr)
            case library.BinaryExpr():
                node = self._binary(expr)
            case library.Call():
                node = self._call(expr)
            case library.ParenExpr():
                return self._add(expr.expr)
            case library.NumberLiteral():
                node = Number(None if abs(expr.val) == VARIABLE_NUMBER else expr.val)
            case library.MatrixSelector():
                node = self._selector(expr.vector_selector, self._duration(expr.range))
            case library.SubqueryExpr():
                node = Subquery(
                    self._add(expr.expr), self._duration(expr.range), self._duration(expr.step), *self._shift(expr)
                )
            case library.UnaryExpr():
                self._nodes.append(sign := Number(-1))
                operand = self._add(expr.expr)
                node = Binary("*", sign, operand)
            case _:
                raise PromqlError(f"dashgen cannot read a {type(expr).__name__}", certain=False)
        self._nodes.append(node)
        return node

    def _selector(self, expr: library.VectorSelector, window: str = "") -> Selector:
        name = (expr.name or "").removeprefix(KEYWORD_PREFIX)
        stand_ins = expr.matchers.matchers
        block = self._masked.blocks[int(stand_ins[0].value)] if stand_ins else None
        matchers = block.matchers if block else ()
        by_name = [matcher for matcher in matchers if matcher.label == "__name__"]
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
        without = modifier is not None and modifier.type == library.AggModifierType.Without
        return Aggregate(op, self._add(expr.expr), labels, parameter, without)

    def _binary(self, expr: library.BinaryExpr) -> Binary:
        left, right, modifier = self._add(expr.lhs), self._add(expr.rhs), expr.modifier
        if modifier is None:
            return Binary(str(expr.op), left, right)
        matching, card, fill = modifier.matching, modifier.card, modifier.fill_values
        if fill.lhs is not None or fill.rhs is not None:
            self._newer.append("fill()")
        many = library.VectorMatchCardinality
        pairing = Matching(
            matching is not None and matching.type == library.LabelModifierType.Include,
            self._labels(matching.labels) if matching else (),
            "left" if card == many.ManyToOne else "right" if card == many.OneToMany else "",
            self._labels(modifier.group_labels or []),
        )
        return Binary(str(expr.op), left, right, pairing, modifier.return_bool)

    def _call(self, expr: library.Call) -> Call:
        name = expr.func.name
        args = tuple([self._add(arg) for arg in expr.args])
        if name not in PORTABLE:
            self._newer.append(f"{name}()")
        if name in ("exp", "ln", "log2", "log10") and args[0].type != "vector":
            raise PromqlError(f"{name}() needs an instant vector")
        if name in ("label_replace", "label_join"):
            self._label_argument(name, args[1])
        if name == "label_replace" and isinstance(args[4], Text):
            regex_matches_empty(args[4].value)  # Prometheus finds a bad regex here only when it runs the query
        return Call(name, args)

    def _label_argument(self, function: str, node: Expr | None) -> None:
        if isinstance(node, Text) and not LABEL_NAME.fullmatch(VARIABLE_PATTERN.sub("x", node.value)):
            self._newer.append(f"the label name {excerpt(node.value)} in {function}()")

    def _labels(self, labels: list[str]) -> tuple[str, ...]:
        joined = "".join(labels)
        if "__" not in joined and not (self._masked.strings and any(map(str.isdigit, labels))):
            return tuple(labels)
        return tuple(self._label(label) for label in labels)

    def _label(self, label: str) -> str:
        if label.isdigit():
            self._newer.append("a quoted name")
            label = self._masked.strings[int(label)]
        hidden = VARIABLE_NAME in label or VARIABLE_PATTERN.search(label)
        return ANY_LABEL if hidden else label.removeprefix(KEYWORD_PREFIX)


def _spelt_names(matchers: list[Matcher]) -> tuple[str, ...]:
    if len(matchers) != 1 or VARIABLE_PATTERN.search(matchers[0].value):
        return ()
    _, op, value = matchers[0]
    return (value,) if op == "=" else listed_names(value) if op == "=~" else ()


def _distinct(items: list[_Item]) -> tuple[_Item, ...]:
    return tuple(dict.fromkeys(items))
