"""PromQL's functions of an instant vector, as steps."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial

import re2

from dashgen.backtest.operators import PerSeries
from dashgen.backtest.steps import Step
from dashgen.backtest.values import NO_LABELS, NOW, ReplayClock, SeriesKey, Value, as_float, key_of
from dashgen.expr.tree import RELABELLING

_REFERENCE = re.compile(r"\$(?:\$|(\w+)|\{(\w+)\})", re.ASCII)


def _whole(rounding: Callable[[float], int], number: float) -> float:
    return rounding(number) if math.isfinite(number) else number


def _logarithm(function: Callable[[float], float], number: float) -> float:
    return function(number) if number else -math.inf


_OF_NUMBERS: dict[str, Callable[..., float]] = {
    "abs": abs,
    "sqrt": math.sqrt,
    "exp": math.exp,
    "ceil": partial(_whole, math.ceil),
    "floor": partial(_whole, math.floor),
    "round": lambda number, unit=1: _whole(math.floor, number / unit + 0.5) * unit if unit else math.nan,
    "ln": partial(_logarithm, math.log),
    "log2": partial(_logarithm, math.log2),
    "log10": partial(_logarithm, math.log10),
    "sgn": lambda number: 1 if number > 0 else -1 if number < 0 else number,
    "clamp_min": max,
    "clamp_max": min,
    "clamp": lambda number, low, high: min(max(number, low), high),
}
INSTANT_FUNCTIONS = frozenset({*_OF_NUMBERS, *RELABELLING, "timestamp"})


def instant_function(clock: ReplayClock, name: str, operand: Step, scalars: Sequence[Step], texts: list[str]) -> Step:
    if name == "timestamp":
        return PerSeries(clock, operand, lambda key, value: (key, NOW))
    if name in _OF_NUMBERS:

        def apply(key: SeriesKey, *values: Value) -> tuple[SeriesKey, float]:
            return key, as_float(_OF_NUMBERS[name], *map(clock.number, values))

        return PerSeries(clock, operand, apply, scalars)
    relabel = _replacing(*texts) if name == "label_replace" else _joining(*texts)
    return PerSeries(clock, operand, lambda key, value: (key_of(relabel(dict(key))), value))


def _joining(target: str, separator: str, *sources: str) -> Callable[[dict[str, str]], dict[str, str]]:
    return lambda labels: labels | {target: separator.join(labels.get(source, "") for source in sources)}


def _replacing(target: str, replacement: str, source: str, regex: str) -> Callable[[dict[str, str]], dict[str, str]]:
    pattern = re2.compile(f"(?s:{regex})")

    def relabel(labels: dict[str, str]) -> dict[str, str]:
        if not (found := pattern.fullmatch(labels.get(source, ""))):
            return labels
        groups = {str(number): text for number, text in enumerate((found[0], *found.groups()))} | found.groupdict()
        groups[""] = "$"
        return labels | {target: _REFERENCE.sub(lambda name: groups.get(name[1] or name[2] or "") or "", replacement)}

    return relabel


class OfWholeVector(Step):
    """scalar() and absent()."""

    def __init__(self, operand: Step, absent_as: SeriesKey | None = None) -> None:
        super().__init__(operand)
        self._operand, self._absent_as = operand, absent_as

    def update(self) -> None:
        values = self._operand.values
        if self._absent_as is not None:
            self.put(self._absent_as, None if values else 1.0)
        else:
            self.put(NO_LABELS, next(iter(values.values())) if len(values) == 1 else math.nan)
