"""Which versions of an exporter could have served what a target serves."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from dashgen.doctor.plan import Watch
from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.version import Version, dotted, parse_version, within

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Versions:
    """Nothing that a catalog knows changes between two milestones, so each stands for all versions up to the next."""

    possible: tuple[Version, ...]  # milestones, oldest first
    text: str
    exact: Version | None = None  # as the exporter states it
    mixed: bool = False  # no one version serves all its names, as with a compatibility flag


@lru_cache(maxsize=64)
def milestones(watch: Watch) -> tuple[Version, ...]:
    exporter, known = watch.catalog.exporter, watch.vendor
    texts = [bound for metric in watch.catalog.metrics for e in metric.exposed for bound in (e.since, e.until)]
    texts += [bound for label in exporter.labels for source in label.sources for bound in (source.since, source.until)]
    texts += [*known.labels_since.values(), *known.always_since.values(), *known.zero_until.values()]
    return tuple(sorted({(0, 0, 0), *(parse_version(text) for text in texts if text)}))


def milestone_of(version: Version, watch: Watch) -> Version:
    return max(each for each in milestones(watch) if each <= version)


@lru_cache(maxsize=1024)
def reads_all(watch: Watch, pin: Version, actual: Version) -> bool:
    """Whether queries pinned to one version find every name and label of another."""
    for metric in watch.catalog.metrics:
        read = {exposed.name for exposed in metric.served_by(pin) or metric.exposed}
        if not read.issuperset(exposed.name for exposed in metric.served_by(actual)):
            return False
    sources = (source for label in watch.catalog.exporter.labels for source in label.sources)
    return all(
        within(pin, source.since, source.until) for source in sources if within(actual, source.since, source.until)
    )


def span(possible: Collection[Version], watch: Watch) -> str:
    first, later = min(possible), [each for each in milestones(watch) if each > max(possible)]
    bounds = (f">={dotted(first)}" if any(first) else "", f"<{dotted(later[0])}" if later else "")
    return " ".join(filter(None, bounds)) or UNKNOWN


def serving_span(metric: MetricFacts, watch: Watch) -> str:
    return span([version for version in milestones(watch) if metric.served_by(version)], watch)


def infer(watch: Watch, names: Iterable[str], labels: Collection[str], stated: str, raw: bool) -> Versions:
    """`raw` output has been through no relabelling, so a label that it lacks is evidence too."""
    known = watch.vendor
    # Each clue lists the ranges in which it can be seen.
    clues = [[(e.since, e.until) for e in watch.metrics[name].exposed if e.name == name] for name in names]
    clues += [
        [(source.since, source.until)]
        for label in watch.catalog.exporter.labels
        for source in label.sources
        if source.name in labels and not label.from_target
    ]
    clues += [[(since, "")] for label, since in {**known.labels_since, **known.always_since}.items() if label in labels]
    clues += [[("", since)] for label, since in known.always_since.items() if raw and label not in labels]

    def fits(version: Version, ends: bool = True) -> bool:
        return all(any(within(version, since, until if ends else "") for since, until in clue) for clue in clues)

    if exact := _stated(stated):
        return Versions((milestone_of(exact, watch),), dotted(exact), exact, mixed=not fits(exact))
    if possible := tuple(filter(fits, milestones(watch))):
        return Versions(possible, span(possible, watch))
    possible = tuple(version for version in milestones(watch) if fits(version, ends=False))
    return Versions(possible, f"{span(possible, watch)} with older names too", mixed=True)


def _stated(text: str) -> Version | None:
    try:
        return parse_version(text.partition("_")[0])  # a build may add its platform
    except ValueError:
        return None
