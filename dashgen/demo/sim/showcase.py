"""A small fleet with every exporter, version, kind of hardware and optional field mixed."""

import time

from dashgen.demo.sim import gpu, neuron, npu
from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.fleet import SimulatedFleet
from dashgen.demo.sim.hami import SharedNode
from dashgen.demo.sim.hami_names import Release


def last_minute() -> float:
    return time.time() // 60 * 60


def showcase(
    *, faults: bool = True, end: float | None = None, span: float = 3600, step: float = 30, seed: int = 0
) -> SimulatedFleet:
    """The same jobs and faults lie the same time before `end`, whatever `end` is."""
    end = last_minute() if end is None else end
    build = Builder(end, seed, cluster="east")
    _east(build)
    build.cluster, build.honor_labels = "west", True
    _west(build)
    return SimulatedFleet(tuple(build.targets), end, span, step, _faults(end) if faults else ())


def _east(build: Builder) -> None:
    """Scraped without honorLabels."""
    new = build.machine
    build.dcgm(new("h100-01", busy=1), fields="all")
    build.dcgm(new("a100-01", 4, job_size=1), model=gpu.A100, version="4.9", fields="all")
    build.dcgm(new("mig-01", 2, job_size=1, shares=3), model=gpu.A100, version="4.8.3", fields="all", mig=True)
    build.dcgm(
        new("t4-01", 2, job_size=1), "gpu-metrics", model=gpu.T4, version="3.0", fields="all", old_namespace=True
    )
    build.dcgm(new("b200-01", 2), model=gpu.B200, version="4.8.3", fields="all")
    build.dcgm(new("rtx-01", 2, job_size=1, shares=3), model=gpu.RTX6000, fields="all", virtual_gpus=True)
    build.dcgm(new("vgpu-01", 1), model=gpu.VGPU)

    first = build.slurm_worker("slurm-01", "h100", 4, busy=1)
    workers = [first, build.slurm_worker("slurm-02", "h100", 4, busy=1, gang=first.number)]
    workers += [build.slurm_worker(f"slurm-0{number}", "h100", 4, job_size=2) for number in (3, 4, 5)]
    for worker in workers:
        build.dcgm(worker, fields="nine")
    workers.append(build.slurm_worker("slurm-06", "a100", 4, job_size=1, busy=0.7))
    build.dcgm(workers[-1], model=gpu.A100, version="3.3", fields="all", hpc_jobs=True)
    build.slurm("syncer-east", workers)

    _hami(build, "hami-01", Release("2.10"), ("chat", "ranking", "sandbox"))
    _hami(build, "hami-02", Release("2.9", legacy_metrics=True), ("ads", "labs"))

    build.ascend(new("910b-01", busy=1), version="7.3")
    build.ascend(new("910a-01", 4, job_size=2), "910a-01", model=npu.A910, version="6.0.RC3")
    build.ascend(new("310p-01", 2, job_size=1, shares=2, busy=1), model=npu.A310P, version="6.0.0")

    build.neuron(new("trn1-01", 16, job_size=8, busy=1), neuron.TRN1, kubernetes_labels=True)
    build.neuron(new("inf1-01", 4, job_size=2, busy=1), neuron.INF1, legacy_names=True)
    build.neuron(new("inf2-02", 1, busy=0), neuron.INF2_SMALL)


def _west(build: Builder) -> None:
    """Scraped with honorLabels."""
    new = build.machine
    build.dcgm(new("h100-02", job_size=4), "nvidia-dcgm-exporter", version="4.9", fields="all")
    build.dcgm(new("h100-03", 4, busy=0), "nvidia-dcgm-exporter", version="4.8.3")
    build.dcgm(new("a100-02", 2, job_size=1), model=gpu.A100, version="3.0")
    build.dcgm(new("t4-02", 2, job_size=1, shares=2), model=gpu.T4, version="4.9", fields="all", virtual_gpus=True)
    build.dcgm(new("b200-02", 2), model=gpu.B200, version="4.9", fields="all")
    build.dcgm(new("rtx-02", 1), model=gpu.RTX6000, version="4.9", fields="all")

    worker = build.slurm_worker("slurm-07", "h100", 4, job_size=2, busy=1)
    build.dcgm(worker, version="4.9", hpc_jobs=True)
    build.slurm("syncer-west", [worker], "sunk-syncer")

    _hami(build, "hami-03", Release("2.8"), ("support", "docs"))
    _hami(build, "hami-04", Release("master"), ("maps", "trials"))

    build.ascend(new("a3-01", job_size=4, busy=1), model=npu.A3, version="master")
    build.ascend(new("910b-02", 4, job_size=1, busy=0.6), version="26.1")
    build.ascend(new("310p-02", 4, job_size=1), model=npu.A310P, version="26.0")

    build.neuron(new("trn2-01", 16, busy=1), neuron.TRN2, kubernetes_labels=True)
    build.neuron(new("inf2-01", 6, job_size=2), neuron.INF2)
    build.neuron(new("trn3-01", 4), neuron.TRN3)
    build.neuron(new("trn1-02", 1), neuron.TRN1_SMALL)


