"""Where node_exporter finds network ports: on the nodes of every other exporter."""

from typing import Any

from dashgen.demo.sim import fabric
from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.declaration import Allotment, SimulatedExporter
from dashgen.demo.sim.fabric import NodeExporter
from dashgen.demo.sim.fleet import ip_address
from dashgen.demo.sim.machine import Machine
from dashgen.demo.sim.neuron import InstanceType

_FULL_NODE = 8  # devices; smaller nodes train alone, and have no fabric


def add_fabric(build: Builder, machine: Machine, **options: Any) -> None:
    """As under kube-prometheus-stack: scraped at the host's address, with no `node` label."""
    if isinstance(machine.hardware, InstanceType):
        options = {"adapters": (fabric.EFA,) * 2, **options}
    address = ip_address(0, machine.number)
    scrape = build.pod("node-exporter", "node-exporter", "monitoring", 9100, address)
    build.targets.append(NodeExporter(scrape, machine, **options))


def _observe_nodes(allotment: Allotment) -> None:
    for machine in allotment.build.machines:
        add_fabric(allotment.build, machine)


def _showcase(build: Builder) -> None:
    for machine in build.machines:
        if machine.name == "h100-01":
            adapters = (*[fabric.INFINIBAND] * 6, fabric.ROCE)
            add_fabric(build, machine, adapters=adapters, others=(fabric.UNCABLED, fabric.VIRTUAL_FUNCTION))
            build.fault(24, "port-down", "fabric", machine.name, 0)
            build.fault(31, "port-slow", "fabric", machine.name, 1)
            build.fault(18, "port-flapping", "fabric", machine.name, 2)
            build.fault(36, "symbol-errors", "fabric", machine.name, 3)
            build.fault(16, "integrity-errors", "fabric", machine.name, 3)
            build.fault(20, "lost-adapter", "fabric", machine.name, 4)
        elif machine.devices >= _FULL_NODE:
            add_fabric(build, machine)


FABRIC = SimulatedExporter(NodeExporter, showcase=_showcase, observe_nodes=_observe_nodes)
