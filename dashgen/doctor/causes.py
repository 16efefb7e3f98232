"""Gaps, grouped by cause and put into words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from dashgen.doctor.exporters import Cohort, FoundExporter
from dashgen.doctor.finding import Affected, DoctorFinding, Level, severity_rank, some, which
from dashgen.doctor.gaps import Availability, Cause, Gap, changed_names
from dashgen.doctor.inventory import Inventory
from dashgen.doctor.reach import Status, Verdict
from dashgen.doctor.renaming import fitted_names, setting_lines
from dashgen.doctor.versions import milestones, serving_span, span
from dashgen.dsl.absence import Unconfigured
from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.site import MetricNames
from dashgen.dsl.version import dotted
from dashgen.expr.text import matcher_list

_STATUS_IF_TOTAL = {
    Availability.BLIND: Status.BLIND,
    Availability.QUIET: Status.QUIET,
    Availability.UNSURE: Status.UNCONFIRMED,
    Availability.NO_HARDWARE: Status.NO_HARDWARE,
}


def explain(
    verdicts: Sequence[Verdict],
    where: Mapping[Gap, Iterable[Cohort]],
    found: Sequence[FoundExporter],
    inventory: Inventory,
) -> Iterator[DoctorFinding]:
    groups: dict[tuple[Cause, str], dict[Gap, list[Verdict]]] = defaultdict(lambda: defaultdict(list))
    for verdict in verdicts:
        if verdict.status != Status.NO_EXPORTER:
            for gap in verdict.gaps:
                groups[gap.cause, gap.catalog][gap].append(verdict)
    by_name = {each.name: each for each in found}
    for (cause, catalog), gaps in sorted(groups.items()):
        if catalog in by_name and cause not in (Cause.NO_EXPORTER, Cause.OTHER_SOURCE):
            yield _CauseGroup(cause, catalog, gaps).on_cohorts(by_name[catalog], where, inventory)
        else:
            yield _CauseGroup(cause, catalog, gaps).absent(inventory)


@dataclass(frozen=True)
class _CauseGroup:
    cause: Cause
    catalog: str
    verdicts: Mapping[Gap, Sequence[Verdict]]

    @cached_property
    def gaps(self) -> list[Gap]:
        """What the most severe alerts need comes first."""

        def order(gap: Gap) -> tuple[int, str, str]:
            return (
                min(severity_rank(v.item) for v in self.verdicts[gap]),
                gap.metric.name if gap.metric else "",
                gap.detail,
            )

        return sorted(self.verdicts, key=order)

    def finding(
        self,
        summary: str,
        fix: str = "",
        details: Iterable[str] = (),
        lines: Sequence[str] = (),
        metrics: Iterable[str] = (),
    ) -> DoctorFinding:
        verdicts = {verdict.item: verdict for gap in self.gaps for verdict in self.verdicts[gap]}
        total_status = Status.OTHER_SOURCE if self.cause == Cause.OTHER_SOURCE else _STATUS_IF_TOTAL[self.cause.state]
        affected = [
            Affected(i, v.status != total_status, not v.fatal.isdisjoint(self.gaps), v.status)
            for i, v in verdicts.items()
        ]
        level: Level = "warning" if total_status in (Status.BLIND, Status.UNCONFIRMED) else "note"
        if any(each.item.kind == "alert" and each.blind_somewhere for each in affected):
            level = "error"
        affected.sort(key=lambda each: (each.partly, severity_rank(each.item), str(each.item)))
        return DoctorFinding(
            cause=self.cause.value,
            level=level,
            catalog=self.catalog,
            summary=summary,
            details=list(details),
            fix=fix,
            lines=lines,
            metrics=list(dict.fromkeys(metrics)),
            affected=affected,
        )

    def absent(self, inventory: Inventory) -> DoctorFinding:
        names = [gap.detail or gap.catalog for gap in self.gaps]
        if self.cause == Cause.NO_SERIES:
            fix = "Scrape the exporter or load the recording rule that makes them, or correct the query."
            return self.finding(f"No series is named {some(names)}.", fix, metrics=names)
        if self.cause == Cause.OTHER_SOURCE:
            sources = " or ".join(dict.fromkeys(names))
            return self.finding(f"Some alerts or panels need {sources}. The rest work without it.")
        fix = "Scrape it: the pod-monitors and scrape-configs outputs show how."
        return self.finding(
            f"Queries also read {some(names)}, which was not found.",
            fix if inventory.live else "Give --scrape its output too.",
        )

    def on_cohorts(
        self, found: FoundExporter, where: Mapping[Gap, Iterable[Cohort]], inventory: Inventory
    ) -> DoctorFinding:
        site_catalog, setting = found.site_catalog, f"catalogs.{self.catalog}"
        places = {gap: list(where[gap]) for gap in self.gaps}
        cohorts = list(dict.fromkeys(cohort for each in places.values() for cohort in each))
        names = [name for gap, each in places.items() if gap.metric for name in _spelt(gap.metric, each)]
        on, advice = _on(cohorts, found), site_catalog.catalog.advice

        def finding(
            summary: str, fix: str = "", details: Iterable[str] = (), lines: Sequence[str] = ()
        ) -> DoctorFinding:
            return self.finding(summary, fix, details, lines, names)

        match self.cause:
            case Cause.NOT_COLLECTED:
                lines = _field_lines(places, found)
                # The reader must switch each one on, so they are all named, here or in the lines.
                details = _listed(places, found, fleet_wide=False) if lines else _listed(places, found, shorten=False)
                return finding("Metrics that the queries need are not collected.", advice.not_collected, details, lines)
            case Cause.NOT_CONFIGURED:
                reasons = (gap.metric.absence for gap in self.gaps if gap.metric)
                fix = " ".join(dict.fromkeys(each.fix for each in reasons if isinstance(each, Unconfigured)))
                return finding("These read only 0, as they do when:", fix, _listed(places, found))
            case Cause.SOME_DEVICES:
                fix = (
                    "Read the exporter's log for these devices, and check that no relabelling rule drops their series."
                )
                return finding("Only some devices of a target have these metrics.", fix, _listed(places, found))
            case Cause.NAMES_CHANGED:
                details = [
                    f"{read} is stored as {stored}{_on(each, found)}"
                    for gap, each in places.items()
                    for cohort in each
                    for stored, read in (changed_names(gap.metric, cohort).items() if gap.metric else ())
                ]
                summary = "Metrics are collected, but a pipeline stores them under other names than the queries read."
                fix, lines = _names_fix(found)
                return finding(summary, fix, dict.fromkeys(details), lines)
            case Cause.NOT_IN_VERSION:
                fix = "Run a version that has them. Until then, do not count on these alerts and panels."
                seen = some(sorted(cohort.versions.text for cohort in cohorts))
                return finding(
                    f"The exporter's version ({seen}) does not have some metrics.", fix, _listed(places, found)
                )
            case Cause.WRONG_VERSION:
                pin, seen = dotted(site_catalog.settings.version or (0, 0, 0)), some(c.versions.text for c in cohorts)
                summary = f"{setting}.version is {pin}, but the names{on} are those of another version: {seen}."
                return finding(summary, f"Correct {setting}.version, or remove it so that every version is read.")
            case Cause.WRONG_SCHEME:
                pin, seen = site_catalog.settings.label_scheme, some(cohort.scheme for cohort in cohorts)
                summary = f"{setting}.label_scheme is {pin}, but the labels{on} are {seen}."
                return finding(summary, f"Correct {setting}.label_scheme, or remove it so that every scheme is read.")
            case Cause.SELECTOR:
                labels = dict.fromkeys(matcher.label for matcher in site_catalog.settings.selector)
                seen_values = {label: sorted({t.value(label) for t in found.targets} - {""}) for label in labels}
                details = [f"{label} is {some(values) or 'on no series'}" for label, values in seen_values.items()]
                summary = (
                    f"The selector {matcher_list(site_catalog.settings.selector)} drops series that the queries need."
                )
                return finding(summary, f"Correct or remove {setting}.selector.", details)
            case Cause.LABEL_MISSING | Cause.NO_SERIES:
                fix = "Correct the query, or add the label when scraping."
                return finding("Queries ask for labels or names that the series lack.", fix, _listed(places, found))
            case Cause.UNCONFIRMED:
                lines = _field_lines(places, found)
                fix = advice.not_collected
                if lines and advice.field_list:
                    fix = f"Check that the exporter's {advice.field_list.name} has these lines."
                summary = "The data cannot show whether these are collected. They are also absent when:"
                return finding(summary, fix, _listed(places, found), lines)
            case Cause.NO_WORKLOAD:
                summary = "No series names a workload: either no pod holds a device, or pod labels are off."
                return finding(summary, advice.no_workload_labels)
            case Cause.NO_HARDWARE:
                models = some(sorted(model for cohort in cohorts for model in cohort.traits.models))
                return finding(f"This hardware has none{f' ({models})' if models else ''}.", "", _listed(places, found))
            case _:
                return finding("Absent because all is healthy or idle.", "", _listed(places, found))


def _names_fix(found: FoundExporter) -> tuple[str, list[str]]:
    setting, names = f"catalogs.{found.name}", fitted_names(found)
    if names is None:
        return (
            "The targets differ, so no one setting fits. Keep the exporter's names in the pipeline, or give these "
            f"targets settings of their own, with {setting}.selector and {setting}.metric_names."
        ), []
    if names == found.site_catalog.settings.metric_names:
        return "Write the stored names in your own PromQL, which metric_names does not change.", []
    if names == MetricNames():
        return f"Remove {setting}.metric_names.", []
    return f"Keep the exporter's names in the pipeline, or set this under {setting}.", list(setting_lines(names))


def _on(cohorts: Iterable[Cohort], found: FoundExporter) -> str:
    """Names the affected targets, counted among those of the same endpoint."""
    chosen = list(cohorts)
    peers = [t for each in found.cohorts if any(each.endpoints == c.endpoints for c in chosen) for t in each.targets]
    named = found.site_catalog.node_labels if found.site_catalog.catalog.signals else ()
    return which([target for cohort in chosen for target in cohort.targets], peers, named)


def _spelt(metric: MetricFacts, cohorts: Sequence[Cohort]) -> list[str]:
    """The metric's names in the versions that were found."""
    versions = {version for cohort in cohorts for version in cohort.likely_versions}
    served = [e for e in metric.exposed if any(e in metric.served_by(version) for version in versions)]
    names = list(dict.fromkeys(e.spelling.format("<n>") for e in served or metric.exposed[:1]))
    for bare, prefixed in permutations(names, 2):
        if prefixed.endswith(f"_{bare}"):  # an optional prefix: keep the form that these targets use
            in_use = any(name.startswith(prefixed.removesuffix(bare)) for cohort in cohorts for name in cohort.names)
            names = [name for name in names if name != (bare if in_use else prefixed)]
    return names


