"""Faults in how exporters are scraped, as opposed to what they serve."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from dashgen.doctor.exporters import FoundExporter
from dashgen.doctor.finding import DoctorFinding, counted, some, which
from dashgen.doctor.inventory import Inventory, SeenTarget
from dashgen.doctor.plan import CLUSTER_LABELS
from dashgen.doctor.queries import AlertOrPanel, Reading
from dashgen.dsl.duration import parse_milliseconds
from dashgen.expr.tree import Call, Selector

DASHBOARD_WINDOW = 240  # seconds; the least that $__rate_interval comes to on our panels
SAMPLES_IN_WINDOW = 4  # a rate needs two, and must survive a late and a failed scrape
_JITTER = 1.05


def scraping_findings(
    found: FoundExporter, inventory: Inventory, items: Sequence[AlertOrPanel]
) -> Iterator[DoctorFinding]:
    yield from _double_scrapes(found, inventory)
    yield from _slow_scrapes(found, inventory, items)
    yield from _missing_targets(found, inventory)
    yield from _unknown_names(found)
    if label := other_cluster_label([found], inventory):
        yield DoctorFinding(
            cause="cluster-label",
            level="warning",
            catalog=found.name,
            summary=f"Clusters are named by {label}, but the queries read {inventory.plan.site.cluster_label}.",
            fix=f"Set cluster_label to {label}.",
        )


def other_cluster_label(found: Sequence[FoundExporter], inventory: Inventory) -> str:
    targets = [target for each in found for target in each.targets]
    if any(target.address.cluster for target in targets):
        return ""
    # An exporter's own label of such a name may have the same value at every site.
    given = (label for label in CLUSTER_LABELS if all(each.site_catalog.set_by_scrape(label) for each in found))
    return next((label for label in given if all(target.value(label) for target in targets)), "")


def _double_scrapes(found: FoundExporter, inventory: Inventory) -> Iterator[DoctorFinding]:
    per_node = found.site_catalog.catalog.signals is not None
    same: dict[tuple[object, ...], list[SeenTarget]] = defaultdict(list)
    for cohort in found.cohorts:
        for target in cohort.targets:
            address = target.address
            if not target.raw and address not in inventory.down and found.site_catalog not in inventory.stale:
                place = (address.file, address.cluster, *map(target.value, CLUSTER_LABELS), cohort.endpoints)
                same[*place, "address", address.instance, address.host].append(target)
                if target.device and cohort.has_marker:
                    same[*place, "device", target.device].append(target)
    # Replicas of a cluster-wide exporter report the same devices by design, but under one job.
    groups = [g for g in same.values() if len({t.address if per_node else t.address.job for t in g}) > 1]
    twice = list(dict.fromkeys(target for group in groups for target in group))
    copied = [t for t in found.targets if (scrape := inventory.scrapes.get(t.address)) and scrape.copies > 1]
    if not twice and not copied:
        return
    details = [" and ".join(f"{t.address.job} at {t.address}" for t in group[:3]) for group in groups[:1]]
    details += [f"{target.address.job} at {target.address} has several `up` series" for target in copied[:1]]
    yield DoctorFinding(
        cause="double-scrape",
        level="warning",
        catalog=found.name,
        summary=f"{counted(len({*twice, *copied}), 'target')} report devices that are also scraped another way. "
        "dashgen counts each device once, but storage doubles and other people's sums are wrong.",
        details=[f"for example, {detail}" for detail in details],
        fix="Remove one of the monitors or scrape jobs, or deduplicate Prometheus replicas. "
        f"Until then, catalogs.{found.name}.selector can choose one.",
    )


def _slow_scrapes(found: FoundExporter, inventory: Inventory, items: Sequence[AlertOrPanel]) -> Iterator[DoctorFinding]:
    readings = (reading for item in items for reading in item.readings)
    limit, shortest = min(
        [
            (DASHBOARD_WINDOW / SAMPLES_IN_WINDOW, DASHBOARD_WINDOW),
            *(each for reading in readings for each in _longest_intervals(reading, found)),
        ]
    )
    timed = {t.address.job: inventory.intervals[t.address] for t in found.targets if t.address in inventory.intervals}
    if slow := {job: seconds for job, seconds in sorted(timed.items()) if seconds > limit * _JITTER}:
        yield DoctorFinding(
            cause="scrape-interval",
            level="warning",
            catalog=found.name,
            summary=f"Scrapes are too far apart for windows as short as {shortest:g}s: rates get holes, "
            "and alerts on them reset before they fire.",
            details=[some(f"{job} every {seconds:.0f}s" for job, seconds in slow.items())],
            fix=f"Set the scrape interval to {limit:g}s or less.",
        )


def _longest_intervals(reading: Reading, found: FoundExporter) -> Iterator[tuple[float, float]]:
    """For each window on the exporter's own series: the longest scrape interval that it allows, and its length."""
    for step in reading.steps:
        match step.node:
            case Call(function, (Selector(names, _, window), *_)) if found.site_catalog.metrics.keys() & names:
                if length := (parse_milliseconds(window) or 0) / 1000:
                    yield (
                        length / (SAMPLES_IN_WINDOW / 2 if function.endswith("_over_time") else SAMPLES_IN_WINDOW),
                        length,
                    )


