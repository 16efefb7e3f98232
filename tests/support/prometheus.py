"""A real Prometheus on a free loopback port, holding a simulated fleet, given series or saved scrapes.

    with prometheus(showcase(), rules=groups) as server:
        server.query("count(up)")

To serve the showcase until Ctrl-C:

    python -m tests.support.prometheus [--rules FILE...] [--capture FILE...] [--healthy]
"""

import argparse
import json
import re
import signal
import sys
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import yaml

from dashgen.demo import servers
from dashgen.demo.backfill import backfill, write_blocks
from dashgen.demo.client import api, request
from dashgen.demo.replay import replay
from dashgen.demo.sim.fleet import SeriesBlock, SimulatedFleet, SimulatedScrape, SimulatedTarget
from dashgen.demo.sim.showcase import last_minute, showcase

_SAMPLE = re.compile(r"([\w:]+)\s*(?:\{(.*)\})?\s+(\S+)(?:\s+-?\d+)?")
_LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


class Series(NamedTuple):
    """`values` is a number, a function of the seconds before the end (0 or less), or a list that ends at the end.

    None is a scrape that lacks the series.
    """

    name: str
    labels: dict
    values: object

    def blocks(self, times):
        if callable(self.values):
            values = [self.values(time - times[-1]) for time in times]
        else:
            values = self.values if isinstance(self.values, list) else [self.values] * len(times)
        labels = {name: value for name, value in self.labels.items() if value}
        for time, value in zip(times[len(times) - len(values) :], values, strict=True):
            if value is not None:
                yield SeriesBlock(labels, [time], {self.name: value})


@dataclass(frozen=True)
class Capture(SimulatedTarget):
    """A saved scrape that never changes. Its own timestamps are dropped."""

    path: Path

    @property
    def node(self):
        return self.path.stem

    def blocks(self, times, faults):
        for name, labels, value in parse_exposition(self.path.read_text(encoding="utf-8")):
            yield SeriesBlock(labels, times, {name: value})


def capture(path, honor_labels=False, **target_labels):
    """By default the file's stem is both the job and the host."""
    path = Path(path)
    return Capture(
        SimulatedScrape({"job": path.stem, "instance": f"{path.stem}:9400", **target_labels}, honor_labels), path
    )


def parse_exposition(text):
    for line in map(str.strip, text.splitlines()):
        if line and not line.startswith("#"):
            name, labels, value = _SAMPLE.fullmatch(line).groups()
            yield name, {key: _unescape(raw) for key, raw in _LABEL.findall(labels or "")}, float(value)


def _unescape(text):
    return re.sub(r"\\(.)", lambda found: "\n" if found[1] == "n" else found[1], text)


def rule_groups(*paths):
    """The groups of rule files, plain or PrometheusRule."""
    documents = [each for path in paths for each in yaml.safe_load_all(Path(path).read_text(encoding="utf-8")) if each]
    return [group for document in documents for group in document.get("spec", document)["groups"]]


@dataclass(frozen=True)
class Prometheus:
    url: str
    start: float
    end: float  # the time of the last scrape
    step: float

    @property
    def major_version(self):
        return int(json.loads(request(f"{self.url}/api/v1/status/buildinfo"))["data"]["version"].split(".")[0])

    def query(self, expr, time=None):
        """The API's `result`: [{"metric": {...}, "value": [time, "text"]}]. A refused query raises DashgenError."""
        return api(self.url, "query", query=expr, time=self.end if time is None else time)["result"]

    def query_range(self, expr, start=None, end=None, step=None):
        """The API's `result`, by default over all the data."""
        start, end = self.start if start is None else start, self.end if end is None else end
        return api(self.url, "query_range", query=expr, start=start, end=end, step=step or self.step)["result"]

    def value(self, expr, time=None):
        """The number of a query that must give exactly one."""
        result = self.query(expr, time)
        assert len(result) == 1, f"{len(result)} series from {expr}"
        return float(result[0]["value"][1])


@contextmanager
def prometheus(fleet=None, *, series=(), captures=(), rules=(), end=None, span=3600, step=30, port=0):
    """`captures` are paths or `capture(...)`; `rules` are rule groups, replayed over the history.

    A fleet brings its own end, span and step.
    """
    fleet = fleet or SimulatedFleet((), last_minute() if end is None else end, span, step)
    saved = tuple(each if isinstance(each, Capture) else capture(each) for each in captures)
    times = fleet.times
    with (
        tempfile.TemporaryDirectory(prefix="dashgen-test-") as folder,
        servers.prometheus(Path(folder), port) as server,
    ):
        backfill(server.url, fleet)
        backfill(server.url, SimulatedFleet(saved, fleet.end), times)
        write_blocks(server.url, (block for each in series for block in Series(*each).blocks(times)), times)
        replay(server.url, rules, times)
        yield Prometheus(server.url, times[0], fleet.end, fleet.step)


def main():
    parser = argparse.ArgumentParser(description="Serve simulated or saved data from a real Prometheus.")
    parser.add_argument("--rules", nargs="+", default=[], metavar="FILE", help="add what these rules would produce")
    parser.add_argument("--capture", nargs="+", default=[], metavar="FILE", help="serve these instead of the showcase")
    parser.add_argument("--healthy", action="store_true", help="leave out the showcase's faults")
    parser.add_argument("--hours", type=float, default=1, help="of history (default: 1)")
    parser.add_argument("--port", type=int, default=0)
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    span = args.hours * 3600
    fleet = None if args.capture else showcase(faults=not args.healthy, span=span)
    serving = prometheus(fleet, captures=args.capture, rules=rule_groups(*args.rules), span=span, port=args.port)
    with suppress(KeyboardInterrupt), serving as server:
        print(f"--prometheus {server.url} --time {server.end:.0f}", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
