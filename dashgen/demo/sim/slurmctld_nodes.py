"""Bare-metal Slurm nodes, which have NVIDIA GPUs, and the slurmctld that reports on them."""

from collections.abc import Sequence
from typing import Any

from dashgen.demo.sim import gpu
from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.dcgm_nodes import add_dcgm
from dashgen.demo.sim.declaration import Allotment, SimulatedExporter
from dashgen.demo.sim.fleet import SimulatedScrape
from dashgen.demo.sim.machine import Machine
from dashgen.demo.sim.slurmctld import Slurmctld


def bare_metal_worker(build: Builder, name: str, devices: int = 8, **options: Any) -> Machine:
    return build.machine(name, devices, slurmd=name, bare_metal=True, hardware=gpu.H100, **options)


def add_slurmctld(build: Builder, name: str, workers: Sequence[Machine]) -> None:
    labels = {"job": "slurmctld", "instance": f"{name}:6817"} | build.cluster_labels
    build.targets.append(Slurmctld(SimulatedScrape(labels, build.honor_labels), name, tuple(workers)))


def _add_nodes(allotment: Allotment) -> None:
    build, nodes = allotment.build, allotment.nodes("hpc")
    workers = [bare_metal_worker(build, name, devices, job_size=size) for name, devices, size in nodes]
    add_slurmctld(build, f"{allotment.prefix}controller", workers)


def _showcase(build: Builder) -> None:
    if build.cluster != "west":
        return
    workers = [bare_metal_worker(build, f"hpc-0{number}", 2, busy=1) for number in (1, 2, 3)]
    for worker in workers:
        add_dcgm(build, worker)
    add_slurmctld(build, "controller", workers)

    build.fault(180, "idle-allocation", "slurmctld", "hpc-02", None)
    build.fault(40, "node-drained", "slurmctld", "hpc-03")


SLURMCTLD = SimulatedExporter(Slurmctld, showcase=_showcase, weight=1, add_nodes=_add_nodes)
