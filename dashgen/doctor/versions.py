"""Which versions of an exporter could have served what a target serves."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from dashgen.doctor.plan import SiteCatalog
from dashgen.dsl.absence import Quiet
from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.version import Version, dotted, parse_version, within

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Versions:
    """A milestone is a version at which a name or label changes. It stands for all versions up to the next one."""

    possible: tuple[Version, ...]  # milestones, oldest first
    text: str
    exact: Version | None = None  # as the exporter states it
    mixed: bool = False  # no one version serves all its names, as with a compatibility flag


@lru_cache(maxsize=64)
def milestones(site_catalog: SiteCatalog) -> tuple[Version, ...]:
    exporter = site_catalog.catalog.exporter
    texts = [bound for metric in site_catalog.catalog.metrics for e in metric.exposed for bound in (e.since, e.until)]
    texts += [bound for label in exporter.labels for source in label.sources for bound in (source.since, source.until)]
    texts += [*exporter.optional_labels_since.values(), *exporter.labels_since.values()]
    texts += [m.absence.zero_until for m in site_catalog.catalog.metrics if isinstance(m.absence, Quiet)]
    return tuple(sorted({(0, 0, 0), *(parse_version(text) for text in texts if text)}))


def milestone_of(version: Version, site_catalog: SiteCatalog) -> Version:
    return max(each for each in milestones(site_catalog) if each <= version)


@lru_cache(maxsize=1024)
def reads_all(site_catalog: SiteCatalog, pin: Version, actual: Version) -> bool:
    """Whether queries pinned to one version find every name and label of another."""
    for metric in site_catalog.catalog.metrics:
        read = {exposed.name for exposed in metric.served_by(pin) or metric.exposed}
        if not read.issuperset(exposed.name for exposed in metric.served_by(actual)):
            return False
    sources = (source for label in site_catalog.catalog.exporter.labels for source in label.sources)
    return all(
        within(pin, source.since, source.until) for source in sources if within(actual, source.since, source.until)
    )


def span(possible: Collection[Version], site_catalog: SiteCatalog) -> str:
    first, later = min(possible), [each for each in milestones(site_catalog) if each > max(possible)]
    bounds = (f">={dotted(first)}" if any(first) else "", f"<{dotted(later[0])}" if later else "")
    return " ".join(filter(None, bounds)) or UNKNOWN


def serving_span(metric: MetricFacts, site_catalog: SiteCatalog) -> str:
    return span([version for version in milestones(site_catalog) if metric.served_by(version)], site_catalog)


def infer(site_catalog: SiteCatalog, names: Iterable[str], labels: Collection[str], stated: str, raw: bool) -> Versions:
    """`raw` output has been through no relabelling, so a label that it lacks is evidence too."""
    exporter = site_catalog.catalog.exporter
    # Each clue lists the ranges in which it can be seen.
    clues = [
        [(e.since, e.until) for e in site_catalog.metrics[name].exposed if e.name == site_catalog.served[name].name]
        for name in names
    ]
    clues += [
        [(source.since, source.until)]
        for label in site_catalog.catalog.exporter.labels
        for source in label.sources
        if source.name in labels and not label.from_target
    ]
    clues += [
        [(since, "")]
        for label, since in {**exporter.optional_labels_since, **exporter.labels_since}.items()
        if label in labels
    ]
    clues += [[("", since)] for label, since in exporter.labels_since.items() if raw and label not in labels]

    def fits(version: Version, ends: bool = True) -> bool:
        return all(any(within(version, since, until if ends else "") for since, until in clue) for clue in clues)

    if exact := _stated(stated):
        return Versions((milestone_of(exact, site_catalog),), dotted(exact), exact, mixed=not fits(exact))
    if possible := tuple(filter(fits, milestones(site_catalog))):
        return Versions(possible, span(possible, site_catalog))
    possible = tuple(version for version in milestones(site_catalog) if fits(version, ends=False))
    return Versions(possible, f"{span(possible, site_catalog)} with older names too", mixed=True)


def _stated(text: str) -> Version | None:
    try:
        return parse_version(text.partition("_")[0])  # a build may add its platform
    except ValueError:
        return None
