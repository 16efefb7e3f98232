"""The EC2 instances that have Inferentia or Trainium devices."""

from typing import Any

from dashgen.demo.sim import neuron
from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.declaration import Allotment, SimulatedExporter
from dashgen.demo.sim.machine import Machine
from dashgen.demo.sim.neuron import InstanceType, NeuronMonitor


def add_neuron(
    build: Builder, machine: Machine, instance_type: InstanceType, job: str = "neuron-monitor", **options: Any
) -> None:
    scrape = build.pod(job, "neuron-monitor", "neuron-monitor", 8000, machine.name)
    build.targets.append(NeuronMonitor(scrape, machine, instance_type, **options))


def _add_nodes(allotment: Allotment) -> None:
    number, left = 0, allotment.devices
    while left:
        family, number = next(allotment.versions), number + 1
        kind = neuron.INSTANCE_TYPES[family]
        name = f"{allotment.prefix}{family}-{number:02}"
        machine = allotment.build.machine(name, min(kind.devices, left), hardware=kind)
        add_neuron(allotment.build, machine, kind, kubernetes_labels=True)
        left -= machine.devices


def _showcase(build: Builder) -> None:
    def add(name: str, kind: InstanceType, job_size: int, busy: float = 0.85, **options: bool) -> None:
        machine = build.machine(name, kind.devices, job_size=job_size, busy=busy, hardware=kind)
        add_neuron(build, machine, kind, "neuron-monitor", **options)

    if build.cluster == "east":
        add("trn1-01", neuron.TRN1, job_size=8, busy=1, kubernetes_labels=True)
        add("inf1-01", neuron.INF1, job_size=2, busy=1, legacy_names=True)
        add("inf2-02", neuron.INF2_SMALL, job_size=1, busy=0)
        build.fault(12, "uncorrected-ecc", "neuron", "trn1-01", 9)
    else:
        add("trn2-01", neuron.TRN2, job_size=16, busy=1, kubernetes_labels=True)
        add("inf2-01", neuron.INF2, job_size=2)
        add("trn3-01", neuron.TRN3, job_size=4)
        add("trn1-02", neuron.TRN1_SMALL, job_size=1)
        build.fault(29, "execution-errors", "neuron", "inf2-01", 0)
        build.fault(180, "idle-allocation", "neuron", "inf2-01", 5)
        build.fault(19, "dead-exporter", "neuron", "trn1-02")


NEURON = SimulatedExporter(
    NeuronMonitor,
    showcase=_showcase,
    weight=2,
    add_nodes=_add_nodes,
    versions=tuple(neuron.INSTANCE_TYPES),  # Neuron Monitor has one set of names, so the choice is of instance
    default_version="trn1",
)
