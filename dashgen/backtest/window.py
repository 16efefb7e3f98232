"""A range function of series that the replay itself has made."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from dashgen.backtest.steps import Derived, Step, drained
from dashgen.backtest.summaries import NEED_TWO_SAMPLES, RANGE_FUNCTIONS, RangeSamples
from dashgen.backtest.values import ReplayClock, SeriesKey, Ticking, Value, as_float, value_at

LAST = "last_over_time"


class WindowShape(NamedTuple):
    function: str
    length: float  # seconds, like the rest
    offset: float = 0
    lag: int = 0  # one evaluation, if the rule that writes the series runs after its reader
    parameter: float = 0
    stride: int = 0  # of a subquery that takes only some evaluations


class Window(Derived):
    """Keeps a series' past as the times at which it changed, so a steady series costs nothing."""

    def __init__(self, clock: ReplayClock, operand: Step, shape: WindowShape) -> None:
        super().__init__(clock, operand)
        self._operand, self._changed, self._shape = operand, operand.watch(), shape
        self._runs: dict[SeriesKey, list[tuple[int, Value | None]]] = {}
        # The ages of the newest and oldest sample. As in Prometheus 3, a range leaves out its start.
        self._newest = max(shape.lag, math.ceil(shape.offset / clock.step) * clock.step)
        self._oldest = (math.ceil((shape.offset + shape.length) / clock.step) - 1) * clock.step
        needed = self._newest + clock.step * (shape.function in NEED_TWO_SAMPLES)
        if shape.length and self._oldest < needed:
            self.doubts.add(f"the step is too long for a range of {shape.length:g} s, which was widened")
        self._oldest = max(self._oldest, needed)

    def update(self) -> None:
        for key in drained(self._changed) if self._changed else ():
            runs, value = self._runs.setdefault(key, []), self._operand.values.get(key)
            if value != (runs[-1][1] if runs else None):
                runs.append((self.clock.now - self._shape.lag, value))
            self.outdated.add(key)
        super().update()

    def results(self, source: SeriesKey) -> Iterator[tuple[SeriesKey, Value]]:
        first, last = self.clock.now - self._oldest, self.clock.now - self._newest
        runs = self._runs.get(source, [])
        while runs and (runs[0][1] is None or (len(runs) > 1 and runs[1][0] <= first)):
            del runs[0]
        if not runs:
            self._runs.pop(source, None)
            return
        begun = [run for run in runs if run[0] <= last] if runs[-1][0] > last else runs
        if len(begun) < len(runs):
            self.clock.recheck(runs[len(begun)][0] + self._newest)
        if begun:
            plain_last = self._shape.function == LAST and not self._shape.stride
            value = self._last(begun) if plain_last else self._summary(begun, first, last)
            if value is not None:
                yield source, value

    def _last(self, runs: list[tuple[int, Value | None]]) -> Value | None:
        since, value = runs[-1]
        if value is not None:
            return Ticking(value.offset - self._newest) if isinstance(value, Ticking) else value
        self.clock.recheck(since + self._oldest)  # when its last sample leaves the range
        return None if (ended := runs[-2][1]) is None else value_at(ended, since - self.clock.step)

    def _summary(self, runs: list[tuple[int, Value | None]], first: int, last: int) -> float | None:
        step, shape = self.clock.step, self._shape
        stride = shape.stride or step
        uneven = shape.stride and shape.length % stride  # then the number of samples varies
        if len(runs) > 1 or runs[0][0] > first or isinstance(runs[0][1], Ticking) or uneven:
            self.clock.recheck()
        samples = RangeSamples([], [], self.clock.now - shape.offset, shape.length, shape.parameter)
        for (since, value), until in zip(runs, [*(run[0] for run in runs[1:]), last + step], strict=True):
            if value is not None:
                times = range(math.ceil(max(since, first) / stride) * stride, until, stride)
                samples.times.extend(times)
                samples.numbers.extend([value_at(value, time) for time in times])
        if len(samples.times) <= (shape.function in NEED_TWO_SAMPLES):
            return None
        return as_float(RANGE_FUNCTIONS[shape.function], samples)
