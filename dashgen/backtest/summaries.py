"""What aggregates and range functions make of several numbers."""

import math
import statistics
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple


def _variance(numbers: Sequence[float]) -> float:
    mean = sum(numbers) / len(numbers)
    return sum((number - mean) ** 2 for number in numbers) / len(numbers)


def _real(numbers: Sequence[float]) -> list[float]:
    return [number for number in numbers if not math.isnan(number)] or [math.nan]


SUMMARIES: dict[str, Callable[[Sequence[float]], float]] = {
    "sum": sum,
    "count": len,
    "avg": lambda numbers: sum(numbers) / len(numbers),
    "min": lambda numbers: min(_real(numbers)),
    "max": lambda numbers: max(_real(numbers)),
    "stdvar": _variance,
    "stddev": lambda numbers: math.sqrt(_variance(numbers)),
}


def quantile(share: float, numbers: Sequence[float]) -> float:
    if not 0 <= share <= 1:
        return share * math.inf
    ordered, rank = sorted(numbers), share * (len(numbers) - 1)
    return ordered[math.floor(rank)] * (1 - rank % 1) + ordered[math.ceil(rank)] * (rank % 1)


class RangeSamples(NamedTuple):
    times: list[int]
    numbers: list[float]
    end: float
    length: float
    parameter: float  # of quantile_over_time and predict_linear


def _change(samples: RangeSamples, counter: bool) -> float:
    """Extended to the ends of the range if they are about a sample away, and for a counter no further back than 0."""
    times, numbers = samples.times, samples.numbers
    change = numbers[-1] - numbers[0] + sum(old for old, new in pairwise(numbers) if counter and new < old)
    covered = times[-1] - times[0]
    spacing = covered / (len(times) - 1)
    before, after = (
        gap if gap < 1.1 * spacing else spacing / 2
        for gap in (times[0] - (samples.end - samples.length), samples.end - times[-1])
    )
    if counter and change > 0 and numbers[0] >= 0:
        before = min(before, covered * numbers[0] / change)
    return change * (covered + before + after) / covered


def _last_rate(samples: RangeSamples) -> float:
    old, new = samples.numbers[-2:]
    return (new if new < old else new - old) / (samples.times[-1] - samples.times[-2])


def _line(samples: RangeSamples) -> tuple[float, float]:
    return statistics.linear_regression([time - samples.end for time in samples.times], samples.numbers)


def _of_numbers(summary: Callable[[Sequence[float]], float]) -> Callable[[RangeSamples], float]:
    return lambda samples: summary(samples.numbers)


NEED_TWO_SAMPLES: dict[str, Callable[[RangeSamples], float]] = {
    "delta": lambda samples: _change(samples, counter=False),
    "increase": lambda samples: _change(samples, counter=True),
    "rate": lambda samples: _change(samples, counter=True) / samples.length,
    "idelta": lambda samples: samples.numbers[-1] - samples.numbers[-2],
    "irate": _last_rate,
    "deriv": lambda samples: _line(samples)[0],
    "predict_linear": lambda samples: _line(samples)[0] * samples.parameter + _line(samples)[1],
}
RANGE_FUNCTIONS: dict[str, Callable[[RangeSamples], float]] = {
    **{f"{name}_over_time": _of_numbers(summary) for name, summary in SUMMARIES.items()},
    **NEED_TWO_SAMPLES,
    "last_over_time": lambda samples: samples.numbers[-1],
    "present_over_time": lambda samples: 1,
    "quantile_over_time": lambda samples: quantile(samples.parameter, samples.numbers),
    "changes": lambda samples: sum(repr(old + 0.0) != repr(new + 0.0) for old, new in pairwise(samples.numbers)),
    "resets": lambda samples: sum(new < old for old, new in pairwise(samples.numbers)),
}
