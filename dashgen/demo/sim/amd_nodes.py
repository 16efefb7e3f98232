"""The nodes that have AMD GPUs."""

from typing import Any

from dashgen.demo.sim.amd import MI250, MI300X, VERSIONS, AmdExporter
from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.declaration import Allotment, SimulatedExporter
from dashgen.demo.sim.machine import Machine


def add_amd(build: Builder, machine: Machine, job: str = "default-metrics-exporter", **options: Any) -> None:
    options = {"model": machine.hardware or MI300X, **options}
    build.targets.append(AmdExporter(build.pod(job, "metrics-exporter", "kube-amd-gpu", 5000), machine, **options))


def _add_nodes(allotment: Allotment) -> None:
    for number, (name, devices, job_size) in enumerate(allotment.nodes("mi")):
        machine = allotment.build.machine(name, devices, job_size=job_size, hardware=MI300X)
        add_amd(allotment.build, machine, version=next(allotment.versions), configured=number % 2 == 1)


def _showcase(build: Builder) -> None:
    new, chart = build.machine, "exporter-amdgpu-metrics-exporter"
    if build.cluster == "east":
        add_amd(build, new("mi300-01", busy=1, hardware=MI300X), chart, configured=True)
        add_amd(build, new("mi250-01", 4, job_size=2, busy=1, hardware=MI250), version="1.3.1", slurm_jobs=True)
        build.fault(9, "uncorrected-ecc", "amd", "mi300-01", 1)
        build.fault(14, "deferred-ecc", "amd", "mi300-01", 2)
        build.fault(45, "corrected-ecc", "amd", "mi300-01", 2)
        build.fault(38, "thermal-throttling", "amd", "mi300-01", 4)
        build.fault(38, "overheating", "amd", "mi300-01", 4)
        build.fault(27, "fatal-record", "amd", "mi300-01", 5)
        build.fault(21, "lost-device", "amd", "mi300-01", 7)
    else:
        add_amd(build, new("mi300-02", 2, job_size=1, shares=4, hardware=MI300X))
        add_amd(build, new("mi300-vm", 2, job_size=1, hardware=MI300X), chart, configured=True, guest=True)
        build.fault(180, "idle-allocation", "amd", "mi300-vm", 1)


AMD = SimulatedExporter(
    AmdExporter, showcase=_showcase, weight=1, add_nodes=_add_nodes, versions=VERSIONS, default_version=VERSIONS[-1]
)
