"""The nodes whose NVIDIA GPUs HAMi shares out, with its monitors and its scheduler."""

from collections.abc import Sequence

from dashgen.demo.sim import gpu
from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.dcgm_nodes import add_dcgm
from dashgen.demo.sim.declaration import Allotment, SimulatedExporter
from dashgen.demo.sim.hami import HamiMonitor, HamiScheduler, SharedNode
from dashgen.demo.sim.hami_names import VERSIONS, Release


def add_hami(build: Builder, name: str, nodes: Sequence[SharedNode], release: Release) -> None:
    for node in nodes:
        scrape = build.pod("hami-device-plugin-monitor", "vgpu-monitor", "kube-system", 9394)
        build.targets.append(HamiMonitor(scrape, node.machine, node, release))
    scrape = build.pod("hami-scheduler", "vgpu-scheduler-extender", "kube-system", 9395)
    build.targets.append(HamiScheduler(scrape, name, tuple(nodes), release))


def _add_nodes(allotment: Allotment) -> None:
    nodes = [
        SharedNode(allotment.build.machine(name, devices, job_size=1, shares=3, busy=0.7, hardware=gpu.L40S))
        for name, devices, _ in allotment.nodes("shared")
    ]
    add_hami(allotment.build, f"{allotment.prefix}scheduler", nodes, Release(next(allotment.versions)))


def _installation(build: Builder, name: str, release: Release, teams: tuple[str, ...]) -> None:
    nodes = [SharedNode(build.machine(name, 2, job_size=1, shares=3, busy=0.75, teams=teams, hardware=gpu.L40S))]
    if release.version in ("2.9", "2.10"):
        machine = build.machine(f"{name}-mig", 1, shares=3, busy=1, teams=teams, hardware=gpu.A100)
        nodes.append(SharedNode(machine, gpu.A100, mig=True))
    for node in nodes:
        add_dcgm(build, node.machine, mig=node.mig)
    add_hami(build, f"{name}-scheduler", nodes, release)


def _showcase(build: Builder) -> None:
    if build.cluster == "east":
        _installation(build, "hami-01", Release("2.10"), ("chat", "ranking", "sandbox"))
        _installation(build, "hami-02", Release("2.9", legacy_metrics=True), ("ads", "labs"))
        build.fault(34, "memory-near-cap", "hami", "hami-01", 0)
    else:
        _installation(build, "hami-03", Release("2.8"), ("support", "docs"))
        _installation(build, "hami-04", Release("master"), ("maps", "trials"))
        build.fault(180, "idle-allocation", "hami", "hami-03", 1)


HAMI = SimulatedExporter(
    HamiMonitor,
    showcase=_showcase,
    weight=1,
    add_nodes=_add_nodes,
    versions=VERSIONS,
    default_version="2.10",
    one_version_because="a cluster has one scheduler, and so one version",
)
