"""Scrape targets: what each exposes, and what Prometheus would store of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import ClassVar, NamedTuple

from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.machine import Machine

Labels = Mapping[str, str]
Values = list[float] | float  # one for each time, or one for all
Readings = dict[str, Values]  # by metric name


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


@dataclass(frozen=True)
class ScrapeSettings:
    """What Prometheus is told about a target."""

    labels: Labels  # job, instance and whatever else service discovery adds
    honor_labels: bool = False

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
    scrape: ScrapeSettings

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
        """Whether this hardware, version and field set would show a fault that its exporter can have."""
        return True

    def answers(self, time: float, faults: Sequence[Fault]) -> bool:
        return not any(
            fault.kind == "dead-exporter" and (fault.exporter, fault.node) == (self.exporter, self.node)
            for fault in faults
            if fault.active(time)
        )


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
class SimulatedFleet:
    targets: tuple[SimulatedTarget, ...]
    end: float  # history runs up to here; the fleet itself goes on
    span: float = 3600
    step: float = 30
    faults: tuple[Fault, ...] = ()

    @property
    def times(self) -> list[float]:
        return [self.end - back * self.step for back in range(int(self.span // self.step), -1, -1)]

    @property
    def devices(self) -> int:
        return sum({machine.number: machine.devices for each in self.targets for machine in each.machines}.values())

    def with_faults(self, *faults: Fault) -> "SimulatedFleet":
        return replace(self, faults=(*self.faults, *faults))

    def exposed(self, target: SimulatedTarget, time: float) -> list[ScrapedSample] | None:
        """One scrape of the target, or None if it does not answer."""
        return list(_samples(target.blocks([time], self.faults))) if target.answers(time, self.faults) else None

    def stored(self, time: float) -> list[ScrapedSample]:
        """What one scrape of every target adds to Prometheus."""
        return [sample for target in self.targets for sample in _samples(self.history(target, [time]))]

    def history(self, target: SimulatedTarget, times: Sequence[float]) -> Iterator[SeriesBlock]:
        """What Prometheus would store from scrapes at `times`, with target labels and `up`."""
        for answers, group in groupby(times, lambda time: target.answers(time, self.faults)):
            run = list(group)
            yield SeriesBlock(target.scrape.stored({}), run, {"up": float(answers)})
            if answers:
                for block in target.blocks(run, self.faults):
                    yield block._replace(labels=target.scrape.stored(block.labels))


def _samples(blocks: Iterable[SeriesBlock]) -> Iterator[ScrapedSample]:
    for labels, times, readings, timestamped in blocks:
        for name, values in readings.items():
            value = values[0] if isinstance(values, list) else values
            yield ScrapedSample(name, labels, float(value), times[0] if timestamped else None)
