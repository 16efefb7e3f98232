"""The `metric_names` setting that fits an exporter's stored names, and changes that no setting can follow."""

from collections import defaultdict
from collections.abc import Iterator

from dashgen.doctor.changed_names import COUNTER_SUFFIX
from dashgen.doctor.exporters import FoundExporter
from dashgen.doctor.finding import DoctorFinding, some, which
from dashgen.dsl.metric import Kind
from dashgen.dsl.site import MetricNames


def fitted_names(found: FoundExporter) -> MetricNames | None:
    """None if targets store one metric under different names."""
    site_catalog = found.site_catalog
    common: dict[str, set[str]] = {}  # by served name
    for cohort in found.cohorts:
        stored: dict[str, set[str]] = defaultdict(set)
        for name in cohort.names:
            stored[site_catalog.served[name].name].add(name)
        for served, names in stored.items():
            common[served] = common.get(served, names) & names
    if not all(common.values()):
        return None

    def with_exceptions(rules: MetricNames) -> MetricNames:
        renamed = (
            (served, min(names))
            for served, names in sorted(common.items())
            if rules.stored(served, site_catalog.metrics[min(names)].kind == Kind.COUNTER) not in names
        )
        return MetricNames(rules.counter_suffix, rules.lower_case, tuple(renamed))

    # Unlike a list, a rule also covers the metrics that appear only on a fault, or are switched on later.
    rules = (MetricNames(suffix, lower_case) for lower_case in (False, True) for suffix in ("", COUNTER_SUFFIX))
    return min(map(with_exceptions, rules), key=lambda each: len(each.renamed))


def setting_lines(names: MetricNames) -> Iterator[str]:
    """As YAML, to go under a catalog."""
    yield "metric_names:"
    if names.counter_suffix:
        yield f"  counter_suffix: {names.counter_suffix}"
    if names.lower_case:
        yield "  lower_case: true"
    if names.renamed:
        yield "  renamed:"
        yield from (f"    {served}: {stored}" for served, stored in names.renamed)


def label_findings(found: FoundExporter) -> Iterator[DoctorFinding]:
    lowered = found.site_catalog.lowered_labels
    changed = {
        cohort: [
            label for label in lowered if label in cohort.traits.labels and lowered[label] not in cohort.traits.labels
        ]
        for cohort in found.cohorts
    }
    if targets := [target for cohort, labels in changed.items() if labels for target in cohort.targets]:
        yield DoctorFinding(
            cause="labels-changed",
            level="warning",
            catalog=found.name,
            summary=f"A pipeline has put label names in lower case{which(targets, found.targets)}. "
            "Results lack these labels, and devices or parts that only they tell apart are merged.",
            details=[some(f"{lowered[label]} is {label}" for labels in changed.values() for label in labels)],
            fix="Keep the labels' case in the pipeline, or relabel them back. No setting follows label names.",
        )
