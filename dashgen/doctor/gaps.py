"""Why one selector finds nothing on one cohort."""

from enum import IntEnum, StrEnum
from typing import NamedTuple

from dashgen.doctor.exporters import Cohort, FoundExporter
from dashgen.doctor.queries import Need
from dashgen.doctor.versions import serving_span
from dashgen.dsl.absence import Partitioned, Quiet, Unconfigured
from dashgen.dsl.metric import Kind, MetricFacts
from dashgen.dsl.regex import accepts
from dashgen.dsl.selection import stored_labels
from dashgen.dsl.site import Site
from dashgen.dsl.version import parse_version
from dashgen.expr.text import matcher_list


class Availability(IntEnum):
    """From worst to best, so that `and` takes the lower and `or` the higher."""

    OTHER_SPELLING = 0  # another branch reads the metric under the name that it has here
    NO_HARDWARE = 1
    BLIND = 2
    UNSURE = 3
    QUIET = 4  # nothing now, and something when there is something to show
    LIVE = 5


class Cause(StrEnum):
    NOT_COLLECTED = "not-collected"
    NOT_IN_VERSION = "not-in-version"
    SOME_DEVICES = "some-devices"
    NAMES_CHANGED = "names-changed"
    WRONG_VERSION = "wrong-version"
    WRONG_SCHEME = "wrong-label-scheme"
    SELECTOR = "selector"
    LABEL_MISSING = "label-missing"
    NO_EXPORTER = "exporter-not-found"
    OTHER_SOURCE = "other-source"
    NOT_CONFIGURED = "not-configured"
    NO_SERIES = "series-not-found"
    UNCONFIRMED = "unconfirmed"
    NO_WORKLOAD = "no-workload-labels"
    NO_HARDWARE = "no-hardware"
    HEALTHY = "healthy-or-idle"

    @property
    def state(self) -> Availability:
        return _STATES.get(self, Availability.BLIND)


_STATES = {
    Cause.UNCONFIRMED: Availability.UNSURE,
    Cause.NO_WORKLOAD: Availability.UNSURE,
    Cause.NO_HARDWARE: Availability.NO_HARDWARE,
    Cause.OTHER_SOURCE: Availability.NO_HARDWARE,
    Cause.HEALTHY: Availability.QUIET,
}


class Gap(NamedTuple):
    cause: Cause
    catalog: str
    metric: MetricFacts | None = None
    detail: str = ""


def examine(need: Need, spelt: frozenset[str], cohort: Cohort, found: FoundExporter, site: Site) -> Gap | Availability:
    """`spelt` holds the metric's names anywhere in the query that the selector is part of."""
    metric = cohort.site_catalog.metrics[need.name]
    if not cohort.selected:
        return Gap(Cause.SELECTOR, found.name)
    if cohort.lacks_hardware_for(metric):  # even where it has series: a missing sensor often reads 0
        return Gap(Cause.NO_HARDWARE, found.name, metric)
    parts = cohort.site_catalog.catalog.exporter.part_key
    if not cohort.divided and any(m.label in parts and not accepts(m, "") for m in need.matchers):
        return Gap(Cause.NO_HARDWARE, found.name, detail="no device is divided into parts")
    if need.name in cohort.names:
        return _unmatched(need, metric, cohort) or _unlabelled(need, metric, cohort, found, site) or Availability.LIVE
    if metric not in cohort.metrics:
        return absence(metric, cohort)
    if not spelt.isdisjoint(cohort.names):
        return Availability.OTHER_SPELLING
    if changed_names(metric, cohort):
        return Gap(Cause.NAMES_CHANGED, found.name, metric)
    if cohort.site_catalog.settings.version:
        return Gap(Cause.WRONG_VERSION, found.name, metric)
    return Gap(Cause.NO_SERIES, found.name, detail=need.name)


def changed_names(metric: MetricFacts, cohort: Cohort) -> dict[str, str]:
    """The metric's stored names that are not as the settings say, each with the name that the queries read."""
    site_catalog = cohort.site_catalog
    names = sorted(name for name in cohort.names if site_catalog.metrics[name] is metric)
    return {name: read for name in names if (read := site_catalog.stored(metric, site_catalog.served[name])) != name}


