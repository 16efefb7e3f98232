"""One kube-state-metrics for each cluster, which reports on the other exporters' nodes."""

from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.declaration import Allotment, SimulatedExporter
from dashgen.demo.sim.fleet import NodeTarget
from dashgen.demo.sim.kubernetes import KubeStateMetrics


def add_kubernetes(build: Builder, name: str) -> None:
    machines = tuple(build.machines)
    numbers = {machine.number for machine in machines}
    daemons = tuple(
        target
        for target in build.targets
        if isinstance(target, NodeTarget) and target.machine.number in numbers and target.scrape.pod_number
    )
    scrape = build.pod("kube-state-metrics", "kube-state-metrics", "monitoring", 8080)
    build.targets.append(KubeStateMetrics(scrape, name, machines, daemons))


def _observe_nodes(allotment: Allotment) -> None:
    if allotment.build.machines:
        add_kubernetes(allotment.build, f"{allotment.prefix}kube-state-metrics")


def _showcase(build: Builder) -> None:
    add_kubernetes(build, f"kube-state-metrics-{build.cluster}")
    if build.cluster == "east":
        build.fault(25, "withdrawn-device", "kubernetes", "h100-01", 3)
        build.fault(45, "waiting-pod", "kubernetes", "a100-01")
    else:
        build.fault(50, "cordoned-node", "kubernetes", "h100-03")


KUBERNETES = SimulatedExporter(KubeStateMetrics, showcase=_showcase, observe_nodes=_observe_nodes)
