"""Opening the overviews and evaluating the rules on a large NVIDIA fleet, against NVIDIA's own dashboard."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.figure import Figure
from benchmarks.opening import PEER, cost, opening_queries
from dashgen.demo.replay import replay
from dashgen.demo.sim.sized import sized
from dashgen.dsl.document import Json
from dashgen.dsl.site import Site
from tests.support.grafana_queries import queries
from tests.support.prometheus import Prometheus, prometheus
from tests.support.shared import ABSENT, ROOT, SHARED
from tests.support.site import build, dashboard, default_build, shown

ROUNDS = 5
SMALL_FLEET = 128  # enough for counts of samples, which grow in proportion
OVERVIEWS = ("dcgm", "fleet")
# Each with the most time that it may take, over that of opening NVIDIA's dashboard.
PAGES = dict.fromkeys(OVERVIEWS, 0.8) | dict.fromkeys(
    ("dcgm-health", "dcgm-workloads", "dcgm-node", "efficiency", "usage", "reliability", "job"), 1.0
)
RULE_FILES = {"dcgm": 1.2, "fleet": 1.0}


def measure(devices: int) -> Iterator[Figure]:
    if SHARED.is_dir():
        yield from _default_settings(devices)
    else:
        print(f"Skipped the comparisons with NVIDIA's dashboard. {ABSENT}.", file=sys.stderr)
    yield from _recorded(devices)


def _fleet_cost(devices: int, hours: int, *pages: Path) -> list[Json]:
    """The cost of each page, and then of each rule file."""
    command = [sys.executable, SHARED / "tools" / "fleet_cost.py", f"--gpus={devices}", f"--hours={hours}", "--json"]
    rules = [ROOT / "out" / "rules" / f"{name}.yaml" for name in RULE_FILES]
    costs: list[Json] = json.loads(subprocess.check_output([*command, *pages, "--rules", *rules]))
    return costs


def _default_settings(devices: int) -> Iterator[Figure]:
    pages = [ROOT / "out" / "dashboards" / f"dashgen-{name}.json" for name in PAGES]
    runs = [_fleet_cost(devices, 1, PEER, *pages) for _ in range(ROUNDS)]

    def quickest(index: int) -> float:
        """Each query's best round. Other load on the machine can only add time."""
        return float(
            sum(
                min(part["seconds"] for part in parts)
                for parts in zip(*(run[index]["parts"] for run in runs), strict=True)
            )
        )

    def timed(what: str, index: int, target: float) -> Figure:
        ratios = sorted(run[index]["seconds"] / run[0]["seconds"] for run in runs)
        detail = f"of {quickest(0):.1f} s; single rounds {ratios[0]:.2f} to {ratios[-1]:.2f}"
        return Figure(what, quickest(index) / quickest(0), target, detail)

    for index, (name, target) in enumerate(PAGES.items(), 1):
        yield timed(f"{name}: time over NVIDIA's", index, target)
        if name in OVERVIEWS:
            size = runs[0][index]["bytes"]
            yield Figure(f"{name}: bytes over NVIDIA's", size / runs[0][0]["bytes"], 0.002, f"{size:,} bytes")
            yield Figure(f"{name}: most series in a panel", runs[0][index]["max_series"], 25)
    for index, (name, target) in enumerate(RULE_FILES.items(), 1 + len(PAGES)):
        yield timed(f"{name}.yaml once: time over opening NVIDIA's", index, target)
    samples = sum(each["samples"] for each in _fleet_cost(SMALL_FLEET, 26))
    yield Figure("both files once, with 26 hours of history: samples a GPU", samples / SMALL_FLEET, 600)


def _recorded(devices: int) -> Iterator[Figure]:
    fleet, documents = sized(devices, ["dcgm"]), build(Site(recording_rules=True))
    groups = documents.rules[-1].groups
    with prometheus(fleet) as server:
        replay(server.url, groups, fleet.times[::2])  # once a minute
        ours = {}
        for name in OVERVIEWS:
            if shown(server, dashboard(documents, name), "Devices") != devices:
                raise RuntimeError("the recorded series are incomplete, and would be quick for the wrong reason")
            ours[name] = _open(server, dashboard(documents, name))
            plain = _open(server, dashboard(default_build(), name))
            yield Figure(
                f"{name}: time with recording rules over without", ours[name] / plain, None, f"of {plain:.1f} s"
            )
        if not SHARED.is_dir():
            return
        peer = _open(server, json.loads(PEER.read_text("utf-8")))
        for name, seconds in ours.items():
            yield Figure(f"{name} with recording rules: time over NVIDIA's", seconds / peer, 0.15, f"of {peer:.1f} s")
        any_query = queries(dashboard(documents, "dcgm"))[0]
        rules = [replace(any_query, expr=rule["expr"], instant=True) for group in groups for rule in group["rules"]]
        yield Figure("all recording rules once: time over opening NVIDIA's", cost(server, rules).seconds / peer)


def _open(server: Prometheus, model: Json) -> float:
    return min(cost(server, opening_queries(model)).seconds for _ in range(3))