def absence(metric: MetricFacts, cohort: Cohort) -> Gap:
    reason, when, versions = metric.absence, metric.absent_when, cohort.likely_versions

    def gap(cause: Cause, detail: str = "") -> Gap:
        return Gap(cause, cohort.site_catalog.name, metric, detail)

    if isinstance(reason, Partitioned):
        if cohort.divided:
            return gap(Cause.NO_HARDWARE, when)
        when = ""
    if not any(metric.served_by(version) for version in versions):
        return gap(Cause.NOT_IN_VERSION)
    if isinstance(reason, Unconfigured):
        if all(metric.served_by(version) for version in versions):
            return gap(Cause.NOT_CONFIGURED, when)
        when = ""
    if isinstance(reason, Quiet) and reason.zero_until and max(versions) < parse_version(reason.zero_until):
        when = ""
    if when:
        doubtful = metric.optional or (cohort.site_catalog.catalog.advice.field_list and _has_short_list(cohort))
        return gap(Cause.UNCONFIRMED if doubtful else Cause.HEALTHY, when)
    if not metric.optional and not all(metric.served_by(version) for version in versions):
        return gap(Cause.UNCONFIRMED, f"the version differs (it needs {serving_span(metric, cohort.site_catalog)})")
    if metric.hardware.lacking and not cohort.traits.models:
        return gap(Cause.UNCONFIRMED, f"the hardware differs (it needs {metric.hardware.text})")
    return gap(Cause.NOT_COLLECTED)


def _has_short_list(cohort: Cohort) -> bool:
    """Whether so many default metrics are missing that the site must have its own list."""
    expected = [
        metric
        for metric in cohort.site_catalog.catalog.metrics
        if not (metric.optional or metric.absent_when or metric.kind == Kind.LABEL or cohort.lacks_hardware_for(metric))
        and all(metric.served_by(version) for version in cohort.likely_versions)
    ]
    return sum(metric not in cohort.metrics for metric in expected) > len(expected) / 3


def _unmatched(need: Need, metric: MetricFacts, cohort: Cohort) -> Gap | None:
    """Why the selector's matchers find nothing, judged by the series that fail the fewest of them."""
    site_catalog = cohort.site_catalog
    asked = set(need.matchers) - site_catalog.threshold_matchers
    failed = min(([m for m in each if m in asked] for each in cohort.failures[need.name]), key=len)
    if not failed:
        return None
    if any(matcher in site_catalog.settings.selector for matcher in failed):
        return Gap(Cause.SELECTOR, site_catalog.name)
    if any(matcher.label in site_catalog.catalog.exporter.part_key for matcher in failed):
        return Gap(Cause.NO_HARDWARE, site_catalog.name, metric, f"no series has {matcher_list(failed)}")
    if all(matcher.label.removeprefix("exported_") in site_catalog.own_labels for matcher in failed):
        return Gap(Cause.HEALTHY, site_catalog.name, metric, f"no series has {matcher_list(failed)}")
    return Gap(Cause.LABEL_MISSING, site_catalog.name, metric, matcher_list(failed))


def _unlabelled(need: Need, metric: MetricFacts, cohort: Cohort, found: FoundExporter, site: Site) -> Gap | None:
    """Whether a query that wants devices with a workload can find any."""
    site_catalog, traits = cohort.site_catalog, cohort.traits
    for neutral in sorted(need.labels):
        sources = set(site_catalog.sources(neutral))
        if not site_catalog.catalog.exporter.label(neutral) or not sources <= set(site_catalog.workload_labels):
            continue
        read = set(stored_labels(metric, neutral, site))
        if traits.raw:  # whether it gets a prefix is up to the scrape
            read |= {label.removeprefix("exported_") for label in read}
        if read & traits.filled:
            continue
        if sources & traits.filled and site_catalog.settings.label_scheme:
            return Gap(Cause.WRONG_SCHEME, site_catalog.name)
        switched_on = (traits.raw and sources & traits.labels) or any(sources & c.traits.filled for c in found.cohorts)
        if switched_on:
            return Gap(Cause.HEALTHY, site_catalog.name, detail="no pod holds a device")
        return Gap(Cause.NO_WORKLOAD, site_catalog.name)
    return None
