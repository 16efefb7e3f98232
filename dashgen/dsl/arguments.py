"""Holds arguments to the types that the DSL declares, so that a slip is reported where it was made."""

import reprlib
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache, partial
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from dashgen.dsl.errors import DeclarationError

_WORDS = {str: "text", int: "whole number", float: "number", bool: "bool"}
_HINTS = {
    "Query": "Reduce a metric with .per_device(), or wrap PromQL in raw().",
    "Unit": "Use one from dashgen.units, such as units.WATTS.",
}
Checker = Callable[[Any], bool]


@cache
def field_checkers(kind: type) -> dict[str, tuple[Checker, Any]]:
    """By field name: its checker and its declared type."""
    hints = get_type_hints(kind)
    names = [field.name for field in fields(kind)] if is_dataclass(kind) else hints
    return {name: (_checker(hints[name]), hints[name]) for name in names}


def check_fields(declaration: object) -> None:
    kind: type = type(declaration)
    for name, (fits, wanted) in field_checkers(kind).items():
        if not fits(value := getattr(declaration, name)):
            require(f"{kind.__name__}'s {name}", value, wanted)


def require(name: str, value: object, wanted: Any) -> None:
    if type(value) is wanted or _checker(wanted)(value):
        return
    hint = _HINTS.get(getattr(wanted, "__name__", ""), "")
    if get_origin(wanted) is tuple and _checker(wanted)((value,)):
        hint = "A tuple of one needs a comma: (x,)."
    raise DeclarationError(f"{name} must be {_described(wanted)}, not {_shown(value)}. {hint}".rstrip())


@cache
def _checker(wanted: Any) -> Checker:
    """A build checks thousands of values against a few dozen types, so each type is taken apart only once."""
    outer, inner = get_origin(wanted), get_args(wanted)
    if wanted is Any:
        return lambda _: True
    if outer in (Union, UnionType):
        classes = tuple(option for option in inner if _is_plain_class(option))
        others = [_checker(option) for option in inner if option not in classes]
        return lambda value: isinstance(value, classes) or any(fits(value) for fits in others)
    if outer is Literal:
        return inner.__contains__
    if outer is tuple:
        item = _checker(inner[0])
        return lambda value: isinstance(value, (tuple, list)) and all(map(item, value))
    if outer is Mapping:
        key, item = map(_checker, inner)
        return lambda value: isinstance(value, Mapping) and all(map(key, value)) and all(map(item, value.values()))
    if hasattr(wanted, "_fields"):
        return partial(_is_checked_tuple, wanted)
    accepted = (int, float) if wanted is float else outer or wanted
    return lambda value: isinstance(value, accepted)


def _is_plain_class(wanted: Any) -> bool:
    return isinstance(wanted, type) and wanted not in (float, Any) and not hasattr(wanted, "_fields")


def _is_checked_tuple(wanted: type, value: object) -> bool:
    """A NamedTuple has no __post_init__, so its fields are checked where it is used."""
    if type(value) is wanted:
        check_fields(value)
    return isinstance(value, wanted)


def _described(wanted: Any) -> str:
    outer, inner = get_origin(wanted), get_args(wanted)
    if outer in (Union, UnionType):
        return " or ".join(_described(option) for option in inner if option is not NoneType)
    if outer is Literal:
        return " or ".join(map(repr, inner))
    if outer is tuple:
        return f"a tuple, each item {_described(inner[0])}"
    if outer is Mapping:
        return f"a dict from {_described(inner[0])} to {_described(inner[1])}"
    word = _WORDS.get(wanted) or (outer or wanted).__name__.replace("MetricFacts", "Metric").removeprefix("_Plain")
    word = word.replace("Selectable", "Metric")
    return word if wanted is str else f"{'an' if word[0] in 'AEIO' else 'a'} {word}"


def _shown(value: object) -> str:
    if isinstance(value, str | int | float | None):
        return reprlib.repr(value)
    if type(value) in (tuple, list) and isinstance(value, tuple | list):
        return f"({', '.join(dict.fromkeys(map(_shown, value)))})"
    return reprlib.repr(value) if isinstance(value, dict) else _described(type(value))
