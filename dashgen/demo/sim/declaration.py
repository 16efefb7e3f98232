"""What an exporter declares in order to be simulated."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.faults import EXPORTER_FAULTS, FaultKind
from dashgen.demo.sim.fleet import SimulatedTarget
from dashgen.dsl.version import Version, parse_version

DEVICES_PER_NODE = 8


@dataclass(frozen=True)
class Allotment:
    """One exporter's part of one cluster of a sized fleet."""

    build: Builder
    devices: int
    versions: Iterator[str]  # endless; nodes take them in turn
    fields: str  # which optional metrics are switched on, for an exporter that has field sets
    prefix: str  # keeps node names apart in a fleet of several clusters

    def nodes(self, stem: str) -> Iterator[tuple[str, int, int]]:
        """Each node's name, devices and job size."""
        for number, first in enumerate(range(0, self.devices, DEVICES_PER_NODE)):
            count = min(DEVICES_PER_NODE, self.devices - first)
            yield f"{self.prefix}{stem}-{number + 1:02}", count, min(count, 4 if number % 4 == 1 else DEVICES_PER_NODE)


def by_cluster(east: Callable[[Builder], None], west: Callable[[Builder], None]) -> Callable[[Builder], None]:
    """A `showcase` from a function for each of its clusters."""
    return lambda build: (east if build.cluster == "east" else west)(build)


@dataclass(frozen=True)
class SimulatedExporter:
    target_type: type[SimulatedTarget]  # gives the name, the series and the faults
    showcase: Callable[[Builder], None]  # adds nodes and faults; called for cluster "east", then "west"
    weight: int = 0  # its share of a sized fleet's devices; 0 if it only describes other exporters' nodes
    add_nodes: Callable[[Allotment], None] = lambda allotment: None
    # Called once every exporter has added its nodes, to report on any of `allotment.build.machines`.
    observe_nodes: Callable[[Allotment], None] = lambda allotment: None
    versions: tuple[str, ...] = ()  # oldest first
    default_version: str = ""
    one_version_because: str = ""  # why a cluster cannot mix versions, if it cannot
    pinned_as: tuple[tuple[str, str], ...] = ()  # versions that a site's pin calls by another number
    field_sets: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.target_type.exporter

    @property
    def catalog(self) -> str:
        return self.target_type.catalog_name()

    @property
    def fault_kinds(self) -> tuple[FaultKind, ...]:
        return (*self.target_type.own_faults, *EXPORTER_FAULTS)

    def nearest_version(self, pin: Version) -> str:
        """The newest simulated version that is not after the pin, or else the oldest. Empty if it has none."""
        numbered = [version for version in self.versions if version[0].isdigit()]
        reached = [each for each in numbered if parse_version(dict(self.pinned_as).get(each, each)) <= pin]
        return reached[-1] if reached else next(iter(numbered), "")
