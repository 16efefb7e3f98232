"""A small fleet with every exporter, version, kind of hardware and optional field mixed."""

import time

from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.exporters import EXPORTERS
from dashgen.demo.sim.fleet import SimulatedFleet

HONOR_LABELS = {"east": False, "west": True}  # by cluster


def last_minute() -> float:
    return time.time() // 60 * 60


def showcase(
    *, faults: bool = True, end: float | None = None, span: float = 3600, step: float = 30, seed: int = 0
) -> SimulatedFleet:
    """The same jobs and faults lie the same time before `end`, whatever `end` is."""
    build = Builder(last_minute() if end is None else end, seed)
    for build.cluster, build.honor_labels in HONOR_LABELS.items():
        # Exporters with no nodes of their own go last, so that they find everyone else's.
        for exporter in sorted(EXPORTERS.values(), key=lambda each: not each.weight):
            exporter.showcase(build)
    return SimulatedFleet(tuple(build.targets), build.end, span, step).with_faults(*(build.faults if faults else ()))
