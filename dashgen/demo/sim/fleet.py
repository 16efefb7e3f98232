"""Scrape targets: what each exposes, and what Prometheus would store of it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import ClassVar, NamedTuple

from dashgen.demo.sim.faults import (
    DEAD_EXPORTER,
    EXPORTER_FAULTS,
    EXPORTER_RESTART,
    FLAKY_SCRAPE,
    FROZEN_EXPORTER,
    Fault,
    FaultKind,
)
from dashgen.demo.sim.machine import Machine

Labels = Mapping[str, str]
Values = list[float] | float  # one for each time, or one for all
Readings = dict[str, Values]  # by metric name
# A flaky target fails in one slot of five. Scrapes 5, 10, 15, 30 or 60 s apart all meet that slot every fifth time.
FLAKY_SLOT_SECONDS, FLAKY_SLOTS = 5, 5


class SeriesBlock(NamedTuple):
    """Metrics that have the same labels at the same consecutive times. Columns keep a large backfill fast."""

    labels: Labels
    times: Sequence[float]
    readings: Readings
    timestamped: bool = False  # the exporter sends `times` itself, so Prometheus writes no stale marker


class ScrapedSample(NamedTuple):
    name: str
    labels: Labels
    value: float
    timestamp: float | None = None


def scale(values: Values, factor: float) -> Values:
    return [value * factor for value in values] if isinstance(values, list) else values * factor


def add(first: Values, second: Values) -> Values:
    if isinstance(first, list):
        others = second if isinstance(second, list) else [second] * len(first)
        return [one + other for one, other in zip(first, others, strict=True)]
    return add(second, first) if isinstance(second, list) else first + second


def time_steps(start: float, stop: float, step: float) -> list[float]:
    """As `range`, for times."""
    return [start + count * step for count in range(math.ceil((stop - start) / step))]


def ip_address(network: int, number: int) -> str:
    return f"10.{network}.{number // 250}.{number % 250 + 1}"


def pod_address(number: int, restarts: int = 0) -> str:
    return ip_address((42 + restarts) % 256, number)


def pod_name(app: str, number: int, restarts: int = 0) -> str:
    return f"{app}-{(number + restarts * 10_007) * 40_503 % 2**20:05x}"


@dataclass(frozen=True)
class SimulatedScrape:
    """What Prometheus is told about a target."""

    labels: Labels  # job, instance and whatever else service discovery adds
    honor_labels: bool = False
    pod_number: int = 0  # unique in the fleet; 0 if the exporter does not run as a pod
    host_address: bool = False  # `instance` is the node's address, not the pod's

    def restarted(self, restarts: int) -> "SimulatedScrape":
        """The scrape of the pod that has taken over after so many restarts."""
        if not (restarts and self.pod_number):
            return self
        labels = {**self.labels, "pod": pod_name(self.labels["container"], self.pod_number, restarts)}
        if not self.host_address:
            labels["instance"] = f"{pod_address(self.pod_number, restarts)}:{labels['instance'].rpartition(':')[2]}"
        return replace(self, labels=labels)

    def stored(self, exposed: Labels) -> dict[str, str]:
        if self.honor_labels:
            merged = {**self.labels, **exposed}
        else:
            moved = {f"exported_{name}": exposed[name] for name in self.labels if exposed.get(name)}
            merged = {**exposed, **moved, **self.labels}
        return {name: value for name, value in merged.items() if value}


@dataclass(frozen=True)
class SimulatedTarget(ABC):
    exporter: ClassVar[str] = ""
    catalog: ClassVar[str] = ""  # the catalog whose settings apply, if that is not the exporter's name
    own_faults: ClassVar[tuple[FaultKind, ...]] = ()  # those that `blocks` or the machine's jobs show
    scrape: SimulatedScrape

    @classmethod
    def catalog_name(cls) -> str:
        return cls.catalog or cls.exporter

    @property
    @abstractmethod
    def node(self) -> str:
        """The name by which a fault finds this target."""

    @property
    def machines(self) -> Sequence[Machine]:
        """The machines that it reports on."""
        return ()

    @abstractmethod
    def blocks(self, times: Sequence[float], faults: Sequence[Fault]) -> Iterator[SeriesBlock]:
        """What scrapes at `times` would return, oldest first for each series."""

    def shows(self, kind: str) -> bool:
        """Whether this hardware, version and field set would show one of `own_faults`."""
        return True

    def device_count(self, machine: Machine) -> int:
        """How many things on the machine a fault can choose between: its accelerators, or its network ports."""
        return machine.devices

    def begun(self, kind: FaultKind, time: float, faults: Sequence[Fault]) -> list[Fault]:
        """The faults of this kind that the exporter itself has, or has had, at `time`."""
        own = (kind.name, self.exporter, self.node)
        return [fault for fault in faults if (fault.kind, fault.exporter, fault.node) == own and fault.start <= time]


class _ExporterState(NamedTuple):
    restarts: int
    answers: bool
    frozen_at: float | None


@dataclass(frozen=True)
class NodeTarget(SimulatedTarget):
    """An exporter that runs on the machine it reports on."""

    machine: Machine

    @property
    def node(self) -> str:
        return self.machine.name

    @property
    def machines(self) -> Sequence[Machine]:
        return (self.machine,)


@dataclass(frozen=True)
class ClusterTarget(SimulatedTarget):
    """An exporter that reports on many machines, and so has a name of its own."""

    name: str

    @property
    def node(self) -> str:
        return self.name


@dataclass(frozen=True)
class SimulatedFleet:
    targets: tuple[SimulatedTarget, ...]
    end: float  # history runs up to here; the fleet itself goes on
    span: float = 3600
    step: float = 30
    faults: tuple[Fault, ...] = ()
    past_faults: tuple[Fault, ...] = ()  # of devices: they show in the history, but are not rehearsed

    @property
    def times(self) -> list[float]:
        return [self.end - back * self.step for back in range(int(self.span // self.step), -1, -1)]

    @property
    def devices(self) -> int:
        return sum({machine.number: machine.devices for each in self.targets for machine in each.machines}.values())

    def with_faults(self, *faults: Fault) -> "SimulatedFleet":
        known = {
            (target_type.exporter, kind.name): kind
            for target_type in {type(target) for target in self.targets}
            for kind in (*target_type.own_faults, *EXPORTER_FAULTS)
        }
        for fault in faults:
            if (fault.exporter, fault.kind) not in known:
                raise ValueError(f"this fleet has no fault {fault.kind!r} for {fault.exporter!r}")
        defined = (replace(fault, definition=known[fault.exporter, fault.kind]) for fault in faults)
        return replace(self, faults=(*self.faults, *defined))

    def scrape_at(self, target: SimulatedTarget, time: float) -> SimulatedScrape:
        """What service discovery says of the target at `time`."""
        return target.scrape.restarted(self._state(target, time).restarts)

    def exposed(self, target: SimulatedTarget, time: float) -> list[ScrapedSample] | None:
        """One scrape of the target, or None if it does not answer."""
        state = self._state(target, time)
        return list(_samples(self._served(target, [time], state))) if state.answers else None

    def stored(self, time: float) -> list[ScrapedSample]:
        """What one scrape of every target adds to Prometheus."""
        return [sample for target in self.targets for sample in _samples(self.history(target, [time]))]

    def history(self, target: SimulatedTarget, times: Sequence[float]) -> Iterator[SeriesBlock]:
        """What Prometheus would store from scrapes at `times`, with target labels and `up`."""
        for state, group in groupby(times, lambda time: self._state(target, time)):
            run, scrape = list(group), target.scrape.restarted(state.restarts)
            yield SeriesBlock(scrape.stored({}), run, {"up": float(state.answers)})
            if state.answers:
                for block in self._served(target, run, state):
                    yield block._replace(labels=scrape.stored(block.labels))

    def _state(self, target: SimulatedTarget, time: float) -> _ExporterState:
        if not self.faults:
            return _ExporterState(0, True, None)

        def active(kind: FaultKind) -> list[Fault]:
            return [fault for fault in target.begun(kind, time, self.faults) if fault.active(time)]

        flaky = any(fault.elapsed(time) // FLAKY_SLOT_SECONDS % FLAKY_SLOTS == 0 for fault in active(FLAKY_SCRAPE))
        return _ExporterState(
            restarts=len(target.begun(EXPORTER_RESTART, time, self.faults)),
            answers=not (flaky or active(DEAD_EXPORTER) or active(EXPORTER_RESTART)),
            frozen_at=min((fault.start for fault in active(FROZEN_EXPORTER)), default=None),
        )

    def _served(self, target: SimulatedTarget, times: Sequence[float], state: _ExporterState) -> Iterator[SeriesBlock]:
        faults = (*self.past_faults, *self.faults)
        if state.frozen_at is None:
            yield from target.blocks(times, faults)
            return
        for block in target.blocks([state.frozen_at], faults):
            # An exporter that sends its own timestamps repeats those too, so Prometheus gets no new sample.
            still: Readings = {name: _first(values) for name, values in block.readings.items()}
            yield block if block.timestamped else SeriesBlock(block.labels, times, still)


def _first(values: Values) -> float:
    return values[0] if isinstance(values, list) else values


def _samples(blocks: Iterable[SeriesBlock]) -> Iterator[ScrapedSample]:
    for labels, times, readings, timestamped in blocks:
        for name, values in readings.items():
            yield ScrapedSample(name, labels, float(_first(values)), times[0] if timestamped else None)
