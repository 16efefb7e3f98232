"""Series' labels and values, and the clock of a replay."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

SeriesKey = frozenset[tuple[str, str]]  # a series' labels, without its name
NO_LABELS: SeriesKey = frozenset()


class Ticking(NamedTuple):
    """The value `time() + offset`. A "last seen" series has it while all is well, so then it never changes."""

    offset: float


Value = float | Ticking
NOW = Ticking(0.0)


@lru_cache(maxsize=1 << 15)
def shared_key(key: SeriesKey) -> SeriesKey:
    """One object for equal keys. Every step of every rule holds one for each device, which is most of the memory."""
    return key


@lru_cache(maxsize=1 << 15)
def _shared_pair(pair: tuple[str, str]) -> tuple[str, str]:
    return pair


def key_of(labels: Mapping[str, str]) -> SeriesKey:
    return shared_key(frozenset([_shared_pair(pair) for pair in labels.items() if pair[1] and pair[0] != "__name__"]))


def value_at(value: Value, time: float) -> float:
    return time + value.offset if isinstance(value, Ticking) else value


def _divide(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": math.fmod,
    "^": math.pow,
    "atan2": math.atan2,
}
_COMPARE: dict[str, Callable[[float, float], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
    ">=": operator.ge,
    "<=": operator.le,
}


def as_float(function: Callable[..., float], *arguments: object) -> float:
    """Python raises where PromQL gives NaN or Inf."""
    try:
        return float(function(*arguments))
    except ValueError:
        return math.nan
    except OverflowError:
        return math.inf


class ReplayClock:
    """The time of the evaluation, and which results will go out of date although their inputs do not change."""

    def __init__(self, step: int) -> None:
        self.step = step
        self.now = 0
        self._valid_until = math.inf  # of the result that is being worked out
        self._due: dict[int, list[tuple[set[SeriesKey], SeriesKey]]] = defaultdict(list)

    def advance(self, now: int) -> None:
        self.now = now
        for outdated, key in self._due.pop(now, ()):
            outdated.add(key)

    def recheck(self, time: float = 0) -> None:
        """The result being worked out may differ at `time`; by default, at the next evaluation."""
        self._valid_until = min(self._valid_until, max(time, self.now + self.step))

    def settle(self, outdated: set[SeriesKey], key: SeriesKey) -> None:
        """Ends the work on one result. If it has to be rechecked, `key` is added to `outdated` then."""
        if self._valid_until != math.inf:
            self._due[math.ceil(self._valid_until / self.step) * self.step].append((outdated, key))
            self._valid_until = math.inf

    def number(self, value: Value) -> float:
        if isinstance(value, Ticking):
            self.recheck()
            return self.now + value.offset
        return value

    def compare(self, op: str, left: Value, right: Value) -> bool:
        if isinstance(left, Ticking) != isinstance(right, Ticking):
            wait = value_at(right, self.now) - value_at(left, self.now)
            if (wait := wait if isinstance(left, Ticking) else -wait) >= 0:
                self.recheck(self.now + wait)  # when the clock catches up
        return _COMPARE[op](value_at(left, self.now), value_at(right, self.now))

    def calculate(self, op: str, left: Value, right: Value) -> Value:
        if op in ("+", "*") and isinstance(right, Ticking):
            left, right = right, left
        if isinstance(left, Ticking):
            if isinstance(right, Ticking):
                if op == "-":
                    return left.offset - right.offset
            elif op in ("+", "-"):
                offset = _ARITHMETIC[op](left.offset, right)
                return Ticking(offset) if math.isfinite(offset) else offset
            elif op == "*" and right == 0:
                return 0.0
        return as_float(_ARITHMETIC[op], self.number(left), self.number(right))
