"""Slurm's workers, which have NVIDIA GPUs, and the syncer that reports on them."""

from collections.abc import Sequence
from typing import Any

from dashgen.demo.sim import gpu
from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.dcgm_nodes import add_dcgm
from dashgen.demo.sim.declaration import Allotment, SimulatedExporter, by_cluster
from dashgen.demo.sim.machine import SLURM_NAMESPACE, Machine
from dashgen.demo.sim.slurm import SlurmSyncer


def slurm_worker(build: Builder, name: str, partition: str, devices: int = 8, **options: Any) -> Machine:
    rack, slot = divmod(build.next_machine_number, 250)
    return build.machine(
        name, devices, slurmd=f"slurm-{partition}-{rack:03}-{slot:03}", **{"hardware": gpu.H100, **options}
    )


def add_slurm(
    build: Builder, name: str, workers: Sequence[Machine], job: str = f"{SLURM_NAMESPACE}/sunk-syncer"
) -> None:
    build.targets.append(SlurmSyncer(build.pod(job, "sunk-syncer", SLURM_NAMESPACE, 8080), name, tuple(workers)))


def _add_nodes(allotment: Allotment) -> None:
    build, nodes = allotment.build, allotment.nodes("slurm")
    workers = [slurm_worker(build, name, "gpu", devices, job_size=size) for name, devices, size in nodes]
    add_slurm(build, f"{allotment.prefix}syncer", workers)


def _east(build: Builder) -> None:
    first = slurm_worker(build, "slurm-01", "h100", 4, busy=1)
    workers = [first, slurm_worker(build, "slurm-02", "h100", 4, busy=1, shares_jobs_with=first.number)]
    workers += [slurm_worker(build, f"slurm-0{number}", "h100", 4, job_size=2) for number in (3, 4, 5)]
    for worker in workers:
        add_dcgm(build, worker, fields="nine")
    workers.append(slurm_worker(build, "slurm-06", "a100", 4, job_size=1, busy=0.7, hardware=gpu.A100))
    add_dcgm(build, workers[-1], version="3.3", fields="all", hpc_jobs=True)
    add_slurm(build, "syncer-east", workers)

    build.fault(180, "idle-allocation", "slurm", "slurm-03", None)
    build.fault(31, "node-down", "slurm", "slurm-04")
    build.fault(150, "node-drained", "slurm", "slurm-05")
    build.fault(28, "flapping-link", "dcgm", "slurm-06", 1)
    build.fault(40, "row-remap-failure", "dcgm", "slurm-06", 2)


def _west(build: Builder) -> None:
    worker = slurm_worker(build, "slurm-07", "h100", 4, job_size=2, busy=1)
    add_dcgm(build, worker, version="4.9", hpc_jobs=True)
    add_slurm(build, "syncer-west", [worker], "sunk-syncer")

    build.fault(50, "straggler", "dcgm", "slurm-07", 1)


SLURM = SimulatedExporter(
    SlurmSyncer,
    showcase=by_cluster(_east, _west),
    weight=2,
    add_nodes=_add_nodes,
)
