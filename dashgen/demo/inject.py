"""Turns `KIND[@PLACE]`, as a user types it, into a fault on a fleet."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from dashgen.demo.sim.faults import KINDS, Fault
from dashgen.demo.sim.fleet import SimulatedFleet, SimulatedTarget
from dashgen.demo.sim.sized import VERSIONS
from dashgen.dsl.errors import UsageError
from dashgen.dsl.suggest import suggest

_SPEC = re.compile(r"([\w-]{1,40})(?:@(?:(\w{1,20})/)?([\w.-]{1,80})(?::(\d{1,4}))?)?", re.ASCII)


class _Place(NamedTuple):
    target: SimulatedTarget
    node: str
    devices: int


def parse_fault(spec: str, fleet: SimulatedFleet, now: float) -> Fault:
    """Whatever the place leaves open is chosen, on the node with the fewest faults whose exporter answers."""
    found = _SPEC.fullmatch(spec)
    if not found:
        raise UsageError(
            f"{spec[:80]!r} is no fault. Write KIND, KIND@EXPORTER or KIND@NODE:DEVICE, as in xid-79@gpu-01:3"
        )
    kind, exporter, node, device = found.groups()
    if kind not in KINDS:
        raise UsageError(f"there is no fault {kind!r}; {suggest(kind, KINDS)}")
    if node in VERSIONS and not exporter:
        exporter, node = node, None
    elif node:
        node, device = _as_alerts_name_it(fleet, node, device)
    places = _narrow(kind, list(_places(fleet, kind)), exporter, node)
    active = [fault for fault in fleet.faults if fault.active(now)]
    faults_on = Counter(fault.node for fault in active)
    dead = {(fault.exporter, fault.node) for fault in active if fault.kind == "dead-exporter"}

    def preference(place: _Place) -> tuple[bool, bool, int, int]:
        target = place.target
        return (
            (target.exporter, target.node) in dead,
            kind == "straggler" and not in_slurm(fleet, place.node),
            faults_on[place.node],
            KINDS[kind].exporters.index(target.exporter),
        )

    place = min(places, key=preference)
    if device is None:
        used = {fault.device for fault in active if fault.node == place.node}
        index = min(range(place.devices or 1), key=used.__contains__)
    elif KINDS[kind].whole_node:
        raise UsageError(f"{kind} is a fault of a whole node. Leave out :{device}")
    elif (index := int(device)) >= place.devices:
        raise UsageError(f"{place.node} has no device {index}. Its devices are 0 to {place.devices - 1}")
    whole = KINDS[kind].whole_node or (place.target.exporter == "slurm" and device is None)
    fault = Fault(kind, place.target.exporter, place.node, now, device=None if whole else index)
    if any(describe(other) == describe(fault) for other in active):
        raise UsageError(f"there is already {describe(fault)}")
    return fault


def _as_alerts_name_it(fleet: SimulatedFleet, node: str, device: str | None) -> tuple[str, str | None]:
    """People copy a node from an alert, which gives a Slurm node's name or a target's `instance` with its port."""
    for target in fleet.targets:
        if target.scrape.labels["instance"] == f"{node}:{device}":
            return target.node, None
        for machine in target.machines:
            if machine.slurmd == node:
                return machine.name, device
    return node, device


def in_slurm(fleet: SimulatedFleet, node: str) -> bool:
    return any(machine.slurmd for target in fleet.targets for machine in target.machines if machine.name == node)


def describe(fault: Fault) -> str:
    device = "" if fault.device is None else f" device {fault.device}"
    return f"{fault.kind} on {fault.node}{device} ({fault.exporter})"


def _places(fleet: SimulatedFleet, kind: str) -> Iterator[_Place]:
    for target in fleet.targets:
        if target.exporter not in KINDS[kind].exporters:
            continue
        if kind == "dead-exporter":
            yield _Place(target, target.node, 0)
        else:
            yield from (_Place(target, machine.name, machine.devices) for machine in target.machines)


def _narrow(kind: str, places: list[_Place], exporter: str | None, node: str | None) -> list[_Place]:
    exporters = KINDS[kind].exporters
    if exporter and exporter not in exporters:
        raise UsageError(f"{kind} is a fault of {' or '.join(exporters)}, not of {exporter}")
    places = [place for place in places if exporter in (None, place.target.exporter)]
    if not places:
        needed = exporter or " or ".join(exporters)
        raise UsageError(f"{kind} needs {needed}, which this fleet lacks. Add it with --exporter, or raise --devices")
    if node:
        names = [place.node for place in places]
        places = [place for place in places if place.node == node]
        if not places:
            raise UsageError(f"no node {node!r} can have {kind}; {suggest(node, names)}")
    if showing := [place for place in places if place.target.shows(kind)]:
        return showing
    raise UsageError(
        f"{node or 'this fleet'} would not show {kind}: its hardware or fields lack the metric. "
        "Choose another node, or start with --fields all"
    )
