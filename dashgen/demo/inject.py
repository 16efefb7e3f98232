"""Turns `KIND[@PLACE]`, as a user types it, into a fault on a fleet."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dashgen.demo.sim.exporters import EXPORTERS, fault_kinds
from dashgen.demo.sim.faults import DEAD_EXPORTER, EXPORTER_FAULTS, FROZEN_EXPORTER, Fault, FaultKind
from dashgen.demo.sim.fleet import SimulatedFleet, SimulatedTarget
from dashgen.demo.sim.machine import Machine
from dashgen.dsl.errors import UsageError
from dashgen.dsl.suggest import suggest

_SPEC = re.compile(r"([\w-]{1,40})(?:@(?:(\w{1,20})/)?([\w.-]{1,80})(?::(\d{1,4}))?)?", re.ASCII)


class _Place(NamedTuple):
    target: SimulatedTarget
    node: str
    machine: Machine | None = None  # None: the fault is of the exporter itself


def parse_fault(spec: str, fleet: SimulatedFleet, now: float) -> Fault:
    """Whatever the place leaves open is chosen, on the node with the fewest faults whose exporter answers."""
    found = _SPEC.fullmatch(spec)
    if not found:
        raise UsageError(
            f"{spec[:80]!r} is no fault. Write KIND, KIND@EXPORTER or KIND@NODE:DEVICE, as in xid-79@gpu-01:3"
        )
    kind, exporter, node, device = found.groups()
    kinds = fault_kinds()
    if kind not in kinds:
        raise UsageError(f"there is no fault {kind!r}; {suggest(kind, kinds)}")
    by_exporter = kinds[kind]
    if node in EXPORTERS and not exporter:
        exporter, node = node, None
    elif node:
        node, device = _as_alerts_name_it(fleet, node, device, now)
    places = _narrow(kind, by_exporter, list(_places(fleet, by_exporter)), exporter, node)
    active = [fault for fault in fleet.faults if fault.active(now)]
    faults_on = Counter(fault.node for fault in active)

    def preference(place: _Place) -> tuple[bool, bool, int, int]:
        return (
            hiding_fault(fleet, place.target, now) is not None,
            place.machine is not None and not by_exporter[place.target.exporter].prefers(place.machine),
            faults_on[place.node],
            list(by_exporter).index(place.target.exporter),
        )

    place = min(places, key=preference)
    definition = by_exporter[place.target.exporter]
    devices = place.target.device_count(place.machine) if place.machine else 0
    if device is None:
        used = {fault.device for fault in active if fault.node == place.node}
        index = None if definition.whole_node or definition.all_devices else min(range(devices), key=used.__contains__)
    elif definition.whole_node:
        raise UsageError(f"{kind} is a fault of a whole node. Leave out :{device}")
    elif (index := int(device)) >= devices:
        raise UsageError(f"{place.node} has no device {index}. Its devices are 0 to {devices - 1}")
    fault = Fault(kind, place.target.exporter, place.node, now, now + definition.lasts, index, definition)
    if any(describe(other) == describe(fault) for other in active):
        raise UsageError(f"there is already {describe(fault)}")
    return fault


def backdated(fault: Fault) -> Fault:
    """The fault as it is when it was there before the demo started."""
    return fault.earlier(fault.definition.backdated_by)


def hiding_fault(fleet: SimulatedFleet, target: SimulatedTarget, now: float) -> Fault | None:
    """A fault that keeps the target from reporting anything new."""
    begun = (fault for kind in (DEAD_EXPORTER, FROZEN_EXPORTER) for fault in target.begun(kind, now, fleet.faults))
    return next((fault for fault in begun if fault.active(now)), None)


def _as_alerts_name_it(fleet: SimulatedFleet, node: str, device: str | None, now: float) -> tuple[str, str | None]:
    """People copy a node from an alert, which gives a Slurm node's name or a target's `instance` with its port."""
    for target in fleet.targets:
        if fleet.scrape_at(target, now).labels["instance"] == f"{node}:{device}":
            return target.node, None
        for machine in target.machines:
            if machine.slurmd == node:
                return machine.name, device
    return node, device


def describe(fault: Fault) -> str:
    device = "" if fault.device is None else f" device {fault.device}"
    return f"{fault.kind} on {fault.node}{device} ({fault.exporter})"


def _places(fleet: SimulatedFleet, by_exporter: Mapping[str, FaultKind]) -> Iterator[_Place]:
    for target in fleet.targets:
        if by_exporter.get(target.exporter) in EXPORTER_FAULTS:
            yield _Place(target, target.node)
        elif target.exporter in by_exporter:
            yield from (_Place(target, machine.name, machine) for machine in target.machines)


def _narrow(
    kind: str, exporters: Mapping[str, FaultKind], places: list[_Place], exporter: str | None, node: str | None
) -> list[_Place]:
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
    if showing := [place for place in places if not place.machine or place.target.shows(kind)]:
        return showing
    raise UsageError(
        f"{node or 'this fleet'} would not show {kind}: its hardware or fields lack the metric. "
        f"{exporters[places[0].target.exporter].hint}"
    )
