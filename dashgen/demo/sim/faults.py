"""Faults that can be put on a simulated fleet, and the kinds that several exporters share."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from dashgen.demo.sim.machine import Machine


class FaultJob(NamedTuple):
    """A job that a fault puts on its device, in place of the scheduled ones."""

    name: str
    load: float  # 0 to 1
    memory: float  # 0 to 1
    load_of_peers: float | None = None  # if given, the job also takes the node's other devices


@dataclass(frozen=True)
class FaultKind:
    name: str
    summary: str
    whole_node: bool = False  # it cannot be put on one device
    all_devices: bool = False  # it hits every device, unless the user names one
    backdated_by: float = 180  # seconds, when it is there from the demo's start
    lasts: float = math.inf  # seconds, if it ends by itself
    job: FaultJob | None = None
    evicts_jobs: bool = False
    prefers: "Callable[[Machine], bool]" = lambda machine: True  # where it goes when the user names no node
    hint: str = "Choose another node, or start with --fields all"  # for a fleet that would not show it


# Faults of the exporter itself. Every target can have them, and needs no code for them.
DEAD_EXPORTER = FaultKind("dead-exporter", "scrapes fail", whole_node=True)
FLAKY_SCRAPE = FaultKind("flaky-scrape", "every fifth scrape fails", whole_node=True)
EXPORTER_RESTART = FaultKind(
    "exporter-restart", "a new pod replaces the exporter, and serves after 30 s", whole_node=True, lasts=30
)
FROZEN_EXPORTER = FaultKind(
    "frozen-exporter", "the exporter answers, but repeats its last readings", whole_node=True, backdated_by=1800
)
EXPORTER_FAULTS = (DEAD_EXPORTER, FLAKY_SCRAPE, EXPORTER_RESTART, FROZEN_EXPORTER)

OVERHEATING = FaultKind("overheating", "core and memory run far too hot")
LOST_DEVICE = FaultKind("lost-device", "a device vanishes while its exporter answers", backdated_by=600)
FLAPPING_LINK = FaultKind("flapping-link", "a link to other devices keeps retraining")
UNCORRECTED_ECC = FaultKind("uncorrected-ecc", "an uncorrected memory error every two minutes")
IDLE_ALLOCATION = FaultKind(
    "idle-allocation", "a job holds a device and does nothing", backdated_by=3 * 3600, job=FaultJob("notebook", 0, 0.4)
)
STRAGGLER = FaultKind(
    "straggler",
    "one device lags the others of its job",
    backdated_by=3000,
    job=FaultJob("pretrain", 0.25, 0.8, load_of_peers=0.98),
    prefers=lambda machine: bool(machine.slurmd),  # only Slurm tells which devices belong to one job
)


@dataclass(frozen=True)
class Fault:
    kind: str
    exporter: str
    node: str
    start: float
    end: float = math.inf  # the repair: flags and codes clear, counters keep what they counted
    device: int | None = 0  # None: every device of the node
    # What `kind` means. SimulatedFleet.with_faults looks it up among the exporter's kinds.
    definition: FaultKind = field(default=FaultKind("", ""), compare=False, repr=False)

    def earlier(self, seconds: float) -> "Fault":
        return replace(self, start=self.start - seconds, end=self.end - seconds)

    def active(self, time: float) -> bool:
        return self.start <= time < self.end

    def hits(self, device: int) -> bool:
        return self.device in (None, device) or self.definition.whole_node

    def elapsed(self, time: float) -> float:
        return max(0.0, min(time, self.end) - self.start)
