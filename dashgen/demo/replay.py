"""Adds to a history what rules would have produced: recorded series and ALERTS."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from dashgen.demo.backfill import write_blocks
from dashgen.demo.client import api
from dashgen.demo.sim.fleet import Block
from dashgen.dsl.document import Json
from dashgen.dsl.duration import seconds

_LABEL_TEMPLATE = re.compile(r"\{\{\s*\$labels\.(\w+)\s*\}\}")
MOST_POINTS = 10_000  # Prometheus refuses a range query of over 11,000


def replay(
    url: str,
    groups: Iterable[Json],
    times: Sequence[float],
    stale_at: float | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """Evaluate the rules at evenly spaced `times`. Recording rules go first, since alerts may read them.

    Alerts end at `stale_at`, if given, since Prometheus starts their waits anew. Recorded series just go on.
    """
    rules = [rule for group in groups for rule in group["rules"]]
    for done, rule in enumerate(sorted(rules, key=lambda rule: "alert" in rule)):
        progress(done, len(rules))
        results = _evaluate(url, rule, times)
        blocks = (block for labels, values in results.items() for block in _blocks(rule, dict(labels), values, times))
        write_blocks(url, blocks, times if stale_at is None or "record" in rule else [*times, stale_at])


def _evaluate(url: str, rule: Json, times: Sequence[float]) -> dict[frozenset[tuple[str, str]], dict[int, float]]:
    """For each label set that the rule yields, its values by index into `times`."""
    step = times[1] - times[0] if len(times) > 1 else 1
    results: dict[frozenset[tuple[str, str]], dict[int, float]] = {}
    for first in range(0, len(times), MOST_POINTS):
        part = times[first : first + MOST_POINTS]
        for series in api(url, "query_range", query=rule["expr"], start=part[0], end=part[-1], step=step)["result"]:
            values = results.setdefault(frozenset(_labels(rule, series["metric"]).items()), {})
            values.update((round((time - times[0]) / step), float(value)) for time, value in series["values"])
    return results


def _labels(rule: Json, found: Mapping[str, Any]) -> dict[str, str]:
    added = {name: str(value) for name, value in rule.get("labels", {}).items()}
    if "alert" in rule:
        added = {name: _LABEL_TEMPLATE.sub(lambda m: found.get(m[1], ""), text) for name, text in added.items()}
        added["alertname"] = rule["alert"]
    return {name: value for name, value in {**found, **added}.items() if value and name != "__name__"}


def _blocks(rule: Json, labels: dict[str, str], values: dict[int, float], times: Sequence[float]) -> Iterator[Block]:
    for _, group in groupby(enumerate(sorted(values)), lambda pair: pair[1] - pair[0]):
        run = [index for _, index in group]
        if "record" in rule:
            yield Block(labels, [times[index] for index in run], {rule["record"]: [values[index] for index in run]})
            continue
        fires = times[run[0]] + seconds(rule.get("for", ""))
        for firing, part in groupby((times[index] for index in run), fires.__le__):
            yield Block(labels | {"alertstate": "firing" if firing else "pending"}, list(part), {"ALERTS": 1})
