"""What each target serves. Its size grows with the targets, never with the series."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from dashgen.doctor.exposition import Damage
from dashgen.doctor.plan import ReadPlan, SiteCatalog
from dashgen.dsl.errors import DashgenError
from dashgen.dsl.exporter import WORKLOAD_LABELS
from dashgen.dsl.regex import accepts
from dashgen.dsl.site import Matcher

MAX_TARGETS = 50_000
MAX_UNKNOWN_NAMES = 200
VALUES_KEPT = 3  # for each label and target: enough for an empty one, the exporter's own pod and a workload
MODELS_KEPT = 100  # one target may report on a whole cluster


class Address(NamedTuple):
    file: str
    cluster: str
    job: str
    instance: str
    host: str = ""  # tells apart the scrapes that were joined into one file

    def __str__(self) -> str:
        return self.host or self.instance or self.file


class SeriesKind(NamedTuple):
    """Series that no query tells apart: they have one name, and fail the same matchers."""

    name: str
    failed: tuple[Matcher, ...]


@dataclass(slots=True, eq=False)
class SeenTarget:
    address: Address
    series_kinds: int = 0  # a bit set, which Inventory.series_kinds() decodes
    values: dict[str, tuple[str, ...]] = field(default_factory=dict)
    device: tuple[str, ...] = ()  # the lowest device key, which two scrapes of one machine share
    patchy: frozenset[str] = frozenset()  # names that only some of its devices have

    @property
    def raw(self) -> bool:
        """Straight from the exporter, without the labels that a scrape adds."""
        return bool(self.address.file) and not (self.address.job or self.address.instance)

    def value(self, *labels: str) -> str:
        """The value of the last of these labels that is not empty."""
        return next((value for label in reversed(labels) for value in self.values.get(label, ()) if value), "")


@dataclass(slots=True)
class UpSeries:
    """What `up` says of a target."""

    labels: dict[str, str]
    copies: int = 0


class Inventory:
    def __init__(self, plan: ReadPlan, source: str, live: bool = False) -> None:
        self.plan = plan
        self.source = source
        self.live = live
        self.targets: dict[SiteCatalog, dict[Address, SeenTarget]] = {
            site_catalog: {} for site_catalog in plan.site_catalogs
        }
        self.scrapes: dict[Address, UpSeries] = {}
        self.foreign: set[str] = set()  # the uncatalogued names that queries read and the server has
        self.damage = Damage()
        # Only a live server can tell these.
        self.down: set[Address] = set()
        self.intervals: dict[Address, float] = {}  # seconds, for one target of each job
        self.stale: set[SiteCatalog] = set()  # with samples in the last hour, but none that a query sees now
        self.warnings: list[str] = []
        self._bits: dict[SeriesKind, int] = {}
        self._unknown: set[str] = set()

    def add(self, name: str, labels: Mapping[str, str], file: str = "") -> SeenTarget | None:
        """Returns the series' target, if the name is a catalog's."""
        site_catalog = self.plan.owner(name)
        if site_catalog is None:
            return None
        if name not in self.plan.known and name not in self.plan.lookalikes and name not in self._unknown:
            if len(self._unknown) >= MAX_UNKNOWN_NAMES:
                return None
            self._unknown.add(name)
        target = self._target(site_catalog, labels, file)
        failed = tuple(m for m in self.plan.matchers.get(name, ()) if not _passes(m, labels, site_catalog, target))
        target.series_kinds |= self._bits.setdefault(SeriesKind(name, failed), 1 << len(self._bits))
        if name not in self.plan.known:
            return None
        values = target.values
        for label in site_catalog.labels:
            if (value := labels.get(label)) is not None:
                seen = values.get(label, ())
                if value not in seen and len(seen) < (
                    MODELS_KEPT if label in site_catalog.model_labels else VALUES_KEPT
                ):
                    values[label] = (*seen, value)
        if name in site_catalog.markers:
            device = tuple(labels.get(label, "") for label in site_catalog.device_labels)
            whole = sum(map(bool, device))
            if whole and (-whole, device) < (-sum(map(bool, target.device)), target.device):
                target.device = device
        return target

    def add_scrape(self, labels: Mapping[str, str], copies: int = 1, file: str = "") -> None:
        if len(self.scrapes) < MAX_TARGETS:
            own = {name: labels[name] for name in WORKLOAD_LABELS if name in labels}
            self.scrapes.setdefault(self.address(labels, file), UpSeries(own)).copies += copies

    def address(self, labels: Mapping[str, str], file: str = "", host: str = "") -> Address:
        cluster = labels.get(self.plan.site.cluster_label, "")
        return Address(file, cluster, labels.get("job", ""), labels.get("instance", ""), host)

    def series_kinds(self, bits: int) -> Iterator[SeriesKind]:
        return (series_kind for series_kind, bit in self._bits.items() if bit & bits)

    def _target(self, site_catalog: SiteCatalog, labels: Mapping[str, str], file: str) -> SeenTarget:
        host = ""
        if file and site_catalog.catalog.signals and "instance" not in labels:
            host = next((labels[name] for name in site_catalog.node_labels if name in labels), "")
        address, targets = self.address(labels, file, host), self.targets[site_catalog]
        if target := targets.get(address):
            return target
        if len(targets) >= MAX_TARGETS:
            raise DashgenError(
                f"{self.source} has over {MAX_TARGETS:,} {site_catalog.name} targets: read a part at a time"
            )
        return targets.setdefault(address, SeenTarget(address))


def _passes(matcher: Matcher, labels: Mapping[str, str], site_catalog: SiteCatalog, target: SeenTarget) -> bool:
    label = matcher.label
    if target.raw:
        if matcher in site_catalog.settings.selector and site_catalog.set_by_scrape(label):
            return True
        label = label.removeprefix("exported_")
        if label not in labels and label not in site_catalog.own_labels:
            return True
    return accepts(matcher, labels.get(label, ""))
