"""Adds to a history what rules would have produced: recorded series and ALERTS."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from dashgen.demo.backfill import encode
from dashgen.demo.client import api
from dashgen.demo.remote_write import EncodedLabels, send, send_unless_overtaken, stale_marker
from dashgen.demo.rule_order import ALERTS, stages, written_name
from dashgen.demo.sim.fleet import SeriesBlock
from dashgen.dsl.document import Json
from dashgen.dsl.duration import seconds

_LABEL_TEMPLATE = re.compile(r"\{\{\s*\$labels\.(\w+)\s*\}\}")
MOST_POINTS = 10_000  # Prometheus refuses a range query of over 11,000

LabelPairs = frozenset[tuple[str, str]]
Progress = Callable[[int, int], None]  # is told how many rules are done, and how many there are
_Results = dict[LabelPairs, dict[int, float]]  # for each series, its values by index into the times


def replay(
    url: str, groups: Iterable[Json], times: Sequence[float], progress: Progress = lambda done, total: None
) -> None:
    """Evaluate the rules at evenly spaced `times`, and store the results."""
    Replay(url, groups).advance(times, progress)


class Replay:
    """Rules evaluated over one stretch of time after another."""

    def __init__(self, url: str, groups: Iterable[Json]) -> None:
        self._url = url
        self._stages = [([_ReplayedRule(url, rule) for rule in each.rules], each.cyclic) for each in stages(groups)]
        self._rules = [rule for rules, _ in self._stages for rule in rules]

    def advance(
        self, times: Sequence[float], progress: Progress = lambda done, total: None, alerts: bool = True
    ) -> None:
        """`times` are evenly spaced, and later than those of the last call. Without `alerts`, it only records."""
        done = 0
        for stage, cyclic in self._stages:
            rules = [rule for rule in stage if alerts or rule.name != ALERTS]
            # Rules that read their own past need each result stored before the next evaluation. If they have no
            # series and find none in the whole stretch, as for an absent vendor, there is nothing to store.
            if cyclic and any(rule.current or rule.evaluate(times) for rule in rules):
                parts: list[Sequence[float]] = [[time] for time in times]
            else:
                parts = [] if cyclic else [times]
            for part in parts:
                progress(done, len(self._rules))
                for rule in rules:
                    rule.store(rule.evaluate(part), part)
            done += len(rules)

    def end_alerts(self, time: float) -> None:
        """Mark every alert stale, since a Prometheus that takes over starts their waits anew."""
        for rule in self._rules:
            if rule.name == ALERTS:
                send(self._url, rule.stale_markers(rule.current, time))
                rule.current = set()

    def end_abandoned(self, last: float, now: float) -> None:
        """Mark stale the recorded series that have had no sample since `last`, which Prometheus never knew of."""
        for rule in self._rules:
            if rule.current:
                found = api(self._url, "query", query=f"timestamp({rule.name}) <= {last}", time=now)["result"]
                abandoned = rule.current & {frozenset(series["metric"].items()) for series in found}
                send_unless_overtaken(self._url, list(rule.stale_markers(abandoned, now)))


class _ReplayedRule:
    def __init__(self, url: str, rule: Json) -> None:
        self._url, self._rule = url, rule
        self.name = written_name(rule)
        self.current: set[LabelPairs] = set()  # the series of the last evaluation
        self._active_since: dict[LabelPairs, float] = {}  # of an alert's current series

    def evaluate(self, times: Sequence[float]) -> _Results:
        step = times[1] - times[0] if len(times) > 1 else 1
        results: _Results = {}
        for first in range(0, len(times), MOST_POINTS):
            part = times[first : first + MOST_POINTS]
            answer = api(self._url, "query_range", query=self._rule["expr"], start=part[0], end=part[-1], step=step)
            for series in answer["result"]:
                values = results.setdefault(self._labels(series["metric"]), {})
                values.update((round((time - times[0]) / step), float(value)) for time, value in series["values"])
        return results

    def store(self, results: _Results, times: Sequence[float]) -> None:
        blocks = list(self._alerts(results, times) if "alert" in self._rule else self._recorded(results, times))
        ended = self.current - {frozenset(block.labels.items()) for block in blocks if block.times[0] == times[0]}
        self.current = {frozenset(block.labels.items()) for block in blocks if block.times[-1] == times[-1]}
        send(self._url, [*self.stale_markers(ended, times[0]), *encode(blocks, times)])

    def stale_markers(self, series: Iterable[LabelPairs], time: float) -> Iterator[bytes]:
        return (EncodedLabels(dict(pairs)).series(self.name, [stale_marker(time)]) for pairs in series)

    def _labels(self, found: Mapping[str, str]) -> LabelPairs:
        added = {name: str(value) for name, value in self._rule.get("labels", {}).items()}
        if "alert" in self._rule:
            added = {name: _LABEL_TEMPLATE.sub(lambda m: found.get(m[1], ""), text) for name, text in added.items()}
            added["alertname"] = self._rule["alert"]
        return frozenset((name, value) for name, value in {**found, **added}.items() if value and name != "__name__")

    def _recorded(self, results: _Results, times: Sequence[float]) -> Iterator[SeriesBlock]:
        for pairs, values in results.items():
            for run in _runs(values):
                yield SeriesBlock(
                    dict(pairs), [times[index] for index in run], {self.name: [values[index] for index in run]}
                )

    def _alerts(self, results: _Results, times: Sequence[float]) -> Iterator[SeriesBlock]:
        before, self._active_since = self._active_since, {}
        wait = seconds(self._rule.get("for", ""))
        for pairs, values in results.items():
            for run in _runs(values):
                since = before.get(pairs, times[0]) if run[0] == 0 else times[run[0]]
                if run[-1] == len(times) - 1:
                    self._active_since[pairs] = since
                active = [times[index] for index in run]
                first_firing = bisect_left(active, since + wait)
                for state, part in (("pending", active[:first_firing]), ("firing", active[first_firing:])):
                    if part:
                        yield SeriesBlock(dict(pairs, alertstate=state), part, {ALERTS: 1})


def _runs(indexes: Iterable[int]) -> Iterator[list[int]]:
    """The runs of consecutive numbers."""
    for _, group in groupby(enumerate(sorted(indexes)), lambda pair: pair[1] - pair[0]):
        yield [index for _, index in group]
