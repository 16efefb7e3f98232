"""Opening each exporter's pages on a simulated fleet, against NVIDIA's own dashboard on as many simulated GPUs."""

import json
import sys
from collections.abc import Iterator

from benchmarks.figure import Figure
from benchmarks.opening import PEER, cost, opening_queries
from dashgen.demo.replay import Replay
from dashgen.demo.sim.exporters import EXPORTERS
from dashgen.demo.sim.sized import sized
from tests.support.grafana_queries import Query
from tests.support.prometheus import Prometheus, prometheus
from tests.support.shared import ABSENT, SHARED
from tests.support.site import build, only, rule_groups

MOST_DEVICES = 4096  # storing the helper series of more would take an hour
ROUNDS = 3


def measure(devices: int) -> Iterator[Figure]:
    if not SHARED.is_dir():
        print(f"Skipped the other exporters' pages, which are timed against NVIDIA's. {ABSENT}.", file=sys.stderr)
        return
    devices = min(devices, MOST_DEVICES)
    with prometheus(sized(devices, ["dcgm"])) as gpus:
        baseline = opening_queries(json.loads(PEER.read_text("utf-8")))
        for name in EXPORTERS:
            if name != "dcgm":  # query_cost.py has its pages
                yield from _pages(name, devices, gpus, baseline)


def _pages(name: str, devices: int, gpus: Prometheus, baseline: list[Query]) -> Iterator[Figure]:
    documents = build(only(EXPORTERS[name].catalog))
    fleet = sized(devices, [name])
    with prometheus(fleet) as server:
        Replay(server.url, rule_groups(documents)).advance(fleet.times[::2], alerts=False)  # once a minute
        runs = [(gpus, baseline), *((server, opening_queries(page.model, server)) for page in documents.dashboards)]
        # The baseline takes its turn in every round, since the machine's speed drifts.
        rounds = [[cost(*run).seconds for run in runs] for _ in range(ROUNDS)]
    peer, *pages = map(min, zip(*rounds, strict=True))
    for page, seconds in zip(documents.dashboards, pages, strict=True):
        yield Figure(
            f"{page.uid} on {name}: time over NVIDIA's", seconds / peer, 1, f"of {peer:.1f} s, at {devices:,} devices"
        )
