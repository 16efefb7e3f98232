"""Writes a fleet's history to Prometheus, with stale markers where real scrapes would have left them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from dashgen.demo.remote_write import EncodedLabels, SampleEncoder, send, send_unless_overtaken, stale_marker
from dashgen.demo.sim.fleet import SeriesBlock, SimulatedFleet, SimulatedTarget


def backfill(url: str, fleet: SimulatedFleet, times: Sequence[float] | None = None) -> None:
    grid = fleet.times if times is None else times
    send(url, (series for target in fleet.targets for series in encode(fleet.history(target, grid), grid)))


def end_vanished(url: str, fleet: SimulatedFleet, last: float, now: float) -> None:
    """Mark stale what history had at `last` and live scrapes never saw, since Prometheus cannot know of it."""

    def vanished(target: SimulatedTarget) -> Iterator[bytes]:
        present = {(frozenset(b.labels.items()), name) for b in fleet.history(target, [now]) for name in b.readings}
        for block in fleet.history(target, [last]):
            pairs = frozenset(block.labels.items())
            for name in () if block.timestamped else block.readings:
                if (pairs, name) not in present:
                    yield EncodedLabels(block.labels).series(name, [stale_marker(now)])

    send_unless_overtaken(url, [series for target in fleet.targets for series in vanished(target)])


def write_blocks(url: str, blocks: Iterable[SeriesBlock], grid: Sequence[float]) -> None:
    send(url, encode(blocks, grid))


_column = lru_cache(maxsize=256)(SampleEncoder)


def encode(blocks: Iterable[SeriesBlock], grid: Sequence[float]) -> Iterator[bytes]:
    """Join each series' blocks. One that misses the next time of `grid` goes stale then."""
    following = dict(pairwise(grid))
    # By labels, then name: the encoded samples, and the time at which the next one is due.
    found: dict[frozenset[tuple[str, str]], dict[str, tuple[list[bytes], float | None]]] = {}
    for labels, times, readings, timestamped in blocks:
        column = _column(tuple(times))
        by_name = found.setdefault(frozenset(labels.items()), {})
        next_due = None if timestamped else following.get(times[-1])
        for name, values in readings.items():
            samples, due = by_name.get(name) or ([], None)
            if due is not None and due < times[0]:
                samples.append(stale_marker(due))
            samples.append(column.samples(values))
            by_name[name] = samples, next_due
    for pairs, by_name in found.items():
        label_set = EncodedLabels(dict(pairs))
        for name, (samples, due) in by_name.items():
            yield label_set.series(name, samples if due is None else [*samples, stale_marker(due)])
