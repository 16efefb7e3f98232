"""Fits the generated rules and the simulated fleet to each other."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from dashgen.demo.inject import in_slurm
from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.fleet import NodeTarget, SimulatedFleet, SimulatedTarget
from dashgen.demo.sim.sized import VERSIONS
from dashgen.dsl.document import Json
from dashgen.dsl.duration import seconds
from dashgen.dsl.regex import accepts
from dashgen.dsl.site import Matcher, Site
from dashgen.dsl.version import Version, parse_version

SHORT_FOR = 10  # seconds


def hurried(groups: Iterable[Json], interval: int, nodes: Collection[str] = ()) -> list[Json]:
    """The same conditions, evaluated at every scrape, with waits of at most SHORT_FOR.

    An info alert is hurried only on `nodes`: elsewhere its wait is what keeps it quiet between two jobs.
    """
    listed = " or ".join(f'label_replace(vector(1), "node", {json.dumps(node)}, "", "")' for node in sorted(nodes))

    def variants(rule: Json) -> Iterator[Json]:
        short = rule | {"for": f"{SHORT_FOR}s"}
        if seconds(rule.get("for", "")) <= SHORT_FOR:
            yield rule
        elif rule.get("labels", {}).get("severity") != "info":
            yield short
        elif not nodes:
            yield rule
        else:
            # The line break ends a comment that the expression may close with.
            yield rule | {"expr": f"({rule['expr']}\n) unless on (node) ({listed})"}
            yield short | {"expr": f"({rule['expr']}\n) and on (node) ({listed})"}

    return [
        group | {"interval": f"{interval}s", "rules": [each for rule in group["rules"] for each in variants(rule)]}
        for group in groups
    ]


def why_quiet(fault: Fault, fleet: SimulatedFleet) -> str:
    """Why a fault that has just begun raises no alert within a minute or two. Empty if it does."""
    dead = {
        (each.exporter, each.node) for each in fleet.faults if each.kind == "dead-exporter" and each.active(fault.start)
    }
    for target in fleet.targets if fault.kind != "dead-exporter" else ():
        reports = target.exporter == fault.exporter and any(machine.name == fault.node for machine in target.machines)
        if reports and (target.exporter, target.node) in dead:
            return f"The exporter on {target.node} is dead, which may hide this fault until that is repaired."
    backdate = f"To skip the wait, start the demo with --fault {fault.kind}@{fault.exporter}."
    match fault.kind, fault.exporter:
        case "straggler", _ if not in_slurm(fleet, fault.node):
            return "Only NVIDIA GPUs in Slurm jobs have an alert for this. Look at the node's dashboard."
        case "lost-device", "ascend":
            return f"The chip's last samples stay visible for 5 minutes, and its alert comes after them. {backdate}"
        case "idle-allocation", "hami":
            return f"HAMi's own alert needs 2 hours without a kernel. {backdate}"
    return ""


def faulty_nodes(fleet: SimulatedFleet) -> set[str]:
    """What an alert's `node` can be for each node that has had a fault.

    Repaired nodes stay, so that their alerts resolve because the condition ended and not because the rule changed.
    """
    names = {fault.node for fault in fleet.faults}
    instances = {target.scrape.labels["instance"] for target in fleet.targets if target.node in names}
    machines = (machine for target in fleet.targets for machine in target.machines)
    return names | instances | {machine.slurmd for machine in machines if machine.slurmd and machine.name in names}


def nearest_version(exporter: str, pin: Version) -> str:
    """The newest simulated version that is not after the pin, or else the oldest. Empty if it has none."""
    numbered = [version for version in VERSIONS[exporter] if version[0].isdigit()]
    if exporter == "dcgm" and (4, 6, 0) <= pin < (4, 9, 0):
        return "4.8.3"  # tagged 4.6.0-4.8.3, and pins go by the first half
    reached = [version for version in numbered if parse_version(version) <= pin]
    return reached[-1] if reached else next(iter(numbered), "")


def labelled_for(fleet: SimulatedFleet, site: Site) -> SimulatedFleet:
    """Give targets the labels that the site's selectors and node labels look for."""

    def relabelled(target: SimulatedTarget) -> SimulatedTarget:
        settings = site.catalog(target.exporter)
        labels = dict(target.scrape.labels)
        if settings.node_label and isinstance(target, NodeTarget):
            labels[settings.node_label] = target.node
        # Targets that shared an instance would be one target to Prometheus.
        labels |= {m.label: m.value for m in settings.selector if m.op == "=" and m.label != "instance"}
        return replace(target, scrape=replace(target.scrape, labels=labels))

    return replace(fleet, targets=tuple(map(relabelled, fleet.targets)))


def unmatched_selectors(fleet: SimulatedFleet, site: Site) -> Iterator[tuple[str, Matcher]]:
    """Each exporter's matchers that none of its targets satisfies."""
    for exporter in dict.fromkeys(target.exporter for target in fleet.targets):
        targets = [target for target in fleet.targets if target.exporter == exporter]
        for matcher in site.catalog(exporter).selector:
            if not any(accepts(matcher, target.scrape.labels.get(matcher.label, "")) for target in targets):
                yield exporter, matcher
