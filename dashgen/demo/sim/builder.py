"""Puts machines and their exporters into a fleet, with the labels that service discovery would add."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.fleet import SimulatedScrape, SimulatedTarget, pod_address, pod_name
from dashgen.demo.sim.machine import Machine

UPTIME = 30 * 86_400  # of every machine, at the fleet's end


@dataclass
class Builder:
    """Change `cluster` or `honor_labels` between calls to mix them in one fleet."""

    end: float
    seed: int = 0
    cluster: str = ""  # empty: no cluster label
    cluster_label: str = "cluster"
    honor_labels: bool = False
    same_jobs: Collection[str] = ()  # the names of machines that are always busy, with jobs that span them all
    targets: list[SimulatedTarget] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    _machines: list[tuple[str, Machine]] = field(default_factory=list)

    @property
    def next_machine_number(self) -> int:
        return len(self._machines) + 1

    @property
    def machines(self) -> list[Machine]:
        """Those of the current cluster, whichever exporter made them."""
        return [machine for cluster, machine in self._machines if cluster == self.cluster]

    @property
    def cluster_labels(self) -> dict[str, str]:
        return {self.cluster_label: self.cluster} if self.cluster else {}

    def machine(self, name: str, devices: int = 8, **options: Any) -> Machine:
        options = {"job_size": devices, **options}
        if name in self.same_jobs:
            first = next((each.number for each in self.machines if each.name in self.same_jobs), None)
            options |= {"job_size": devices, "busy": 1, "shares_jobs_with": first}
        machine = Machine(name, self.next_machine_number, self.end - UPTIME, devices, self.seed, **options)
        self._machines.append((self.cluster, machine))
        return machine

    def pod(self, job: str, app: str, namespace: str, port: int, host: str = "") -> SimulatedScrape:
        """The scrape of the next target. With a `host`, that is its address, and a restart does not change it."""
        number = len(self.targets) + 1
        labels = {
            "job": job,
            "instance": f"{host or pod_address(number)}:{port}",
            "namespace": namespace,
            "pod": pod_name(app, number),
            "container": app,
        }
        return SimulatedScrape(labels | self.cluster_labels, self.honor_labels, number, host_address=bool(host))

    def fault(self, minutes_ago: float, kind: str, exporter: str, node: str, device: int | None = 0) -> None:
        self.faults.append(Fault(kind, exporter, node, self.end - minutes_ago * 60, device=device))
