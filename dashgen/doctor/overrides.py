"""Thresholds and prices that the settings give to a model or cluster which the data does not have."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from dashgen.doctor.exporters import Cohort, FoundExporter
from dashgen.doctor.finding import DoctorFinding, some
from dashgen.doctor.inventory import Inventory
from dashgen.doctor.queries import AlertOrPanel
from dashgen.dsl.site import AlertSettings
from dashgen.dsl.suggest import nearest

# A resource's name, which stands for the model where only Kubernetes knows of a pod.
_RESOURCE = re.compile(r"[a-z_]+_com_\w+")


def override_findings(
    found: Sequence[FoundExporter], inventory: Inventory, items: Sequence[AlertOrPanel]
) -> Iterator[DoctorFinding]:
    def unmatched(
        noun: str, named: Callable[[AlertSettings], Collection[str]], seen_on: Callable[[Cohort], Iterable[str]]
    ) -> Iterator[DoctorFinding]:
        alerts: dict[tuple[str, frozenset[str]], list[str]] = defaultdict(list)
        for item in (item for item in items if item.kind == "alert"):
            read = {inventory.plan.known.get(name) for reading in item.readings for name in reading.names}
            cohorts = [cohort for each in found if each.site_catalog in read for cohort in each.cohorts]
            seen = frozenset(value for cohort in cohorts for value in seen_on(cohort) if value)
            if cohorts and (seen or inventory.live):  # a saved scrape may lack a label that the server adds
                for name in named(inventory.plan.site.alert(item.name)):
                    if name not in seen:
                        alerts[name, seen].append(item.name)
        if alerts:
            fix = f"Write each name under alerts.<name>.{noun}s exactly as the series have it, or remove it."
            if noun == "cluster" and not any(seen for _, seen in alerts):
                fix = (
                    "Give each cluster a settings file of its own, with `extends` and `threshold` in place of "
                    "`clusters` (see docs/clusters.md). If the series name their cluster in another label, "
                    "set cluster_label."
                )
            yield DoctorFinding(
                cause=f"unknown-{noun}",
                level="warning" if inventory.live else "note",  # saved scrapes are seldom of the whole fleet
                summary=f"The settings give thresholds to a {noun} that no series has, so they have no effect here.",
                details=[
                    f"{name!r} in {some(names)}: {_choices(name, seen)}" for (name, seen), names in alerts.items()
                ],
                fix=fix,
            )

    yield from unmatched("model", lambda alert: alert.models, lambda cohort: cohort.traits.models)
    yield from unmatched(
        "cluster", lambda alert: alert.clusters, lambda cohort: (t.address.cluster for t in cohort.targets)
    )
    yield from _unmatched_prices(found, inventory)


def _unmatched_prices(found: Sequence[FoundExporter], inventory: Inventory) -> Iterator[DoctorFinding]:
    site = inventory.plan.site
    cohorts = (cohort for each in found if site.runs(each.name) for cohort in each.cohorts)
    seen = frozenset(model for cohort in cohorts for model in cohort.traits.models)
    unknown = [name for name in site.cost.models if name not in seen and not _RESOURCE.fullmatch(name)]
    if seen and unknown:
        effect = "are left out of the costs" if site.cost.device_hour is None else "cost `cost.device_hour`"
        yield DoctorFinding(
            cause="unknown-model",
            level="warning" if inventory.live else "note",
            summary=f"The settings give a price to a model that no device has. Models without a price {effect}.",
            details=[f"{name!r} in cost.models: {_choices(name, seen)}" for name in unknown],
            fix="Write each name under cost.models exactly as the series have it, or remove it.",
        )


def _choices(name: str, seen: frozenset[str]) -> str:
    if not seen:
        return "the series have no such label (rules do not see external labels)"
    close = nearest(name, sorted(seen), 0.6) or next(
        (each for each in sorted(seen) if name.lower() in each.lower()), ""
    )
    return f"did you mean {close!r}?" if close else f"the data has {some(sorted(seen))}"
