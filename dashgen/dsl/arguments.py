"""Holds users' arguments to the types that the DSL declares, so that a slip is reported where it was made."""

import os
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.origin import here

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_WORDS = {str: "text", int: "whole number", float: "number", bool: "bool"}
_HINTS = {
    "Query": "Reduce a metric with .per_device(), or wrap PromQL in raw().",
    "Unit": "Use one from dashgen.units, such as units.WATTS.",
}
hints_of: Callable[[type], dict[str, Any]] = cache(get_type_hints)


def by_user() -> bool:
    """dashgen's own declarations are checked by mypy, and every build would pay for checking them again."""
    return not here().file.startswith(_PACKAGE)


def check_fields(declaration: Any) -> None:
    if by_user():
        kind = type(declaration)
        for field in fields(declaration):
            require(f"{kind.__name__}'s {field.name}", getattr(declaration, field.name), hints_of(kind)[field.name])


def require(name: str, value: object, wanted: Any) -> None:
    if type(value) is wanted or _fits(value, wanted):
        return
    hint = _HINTS.get(getattr(wanted, "__name__", ""), "")
    if get_origin(wanted) is tuple and _fits((value,), wanted):
        hint = "A tuple of one needs a comma: (x,)."
    raise DeclarationError(f"{name} must be {_described(wanted)}, not {_shown(value)}. {hint}".rstrip())


def _fits(value: object, wanted: Any) -> bool:
    outer, inner = get_origin(wanted), get_args(wanted)
    if wanted is Any:
        return True
    if outer in (Union, UnionType):
        return any(_fits(value, option) for option in inner)
    if outer is Literal:
        return value in inner
    if outer is tuple:
        return isinstance(value, tuple | list) and all(_fits(item, inner[0]) for item in value)
    if outer is Mapping:
        return isinstance(value, Mapping) and all(_fits(k, inner[0]) and _fits(v, inner[1]) for k, v in value.items())
    if isinstance(value, tuple) and type(value) is wanted:  # a NamedTuple has no __post_init__
        for (name, kind), item in zip(hints_of(wanted).items(), value, strict=True):
            require(f"{wanted.__name__}'s {name}", item, kind)
    return isinstance(value, int | float if wanted is float else outer or wanted)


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
    word = _WORDS.get(wanted) or (outer or wanted).__name__.replace("MetricFacts", "Metric")
    word = word.replace("Selectable", "Metric")
    return word if wanted is str else f"{'an' if word[0] in 'AEIO' else 'a'} {word}"


def _shown(value: object) -> str:
    if isinstance(value, str | int | float | None):
        return reprlib.repr(value)
    if type(value) in (tuple, list) and isinstance(value, tuple | list):
        return f"({', '.join(dict.fromkeys(map(_shown, value)))})"
    return reprlib.repr(value) if isinstance(value, dict) else _described(type(value))
