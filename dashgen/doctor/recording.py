"""Whether a server stores the series that the generated rules record."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from dashgen.doctor.finding import Affected, DoctorFinding, severity_rank, some
from dashgen.doctor.inventory import Inventory
from dashgen.doctor.live import clusters_having
from dashgen.doctor.queries import AlertOrPanel
from dashgen.doctor.reach import Reach
from dashgen.doctor.source import LiveServer
from dashgen.doctor.unfold import NOTHING, RecordedSeries


def recording_findings(
    server: LiveServer, inventory: Inventory, reach: Reach, recorded: RecordedSeries, items: Sequence[AlertOrPanel]
) -> Iterator[DoctorFinding]:
    """Many series are empty while all is well, so only those that the data is sure to fill are looked for."""
    expected = {
        item.name: {target.address.cluster for cohort in cohorts for target in cohort.targets}
        for item in items
        if item.kind == "record"
        and (cohorts := [c for c in reach.sure_to_fill(item) if c.site_catalog not in inventory.stale])
    }
    stored = clusters_having(server.client, list(expected), inventory.plan.site.cluster_label, server.at)
    missing: dict[str, set[str]] = defaultdict(set)  # names by cluster
    for name, clusters in expected.items():
        # A ruler may add a cluster label that the series it reads do not have.
        for cluster in clusters - stored[name] - ({""} if stored[name] else set()):
            missing[cluster].add(name)
    if not missing:
        return

    def left_empty(item: AlertOrPanel, names: set[str]) -> list[bool]:
        return [recorded.unfold(reading.written, frozenset(names)) is NOTHING for reading in item.readings]

    somewhere = set().union(*missing.values())
    everywhere = {name for name in somewhere if not stored[name]}
    affected = [
        Affected(item, not all(left_empty(item, everywhere)), True)
        for item in sorted(items, key=lambda item: (severity_rank(item), str(item)))
        if item.kind != "record" and any(left_empty(item, somewhere))
    ]
    place = "" if somewhere == everywhere else f" in cluster {some(sorted(missing))}"
    yield DoctorFinding(
        cause="helpers-not-recorded",
        level="error" if any(each.item.kind == "alert" for each in affected) else "warning",
        summary=f"Helper series are not being recorded{place}, although the metrics that they are made from are there.",
        details=[f"no present series: {some(sorted(somewhere))}"],
        fix="Load the whole rule files of this build, with their `record` rules, and wait for two evaluations. Give "
        "vmalert or a stateless ruler a remote-write URL, and let names with a colon through its relabelling.",
        metrics=sorted(somewhere),
        affected=affected,
    )
