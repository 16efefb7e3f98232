"""Which targets are which exporter. Those that look alike form a cohort, which is diagnosed once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dashgen.doctor.inventory import Inventory, Shape, Target
from dashgen.doctor.plan import Watch
from dashgen.doctor.vendors import endpoint
from dashgen.doctor.versions import Versions, infer, milestone_of, reads_all
from dashgen.dsl.errors import DashgenError
from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.site import Matcher
from dashgen.dsl.version import Version


class Looks(NamedTuple):
    shapes: int
    models: frozenset[str]
    labels: frozenset[str]  # seen at all, even empty
    filled: frozenset[str]  # with a value that the exporter gave, not the scrape
    stated_version: str
    raw: bool


@dataclass(frozen=True, eq=False)
class Cohort:
    watch: Watch
    targets: Sequence[Target]
    looks: Looks
    failures: Mapping[str, Sequence[tuple[Matcher, ...]]]  # by name: the matchers that each kind of series fails

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(name for name in self.failures if name in self.watch.metrics)

    @cached_property
    def metrics(self) -> frozenset[MetricFacts]:
        return frozenset(self.watch.metrics[name] for name in self.names)

    @cached_property
    def endpoints(self) -> frozenset[str]:
        return frozenset({"", *map(endpoint, self.metrics)})

    @cached_property
    def versions(self) -> Versions:
        looks = self.looks
        return infer(self.watch, self.names, looks.labels, looks.stated_version, looks.raw)

    @cached_property
    def likely_versions(self) -> tuple[Version, ...]:
        """The site's pin narrows what the data leaves open. It may be init's, which is only the oldest that fits."""
        watch, pin, possible = self.watch, self.watch.settings.version, self.versions.possible
        if not pin or (oldest := milestone_of(pin, watch)) not in possible:
            return possible
        return tuple(version for version in possible if version >= oldest and reads_all(watch, pin, version))

    @property
    def has_marker(self) -> bool:
        return not self.names.isdisjoint(self.watch.markers)

    @cached_property
    def selected(self) -> bool:
        selector = set(self.watch.settings.selector)
        return any(selector.isdisjoint(failed) for name in self.names for failed in self.failures[name])

    @property
    def divided(self) -> bool:
        return not self.looks.filled.isdisjoint(self.watch.catalog.exporter.part_key)

    @property
    def scheme(self) -> str:
        """How workloads are labelled; empty if no series shows it."""
        for label in self.watch.catalog.exporter.labels:
            filled = [source.scheme for source in label.sources if source.name in self.looks.filled]
            if filled and filled[-1]:
                return filled[-1]
        return ""

    def lacks_hardware_for(self, metric: MetricFacts) -> bool:
        return bool(self.looks.models) and all(map(metric.hardware.excludes, self.looks.models))


@dataclass(frozen=True, eq=False)
class Found:
    watch: Watch
    cohorts: Sequence[Cohort]  # those that the site's queries are meant to read
    left_out: Sequence[Cohort]  # by the site's selector
    impostors: Sequence[Cohort]  # other software with some of the same names
    strays: Sequence[Cohort]  # only unknown names, which a saved scrape holds without a node label

    @property
    def name(self) -> str:
        return self.watch.name

    @cached_property
    def targets(self) -> list[Target]:
        return [target for cohort in self.cohorts for target in cohort.targets]


def find_exporters(inventory: Inventory) -> list[Found]:
    """Raises DashgenError if there is none."""
    found, impostors = [], []
    for watch in inventory.plan.watches:
        cohorts = list(_cohorts(watch, inventory))
        marked_files = {t.address.file for cohort in cohorts if cohort.has_marker for t in cohort.targets} - {""}
        ours, others = [], []
        for cohort in cohorts:
            own = [metric for metric in cohort.metrics if not metric.only_with]
            foreign = cohort.failures.keys() - cohort.names
            if cohort.has_marker:
                ours.append(cohort)
            elif 0 < len(own) <= len(foreign) or not foreign.isdisjoint(watch.catalog.exporter.lookalikes):
                others.append(cohort)
            elif own and not all(t.address.file in marked_files and not t.address.host for t in cohort.targets):
                ours.append(cohort)  # an excerpt, or a very short field list
        if ours:
            chosen = [cohort for cohort in ours if cohort.selected] or ours
            strays = [c for c in cohorts if not c.names and any(t.address.file in marked_files for t in c.targets)]
            found.append(Found(watch, chosen, [cohort for cohort in ours if cohort not in chosen], others, strays))
        elif others or any(not cohort.names for cohort in cohorts):
            impostors.append(watch)
    if not found:
        raise DashgenError(_nothing_found(inventory, impostors))
    return found


def _cohorts(watch: Watch, inventory: Inventory) -> Iterator[Cohort]:
    alike: dict[Looks, list[Target]] = defaultdict(list)
    for target in inventory.targets[watch].values():
        models = (value for label in watch.sources("model") for value in target.values.get(label, ()))
        looks = Looks(
            target.shapes,
            frozenset(filter(None, models)),
            frozenset(target.values),
            frozenset(label for label in target.values if _filled(label, target, watch, inventory)),
            target.value(watch.vendor.version_label),
            target.raw,
        )
        alike[looks].append(target)
    for looks, targets in alike.items():
        yield Cohort(watch, targets, looks, _by_name(inventory.shapes(looks.shapes)))


def _by_name(shapes: Iterator[Shape]) -> dict[str, list[tuple[Matcher, ...]]]:
    failures: dict[str, list[tuple[Matcher, ...]]] = {}
    for name, failed in shapes:
        failures.setdefault(name, []).append(failed)
    return failures


def _filled(label: str, target: Target, watch: Watch, inventory: Inventory) -> bool:
    values = set(target.values[label]) - {""}
    if label not in watch.workload_labels:
        return bool(values)
    values -= {"None"}  # a Python exporter's word for no pod
    if target.raw or not watch.set_by_scrape(label) or label.startswith("exported_"):
        return bool(values)
    if scrape := inventory.scrapes.get(target.address):
        return bool(values - {scrape.labels.get(label)})
    return len(values) > 1  # a lone value may be the exporter's own


def _nothing_found(inventory: Inventory, impostors: Sequence[Watch]) -> str:
    examples = ", ".join(watch.markers[0] for watch in inventory.plan.watches if watch.markers)
    message = f"found no exporter in {inventory.source}: it has no series such as {examples}. "
    if impostors:
        return message + (
            f"Some names resemble those of {impostors[0].name}, but belong to another exporter or name set. "
            "`dashgen metrics` lists the names that are known"
        )
    if inventory.live:
        return message + "Check on its Targets page that the exporter is scraped, and that --tenant is right"
    return message + "Save the /metrics of the accelerator's own exporter"
