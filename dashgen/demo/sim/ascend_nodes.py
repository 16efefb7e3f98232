"""The nodes that have Ascend chips."""

from typing import Any

from dashgen.demo.sim import npu
from dashgen.demo.sim.ascend import AscendExporter
from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.declaration import Allotment, SimulatedExporter, by_cluster
from dashgen.demo.sim.machine import Machine


def add_ascend(build: Builder, machine: Machine, job: str = "npu-exporter", **options: Any) -> None:
    scrape = build.pod(job, "npu-exporter", "npu-exporter", 8082, machine.name)
    options = {"model": machine.hardware or npu.A910B, **options}
    build.targets.append(AscendExporter(scrape, machine, **options))


def _add_nodes(allotment: Allotment) -> None:
    for name, devices, job_size in allotment.nodes("npu"):
        machine = allotment.build.machine(name, devices, job_size=job_size, hardware=npu.A910B)
        add_ascend(allotment.build, machine, version=next(allotment.versions))


def _east(build: Builder) -> None:
    new = build.machine
    add_ascend(build, new("910b-01", busy=1, hardware=npu.A910B), version="7.3")
    add_ascend(build, new("910a-01", 4, job_size=2, hardware=npu.A910), "910a-01", version="6.0.RC3")
    add_ascend(build, new("310p-01", 2, job_size=1, shares=2, busy=1, hardware=npu.A310P), version="6.0.0")

    build.fault(32, "overheating", "ascend", "910b-01", 2)
    build.fault(26, "flapping-link", "ascend", "910b-01", 4)
    build.fault(36, "dim-optics", "ascend", "910b-01", 4)
    build.fault(21, "link-down", "ascend", "910b-01", 7)
    build.fault(24, "fault-code", "ascend", "910a-01", 1)


def _west(build: Builder) -> None:
    new = build.machine
    add_ascend(build, new("a3-01", job_size=4, busy=1, hardware=npu.A3), version="master")
    add_ascend(build, new("910b-02", 4, job_size=1, busy=0.6, hardware=npu.A910B), version="26.1")
    add_ascend(build, new("310p-02", 4, job_size=1, hardware=npu.A310P), version="26.0")

    build.fault(18, "unhealthy-chip", "ascend", "a3-01", 5)
    build.fault(27, "failing-hbm", "ascend", "a3-01", 2)
    build.fault(27, "uncorrected-ecc", "ascend", "a3-01", 2)
    build.fault(23, "lost-device", "ascend", "910b-02", 3)
    build.fault(180, "idle-allocation", "ascend", "910b-02", 0)


ASCEND = SimulatedExporter(
    AscendExporter,
    showcase=by_cluster(_east, _west),
    weight=2,
    add_nodes=_add_nodes,
    versions=npu.VERSIONS,
    default_version="7.3",
)