def _hami(build: Builder, name: str, release: Release, teams: tuple[str, ...]) -> None:
    nodes = [SharedNode(build.machine(name, 2, job_size=1, shares=3, busy=0.75, teams=teams))]
    if release.version in ("2.9", "2.10"):
        machine = build.machine(f"{name}-mig", 1, shares=3, busy=1, teams=teams)
        nodes.append(SharedNode(machine, gpu.A100, mig=True))
    for node in nodes:
        build.dcgm(node.machine, model=node.model, mig=node.mig)
    build.hami(f"{name}-scheduler", nodes, release)


def _faults(end: float) -> tuple[Fault, ...]:
    def since(minutes: float, kind: str, exporter: str, node: str, device: int | None = 0) -> Fault:
        return Fault(kind, exporter, node, end - minutes * 60, device=device)

    return (
        since(4, "xid-79", "dcgm", "h100-01", 3),
        since(3, "xid-31", "dcgm", "h100-02", 1),
        since(35, "overheating", "dcgm", "h100-01", 5),
        since(25, "thermal-throttling", "dcgm", "h100-02", 6),
        since(30, "flapping-link", "dcgm", "h100-02", 2),
        since(28, "flapping-link", "dcgm", "slurm-06", 1),
        since(22, "lost-device", "dcgm", "h100-02", 7),
        since(8, "uncorrected-ecc", "dcgm", "a100-01", 0),
        since(40, "row-remap-failure", "dcgm", "a100-01", 1),
        since(33, "row-remap-pending", "dcgm", "b200-01", 1),
        since(180, "idle-allocation", "dcgm", "a100-01", 3),
        since(50, "straggler", "dcgm", "h100-01", 6),
        since(50, "straggler", "dcgm", "slurm-07", 1),
        since(40, "row-remap-failure", "dcgm", "slurm-06", 2),
        since(20, "dead-exporter", "dcgm", "a100-02"),
        Fault("overheating", "dcgm", "t4-01", end - 55 * 60, end - 35 * 60, device=1),
        since(32, "overheating", "ascend", "910b-01", 2),
        since(26, "flapping-link", "ascend", "910b-01", 4),
        since(36, "dim-optics", "ascend", "910b-01", 4),
        since(21, "link-down", "ascend", "910b-01", 7),
        since(24, "fault-code", "ascend", "910a-01", 1),
        since(18, "unhealthy-chip", "ascend", "a3-01", 5),
        since(27, "failing-hbm", "ascend", "a3-01", 2),
        since(27, "uncorrected-ecc", "ascend", "a3-01", 2),
        since(23, "lost-device", "ascend", "910b-02", 3),
        since(180, "idle-allocation", "ascend", "910b-02", 0),
        since(12, "uncorrected-ecc", "neuron", "trn1-01", 9),
        since(29, "execution-errors", "neuron", "inf2-01", 0),
        since(180, "idle-allocation", "neuron", "inf2-01", 5),
        since(19, "dead-exporter", "neuron", "trn1-02"),
        since(31, "node-down", "slurm", "slurm-04"),
        since(150, "node-drained", "slurm", "slurm-05"),
        since(180, "idle-allocation", "slurm", "slurm-03", None),
        since(34, "memory-near-cap", "hami", "hami-01", 0),
        since(180, "idle-allocation", "hami", "hami-03", 1),
    )
