"""Fits the generated rules and the simulated fleet to each other."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from dashgen.demo.inject import hiding_fault
from dashgen.demo.sim.faults import EXPORTER_FAULTS, Fault
from dashgen.demo.sim.fleet import NodeTarget, SimulatedFleet, SimulatedTarget
from dashgen.dsl.document import Json
from dashgen.dsl.duration import seconds
from dashgen.dsl.regex import accepts
from dashgen.dsl.site import Matcher, Site
from dashgen.expr.printer import printed
from dashgen.expr.text import literal_regex
from dashgen.expr.tree import Binary, Call, LabelFilter, Number, Raw, label_replace, on

SHORT_FOR = 10  # seconds


def with_short_waits(groups: Iterable[Json], interval: int, nodes: Collection[str] = ()) -> list[Json]:
    """The same conditions, evaluated at every scrape, with waits of at most SHORT_FOR.

    An info alert's wait is shortened only on `nodes`: elsewhere its wait is what keeps it quiet between two jobs.
    """
    listed = literal_regex(*sorted(nodes))

    def variants(rule: Json) -> Iterator[Json]:
        short = rule | {"for": f"{SHORT_FOR}s"}
        if seconds(rule.get("for", "")) <= SHORT_FOR:
            yield rule
        elif rule.get("labels", {}).get("severity") != "info":
            yield short
        elif not nodes:
            yield rule
        else:
            # A negative LabelFilter would leave its mark on the alert. vector(1) pairs with the unmarked series.
            condition = Raw(rule["expr"])
            marked = label_replace(condition, "listed", "1", "node", listed)
            yield rule | {"expr": printed(Binary("and", marked, Call("vector", (Number(1),)), on("listed")))}
            yield short | {"expr": printed(LabelFilter(condition, Matcher("node", "=~", listed)))}

    return [
        group | {"interval": f"{interval}s", "rules": [each for rule in group["rules"] for each in variants(rule)]}
        for group in groups
    ]


def hidden_by(fault: Fault, fleet: SimulatedFleet, now: float) -> Fault | None:
    """The fault of an exporter that keeps it from reporting this one."""
    for target in () if fault.definition in EXPORTER_FAULTS else fleet.targets:
        reports = target.exporter == fault.exporter and any(machine.name == fault.node for machine in target.machines)
        if reports and (hiding := hiding_fault(fleet, target, now)):
            return hiding
    return None


def faulty_nodes(fleet: SimulatedFleet) -> set[str]:
    """What an alert's `node` can be for each node that has had a fault.

    Repaired nodes stay, so that their alerts resolve because the condition ended and not because the rule changed.
    """
    names = {fault.node for fault in fleet.faults}
    times = [-math.inf, *(fault.start for fault in fleet.faults)]  # a restart changes the instance
    targets = (target for target in fleet.targets if target.node in names)
    instances = {fleet.scrape_at(target, time).labels["instance"] for target in targets for time in times}
    machines = (machine for target in fleet.targets for machine in target.machines)
    return names | instances | {machine.slurmd for machine in machines if machine.slurmd and machine.name in names}


def labelled_for(fleet: SimulatedFleet, site: Site) -> SimulatedFleet:
    """Give targets the labels that the site's selectors and node labels look for."""

    def relabelled(target: SimulatedTarget) -> SimulatedTarget:
        settings = site.catalog(target.catalog_name())
        labels = dict(target.scrape.labels)
        if settings.node_label and isinstance(target, NodeTarget):
            labels[settings.node_label] = target.node
        # Targets that shared an instance would be one target to Prometheus.
        labels |= {m.label: m.value for m in settings.selector if m.op == "=" and m.label != "instance"}
        return replace(target, scrape=replace(target.scrape, labels=labels))

    return replace(fleet, targets=tuple(map(relabelled, fleet.targets)))


def unmatched_selectors(fleet: SimulatedFleet, site: Site) -> Iterator[tuple[str, Matcher]]:
    """Each catalog's matchers that none of its targets satisfies."""
    for catalog in dict.fromkeys(target.catalog_name() for target in fleet.targets):
        targets = [target for target in fleet.targets if target.catalog_name() == catalog]
        for matcher in site.catalog(catalog).selector:
            if not any(accepts(matcher, target.scrape.labels.get(matcher.label, "")) for target in targets):
                yield catalog, matcher