def _missing_targets(found: FoundExporter, inventory: Inventory) -> Iterator[DoctorFinding]:
    def finding(cause: str, summary: str, fix: str) -> DoctorFinding:
        return DoctorFinding(cause=cause, level="warning", catalog=found.name, summary=summary, fix=fix)

    jobs = {(target.address.cluster, target.address.job) for target in found.targets}
    if down := sorted(address for address in inventory.down if (address.cluster, address.job) in jobs):
        summary = f"Scrapes fail for {counted(len(down), 'target')} of the exporter's jobs: {some(down)}."
        yield finding("target-down", summary, "Prometheus's Targets page shows each one's error.")
    if found.site_catalog in inventory.stale:
        summary = "Its last samples are too old for queries to see. This diagnosis is of the last hour."
        yield finding(
            "no-recent-samples", summary, "Check that its targets are up, their clocks, and the scrape interval."
        )
    elif inventory.live and (unwatched := [t for t in found.targets if t.address not in inventory.scrapes]):
        summary = f"There is no `up` series{which(unwatched, found.targets)}, so a dead exporter raises no alert."
        yield finding(
            "no-up-series", summary, "Keep `up` in remote write and federation, with the same job and instance."
        )
    if left_out := [target for cohort in found.left_out for target in cohort.targets]:
        names = some(sorted({target.address.job or str(target.address) for target in left_out}))
        summary = f"The selector leaves out {counted(len(left_out), 'target')} ({names})."
        yield DoctorFinding(cause="left-out", level="note", catalog=found.name, summary=summary)


def _unknown_names(found: FoundExporter) -> Iterator[DoctorFinding]:
    lookalikes = found.site_catalog.catalog.exporter.lookalikes
    cohorts = [*found.cohorts, *found.uncatalogued]
    if names := sorted({name for c in cohorts for name in c.failures.keys() - c.names if name not in lookalikes}):
        yield DoctorFinding(
            cause="unknown-metric",
            level="note",
            catalog=found.name,
            summary=f"The catalog does not know {some(names, 5)}.",
            fix="Nothing reads them. To chart them, declare them in a file listed under `extensions`.",
            metrics=names,
        )
    shared = [c for c in found.impostors if c.selected and any(not metric.only_with for metric in c.metrics)]
    if shared:
        names = sorted({name for cohort in shared for name in cohort.names})
        places = some(sorted({t.address.job or str(t.address) for cohort in shared for t in cohort.targets}))
        yield DoctorFinding(
            cause="other-exporter",
            level="warning",
            catalog=found.name,
            summary=f"Other software ({places}) also serves {some(names)}, and queries would mix it in.",
            fix=f"Set catalogs.{found.name}.selector to the exporter's job.",
            metrics=names,
        )
