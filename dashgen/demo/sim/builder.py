"""Puts machines and their exporters into a fleet, with the labels that service discovery would add."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from dashgen.demo.sim.ascend import AscendExporter
from dashgen.demo.sim.dcgm import DcgmExporter
from dashgen.demo.sim.fleet import ScrapeSettings, SimulatedTarget
from dashgen.demo.sim.hami import HamiMonitor, HamiScheduler, SharedNode
from dashgen.demo.sim.hami_names import Release
from dashgen.demo.sim.machine import SLURM_NAMESPACE, Machine
from dashgen.demo.sim.neuron import InstanceType, NeuronMonitor
from dashgen.demo.sim.slurm import SlurmSyncer

UPTIME = 30 * 86_400  # of every machine, at the fleet's end


@dataclass
class Builder:
    """Change `cluster` or `honor_labels` between calls to mix them in one fleet."""

    end: float
    seed: int = 0
    cluster: str = ""  # empty: no cluster label
    cluster_label: str = "cluster"
    honor_labels: bool = False
    targets: list[SimulatedTarget] = field(default_factory=list)
    _machines: int = 0

    def machine(self, name: str, devices: int = 8, **options: Any) -> Machine:
        self._machines += 1
        return Machine(name, self._machines, self.end - UPTIME, devices, self.seed, **{"job_size": devices, **options})

    def slurm_worker(self, name: str, partition: str, devices: int = 8, **options: Any) -> Machine:
        machine = self.machine(name, devices, **options)
        return replace(machine, slurmd=f"slurm-{partition}-{machine.number // 250:03}-{machine.number % 250:03}")

    def _scrape(self, job: str, app: str, namespace: str, port: int, host: str = "") -> ScrapeSettings:
        number = len(self.targets) + 1
        labels = {
            "job": job,
            "instance": f"{host or f'10.42.{number // 250}.{number % 250 + 1}'}:{port}",
            "namespace": namespace,
            "pod": f"{app}-{number * 40_503 % 2**20:05x}",
            "container": app,
        }
        return ScrapeSettings(labels | ({self.cluster_label: self.cluster} if self.cluster else {}), self.honor_labels)

    def dcgm(self, machine: Machine, job: str = "dcgm-exporter", **options: Any) -> None:
        self.targets.append(DcgmExporter(self._scrape(job, "dcgm-exporter", "monitoring", 9400), machine, **options))

    def ascend(self, machine: Machine, job: str = "npu-exporter", **options: Any) -> None:
        scrape = self._scrape(job, "npu-exporter", "npu-exporter", 8082, machine.name)
        self.targets.append(AscendExporter(scrape, machine, **options))

    def neuron(
        self, machine: Machine, instance_type: InstanceType, job: str = "neuron-monitor", **options: Any
    ) -> None:
        scrape = self._scrape(job, "neuron-monitor", "neuron-monitor", 8000, machine.name)
        self.targets.append(NeuronMonitor(scrape, machine, instance_type, **options))

    def slurm(self, name: str, workers: Sequence[Machine], job: str = f"{SLURM_NAMESPACE}/sunk-syncer") -> None:
        self.targets.append(SlurmSyncer(self._scrape(job, "sunk-syncer", SLURM_NAMESPACE, 8080), name, tuple(workers)))

    def hami(self, name: str, nodes: Sequence[SharedNode], release: Release) -> None:
        for node in nodes:
            scrape = self._scrape("hami-device-plugin-monitor", "vgpu-monitor", "kube-system", 9394)
            self.targets.append(HamiMonitor(scrape, node.machine, node, release))
        scrape = self._scrape("hami-scheduler", "vgpu-scheduler-extender", "kube-system", 9395)
        self.targets.append(HamiScheduler(scrape, name, tuple(nodes), release))
