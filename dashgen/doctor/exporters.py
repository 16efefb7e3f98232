"""Which targets are which exporter. Those that look alike form a cohort, which is diagnosed once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dashgen.doctor.inventory import Inventory, SeenTarget, SeriesKind
from dashgen.doctor.plan import SiteCatalog
from dashgen.doctor.versions import Versions, infer, milestone_of, reads_all
from dashgen.dsl.errors import DashgenError
from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.scrape_target import ScrapeTarget
from dashgen.dsl.site import Matcher
from dashgen.dsl.version import Version


class Traits(NamedTuple):
    """All that a diagnosis depends on. Targets with equal traits get the same one."""

    series_kinds: int  # a bit set, as in SeenTarget
    models: frozenset[str]
    labels: frozenset[str]  # seen at all, even empty
    filled: frozenset[str]  # with a value that the exporter gave, not the scrape
    stated_version: str
    raw: bool  # straight from the exporter, without a scrape's labels
    patchy: frozenset[str]  # names that only some of its devices have


@dataclass(frozen=True, eq=False)
class Cohort:
    """The targets of one exporter that have the same traits."""

    site_catalog: SiteCatalog
    targets: Sequence[SeenTarget]
    traits: Traits
    failures: Mapping[str, Sequence[tuple[Matcher, ...]]]  # by name: the matchers that each kind of series fails

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(name for name in self.failures if name in self.site_catalog.metrics)

    @cached_property
    def metrics(self) -> frozenset[MetricFacts]:
        return frozenset(self.site_catalog.metrics[name] for name in self.names)

    @cached_property
    def endpoints(self) -> frozenset[ScrapeTarget]:
        """Which of the catalog's scrape targets these are, where its metrics tell them apart."""
        own = [metric for metric in self.metrics if not metric.only_with or metric.only_with in self.metrics]
        return frozenset(metric.target for metric in own if metric.target)

    def should_serve(self, metric: MetricFacts) -> bool:
        return metric.target is None or metric.target in self.endpoints or metric in self.metrics

    @cached_property
    def versions(self) -> Versions:
        traits = self.traits
        return infer(self.site_catalog, self.names, traits.labels, traits.stated_version, traits.raw)

    @cached_property
    def likely_versions(self) -> tuple[Version, ...]:
        """The possible versions that agree with the site's pin. Later ones count, as init pins the oldest that fits."""
        site_catalog, pin, possible = self.site_catalog, self.site_catalog.settings.version, self.versions.possible
        if not pin or (oldest := milestone_of(pin, site_catalog)) not in possible:
            return possible
        return tuple(version for version in possible if version >= oldest and reads_all(site_catalog, pin, version))

    @property
    def has_marker(self) -> bool:
        return not self.names.isdisjoint(self.site_catalog.markers)

    @property
    def lacks_the_hardware(self) -> bool:
        return bool(self.metrics) and self.metrics.issubset(self.site_catalog.catalog.on_every_host)

    @cached_property
    def selected(self) -> bool:
        selector = set(self.site_catalog.settings.selector)
        return any(selector.isdisjoint(failed) for name in self.names for failed in self.failures[name])

    @property
    def divided(self) -> bool:
        return not self.traits.filled.isdisjoint(self.site_catalog.catalog.exporter.part_key)

    @property
    def scheme(self) -> str:
        """How workloads are labelled; empty if no series shows it."""
        for label in self.site_catalog.catalog.exporter.labels:
            filled = [source.scheme for source in label.sources if source.name in self.traits.filled]
            if filled and filled[-1]:
                return filled[-1]
        return ""

    def misses_devices(self, name: str) -> bool:
        """Whether some devices lack this name although their model and mode should have it."""
        metric = self.site_catalog.metrics[name]
        excused = any(map(metric.hardware.excludes, self.traits.models)) or (self.divided and metric.absent_when)
        return name in self.traits.patchy and not excused

    def lacks_hardware_for(self, metric: MetricFacts) -> bool:
        return bool(self.traits.models) and all(map(metric.hardware.excludes, self.traits.models))


