"""Says which alerts a fault will raise, and when.

The loaded rules are run over the fault's node in two scratch Prometheus servers, one with the fault and one
without. That covers each rule's wait, windows and thresholds, whatever they are.
"""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import NamedTuple

from dashgen.demo import servers
from dashgen.demo.backfill import backfill
from dashgen.demo.client import api
from dashgen.demo.replay import LabelPairs, Replay
from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.fleet import SimulatedFleet, time_steps
from dashgen.dsl.document import Json

HORIZON = 3 * 3600
# Each stretch's end and the time between evaluations in it, in seconds. The step is the forecast's precision.
STRETCHES = ((60, 5), (600, 30), (2100, 60), (HORIZON, 240))
SHIFT = HORIZON + 600  # Prometheus 3 refuses samples from the future, so everything is played this much earlier
PAST_STEP = 240  # within Prometheus's lookback, so that a helper series finds its last value


class ExpectedAlert(NamedTuple):
    name: str
    time: float


class ForecastCancelled(Exception):
    pass


def forecast(
    fleet: SimulatedFleet, fault: Fault, groups: Sequence[Json], now: float, interval: int, cancel: Event | None = None
) -> list[ExpectedAlert]:
    """The first alerts that fire because of `fault`, which is one of the fleet's. Waits count from `now`."""

    def check_cancelled(done: int, total: int) -> None:
        if cancel and cancel.is_set():
            raise ForecastCancelled

    near = (each for each in fleet.targets if fault.node in (each.node, *(machine.name for machine in each.machines)))
    shifted = tuple(each.earlier(SHIFT) for each in fleet.faults)
    faulty = replace(fleet, targets=tuple(near), faults=shifted, past_faults=())
    sound = replace(faulty, faults=tuple(each.earlier(SHIFT) for each in fleet.faults if each != fault))
    now -= SHIFT
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dashgen-demo-")))
        runs = []
        for name, each in {"faulty": faulty, "sound": sound}.items():
            url = stack.enter_context(servers.prometheus(folder / name)).url
            past = time_steps(now - fleet.span, now, fleet.step)
            backfill(url, each, past)
            rules = Replay(url, groups)
            rules.advance(time_steps(past[-1], past[0], -PAST_STEP)[::-1], check_cancelled, alerts=False)
            runs.append((url, each, rules))
        stored = past[-1]
        for times in _stretches(now, interval):
            step = times[1] - times[0] if len(times) > 1 else interval
            scrapes = time_steps(times[0], times[-1] + step, min(step, fleet.step))
            for url, each, rules in runs:
                # Starting at the last stored time marks what has ended since as stale.
                backfill(url, each, [stored, *scrapes])
                rules.advance(times, check_cancelled)
            stored = scrapes[-1]
            with_fault, without = (_first_firing(url, times, step) for url, _, _ in runs)
            caused = sorted((time, dict(key)["alertname"]) for key, time in with_fault.items() if key not in without)
            if caused:
                first = {name: time + SHIFT for time, name in reversed(caused)}
                return sorted((ExpectedAlert(*pair) for pair in first.items()), key=lambda each: (each.time, each.name))
    return []


def _stretches(now: float, interval: int) -> Iterator[list[float]]:
    start = now
    for end, step in STRETCHES:
        times = time_steps(start, now + end, max(step, interval))
        yield times
        start = times[-1] + max(step, interval)


def _first_firing(url: str, times: Sequence[float], step: float) -> dict[LabelPairs, float]:
    found = api(url, "query_range", query='ALERTS{alertstate="firing"}', start=times[0], end=times[-1], step=step)
    return {frozenset(series["metric"].items()): series["values"][0][0] for series in found["result"]}