def _listed(
    places: Mapping[Gap, Sequence[Cohort]], found: FoundExporter, fleet_wide: bool = True, shorten: bool = True
) -> list[str]:
    """A line for each reason and set of targets."""
    names: dict[str, list[str]] = defaultdict(list)
    for gap, cohorts in places.items():
        reason, on = gap.detail, _on(cohorts, found)
        if gap.metric and gap.cause == Cause.NO_HARDWARE:
            reason = reason or f"needs hardware ({gap.metric.hardware.text})"
        elif gap.metric and gap.cause == Cause.NOT_IN_VERSION:
            reason = f"only in versions {serving_span(gap.metric, found.site_catalog)}"
        if on or fleet_wide:
            names[f"{reason or 'missing'}{',' if reason and on else ''}{on}"] += (
                _spelt(gap.metric, cohorts) if gap.metric else []
            )
    return [
        f"{heading}: {some(listed) if shorten else some(listed, most=len(listed))}" if listed else heading
        for heading, listed in names.items()
    ]


def _field_lines(places: Mapping[Gap, Sequence[Cohort]], found: FoundExporter) -> list[str]:
    """Lines for the exporter's field list. One that only some possible versions accept goes under a heading."""
    field_list = found.site_catalog.catalog.advice.field_list
    if not field_list:
        return []
    rows: dict[str, dict[str, None]] = defaultdict(dict, {"": {}})
    for gap, cohorts in places.items():
        if not gap.metric:
            continue
        possible = sorted({version for cohort in cohorts for version in cohort.likely_versions})
        spelt = {version: field_list.lines(gap.metric, version) for version in milestones(found.site_catalog)}
        everywhere = {version for cohort in found.cohorts for version in cohort.likely_versions}
        for row in dict.fromkeys(row for version in possible for row in spelt[version]):
            taking = {version for version, listed in spelt.items() if row in listed}
            rows["" if everywhere <= taking else f"Only in versions {span(taking, found.site_catalog)}:"][row] = None
    return [line for heading, listed in sorted(rows.items()) for line in (heading, *listed) if line]