@dataclass(frozen=True, eq=False)
class FoundExporter:
    """A catalog whose exporter is in the data, with its cohorts."""

    site_catalog: SiteCatalog
    cohorts: Sequence[Cohort]  # those that the site's queries are meant to read
    left_out: Sequence[Cohort]  # by the site's selector
    impostors: Sequence[Cohort]  # other software with some of the same names
    uncatalogued: Sequence[Cohort]  # a saved scrape's series that have unknown names and no node label

    @property
    def name(self) -> str:
        return self.site_catalog.name

    @cached_property
    def targets(self) -> list[SeenTarget]:
        return [target for cohort in self.cohorts for target in cohort.targets]


def find_exporters(inventory: Inventory) -> list[FoundExporter]:
    """Raises DashgenError if there is none."""
    found, impostors = [], []
    for site_catalog in inventory.plan.site_catalogs:
        cohorts = [cohort for cohort in _cohorts(site_catalog, inventory) if not cohort.lacks_the_hardware]
        marked_files = {t.address.file for cohort in cohorts if cohort.has_marker for t in cohort.targets} - {""}
        ours, others = [], []
        for cohort in cohorts:
            certain = {name for name in cohort.names if not site_catalog.is_guess(name)}
            own = {site_catalog.metrics[name] for name in certain if not site_catalog.metrics[name].only_with}
            foreign = cohort.failures.keys() - certain
            if cohort.has_marker:
                ours.append(cohort)
            elif 0 < len(own) <= len(foreign) or not foreign.isdisjoint(site_catalog.catalog.exporter.lookalikes):
                others.append(cohort)
            elif own and not all(t.address.file in marked_files and not t.address.host for t in cohort.targets):
                ours.append(cohort)  # an excerpt, or a very short field list
        if ours:
            chosen = [cohort for cohort in ours if cohort.selected] or ours
            uncatalogued = [
                c for c in cohorts if not c.names and any(t.address.file in marked_files for t in c.targets)
            ]
            found.append(
                FoundExporter(
                    site_catalog, chosen, [cohort for cohort in ours if cohort not in chosen], others, uncatalogued
                )
            )
        elif others or any(not cohort.names for cohort in cohorts):
            impostors.append(site_catalog)
    if not found:
        raise DashgenError(_nothing_found(inventory, impostors))
    return found


def _cohorts(site_catalog: SiteCatalog, inventory: Inventory) -> Iterator[Cohort]:
    alike: dict[Traits, list[SeenTarget]] = defaultdict(list)
    for target in inventory.targets[site_catalog].values():
        models = (value for label in site_catalog.model_labels for value in target.values.get(label, ()))
        traits = Traits(
            target.series_kinds,
            frozenset(filter(None, models)),
            frozenset(target.values),
            frozenset(label for label in target.values if _filled(label, target, site_catalog, inventory)),
            target.value(site_catalog.catalog.exporter.version_label),
            target.raw,
            target.patchy,
        )
        alike[traits].append(target)
    for traits, targets in alike.items():
        yield Cohort(site_catalog, targets, traits, _by_name(inventory.series_kinds(traits.series_kinds)))


def _by_name(series_kinds: Iterator[SeriesKind]) -> dict[str, list[tuple[Matcher, ...]]]:
    failures: dict[str, list[tuple[Matcher, ...]]] = {}
    for name, failed in series_kinds:
        failures.setdefault(name, []).append(failed)
    return failures


def _filled(label: str, target: SeenTarget, site_catalog: SiteCatalog, inventory: Inventory) -> bool:
    values = set(target.values[label]) - {""}
    if label not in site_catalog.workload_labels:
        return bool(values)
    values -= {"None"}  # a Python exporter's word for no pod
    if target.raw or not site_catalog.set_by_scrape(label) or label.startswith("exported_"):
        return bool(values)
    if scrape := inventory.scrapes.get(target.address):
        return bool(values - {scrape.labels.get(label)})
    return len(values) > 1  # a lone value may be the exporter's own


def _nothing_found(inventory: Inventory, impostors: Sequence[SiteCatalog]) -> str:
    examples = ", ".join(
        next(iter(site_catalog.markers)) for site_catalog in inventory.plan.site_catalogs if site_catalog.markers
    )
    message = f"found no exporter in {inventory.source}: it has no series such as {examples}. "
    if impostors:
        return message + (
            f"Some names resemble those of {impostors[0].name}, but belong to another exporter or name set. "
            "`dashgen metrics` lists the names that are known"
        )
    if inventory.live:
        return message + "Check on its Targets page that the exporter is scraped, and that --tenant is right"
    return message + "Save the /metrics of the accelerator's own exporter"
