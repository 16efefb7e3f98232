"""Where dcgm-exporter runs: on its own nodes, and on every other node that has NVIDIA GPUs."""

from typing import Any

from dashgen.demo.sim import gpu
from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.dcgm import DcgmExporter
from dashgen.demo.sim.dcgm_names import FIELD_SETS, VERSIONS, since
from dashgen.demo.sim.declaration import Allotment, SimulatedExporter, by_cluster
from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.machine import Machine


def add_dcgm(build: Builder, machine: Machine, job: str = "dcgm-exporter", **options: Any) -> None:
    options = {"model": machine.hardware or gpu.H100, **options}
    build.targets.append(DcgmExporter(build.pod(job, "dcgm-exporter", "monitoring", 9400), machine, **options))


def _add_nodes(allotment: Allotment) -> None:
    for number, (name, devices, job_size) in enumerate(allotment.nodes("gpu")):
        # Only Blackwell counts failed NVLink recoveries, and only in optional fields.
        model = gpu.B200 if allotment.fields == "all" and number % 4 == 3 else gpu.H100
        allotment.build.machine(name, devices, job_size=job_size, hardware=model)


def _observe_nodes(allotment: Allotment) -> None:
    for machine in allotment.build.machines:
        if isinstance(model := machine.hardware, gpu.GpuModel):
            version = next(allotment.versions)
            # DCGM 3 does not know the NVLink error fields of Hopper and later.
            if model.generation >= gpu.Generation.HOPPER and not since(version, "4.5"):
                model = gpu.A100
            add_dcgm(allotment.build, machine, model=model, version=version, fields=allotment.fields)


def _east(build: Builder) -> None:
    new = build.machine
    add_dcgm(build, new("h100-01", busy=1, hardware=gpu.H100), fields="all")
    add_dcgm(build, new("a100-01", 4, job_size=1, hardware=gpu.A100), version="4.9", fields="all")
    add_dcgm(build, new("mig-01", 2, job_size=1, shares=3, hardware=gpu.A100), version="4.8.3", fields="all", mig=True)
    old = new("t4-01", 2, job_size=1, hardware=gpu.T4)
    add_dcgm(build, old, "gpu-metrics", version="3.0", fields="all", old_namespace=True)
    add_dcgm(build, new("b200-01", 2, hardware=gpu.B200), version="4.8.3", fields="all")
    add_dcgm(build, new("rtx-01", 2, job_size=1, shares=3, hardware=gpu.RTX6000), fields="all", virtual_gpus=True)
    add_dcgm(build, new("vgpu-01", 1, hardware=gpu.VGPU))

    build.fault(4, "xid-79", "dcgm", "h100-01", 3)
    build.fault(35, "overheating", "dcgm", "h100-01", 5)
    build.fault(50, "straggler", "dcgm", "h100-01", 6)
    build.fault(8, "uncorrected-ecc", "dcgm", "a100-01", 0)
    build.fault(40, "row-remap-failure", "dcgm", "a100-01", 1)
    build.fault(180, "idle-allocation", "dcgm", "a100-01", 3)
    build.fault(17, "nvlink-recovery-failure", "dcgm", "b200-01", 0)
    build.fault(33, "row-remap-pending", "dcgm", "b200-01", 1)
    build.faults.append(Fault("overheating", "dcgm", "t4-01", build.end - 55 * 60, build.end - 35 * 60, device=1))


def _west(build: Builder) -> None:
    new, operator = build.machine, "nvidia-dcgm-exporter"
    add_dcgm(build, new("h100-02", job_size=4, hardware=gpu.H100), operator, version="4.9", fields="all")
    add_dcgm(build, new("h100-03", 4, busy=0, hardware=gpu.H100), operator, version="4.8.3")
    add_dcgm(build, new("a100-02", 2, job_size=1, hardware=gpu.A100), version="3.0")
    sliced = new("t4-02", 2, job_size=1, shares=2, hardware=gpu.T4)
    add_dcgm(build, sliced, version="4.9", fields="all", virtual_gpus=True)
    add_dcgm(build, new("b200-02", 2, hardware=gpu.B200), version="4.9", fields="all")
    add_dcgm(build, new("rtx-02", 1, hardware=gpu.RTX6000), version="4.9", fields="all")

    build.fault(3, "xid-31", "dcgm", "h100-02", 1)
    build.fault(30, "flapping-link", "dcgm", "h100-02", 2)
    build.fault(25, "thermal-throttling", "dcgm", "h100-02", 6)
    build.fault(22, "lost-device", "dcgm", "h100-02", 7)
    build.fault(20, "dead-exporter", "dcgm", "a100-02")
    build.fault(26, "fabric-manager-failure", "dcgm", "b200-02")
    build.fault(26, "fabric-unhealthy", "dcgm", "b200-02", 1)


DCGM = SimulatedExporter(
    DcgmExporter,
    showcase=by_cluster(_east, _west),
    weight=3,
    add_nodes=_add_nodes,
    observe_nodes=_observe_nodes,
    versions=VERSIONS,
    default_version="4.5",
    pinned_as=(("4.8.3", "4.6.0"),),  # its tag is 4.6.0-4.8.3, and pins go by the first half
    field_sets=FIELD_SETS,
)
