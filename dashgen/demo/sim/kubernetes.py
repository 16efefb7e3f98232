"""kube-state-metrics, which reports what every node offers and what its pods ask for."""

import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import ClassVar

from dashgen.demo.sim.amd import AmdModel
from dashgen.demo.sim.faults import EXPORTER_RESTART, Fault, FaultKind
from dashgen.demo.sim.fleet import ClusterTarget, NodeTarget, Readings, SeriesBlock, ip_address
from dashgen.demo.sim.machine import SLURM_NAMESPACE, Machine, Stint
from dashgen.demo.sim.neuron import InstanceType
from dashgen.demo.sim.npu import NpuModel

FAULTS = (
    FaultKind("withdrawn-device", "the device plugin marks a device unhealthy"),
    FaultKind("stopped-plugin", "the device plugin stops, and the node offers nothing", whole_node=True),
    FaultKind("cordoned-node", "a node is cordoned and emptied", whole_node=True, evicts_jobs=True),
    FaultKind("waiting-pod", "a pod asks for more than any node has", whole_node=True, backdated_by=1500),
)
CAPACITY_LINGERS = 300  # seconds after the plugin stops
_PHASES = ("Pending", "Running", "Succeeded", "Failed", "Unknown")
_RESOURCES = {AmdModel: "amd_com_gpu", NpuModel: "huawei_com_Ascend910", InstanceType: "aws_amazon_com_neuron"}


def _resource(machine: Machine) -> dict[str, str]:
    return {"resource": _RESOURCES.get(type(machine.hardware), "nvidia_com_gpu"), "unit": "integer"}


def _pod(namespace: str, name: str) -> dict[str, str]:
    return {"namespace": namespace, "pod": name, "uid": str(uuid.uuid5(uuid.NAMESPACE_DNS, f"{namespace}/{name}"))}


@dataclass(frozen=True)
class KubeStateMetrics(ClusterTarget):
    exporter: ClassVar[str] = "kubernetes"
    own_faults: ClassVar[tuple[FaultKind, ...]] = FAULTS
    nodes: tuple[Machine, ...]
    daemons: tuple[NodeTarget, ...]  # the other exporters' pods

    @property
    def machines(self) -> Sequence[Machine]:
        return self.nodes

    def blocks(self, times: Sequence[float], faults: Sequence[Fault]) -> Iterator[SeriesBlock]:
        for machine in self.nodes:
            for stint in machine.stints(times, faults):
                yield from _node(stint)
                yield from _workloads(stint)
        for daemon in self.daemons:
            yield from _daemon(daemon, times, faults)


def _node(stint: Stint) -> Iterator[SeriesBlock]:
    machine, times = stint.machine, stint.times
    node, units = {"node": machine.name}, machine.devices * machine.shares
    withdrawn = sum(machine.shares for device in range(machine.devices) if stint.fault(device, "withdrawn-device"))
    offer: Readings = {"kube_node_status_capacity": units, "kube_node_status_allocatable": units - withdrawn}
    if stopped := stint.fault(0, "stopped-plugin"):
        capacity = [float(units * (stopped.elapsed(time) < CAPACITY_LINGERS)) for time in times]
        offer = {"kube_node_status_capacity": capacity, "kube_node_status_allocatable": 0}
    yield SeriesBlock(node | _resource(machine), times, offer)
    yield SeriesBlock(node | {"resource": "cpu", "unit": "core"}, times, dict.fromkeys(offer, 96))
    yield SeriesBlock(node, times, {"kube_node_spec_unschedulable": int(bool(stint.fault(0, "cordoned-node")))})
    for status in ("true", "false", "unknown"):
        labels = node | {"condition": "Ready", "status": status}
        yield SeriesBlock(labels, times, {"kube_node_status_condition": int(status == "true")})
    address = ip_address(8, machine.number)
    about = {"internal_ip": address, "kubelet_version": "v1.33.4", "kernel_version": "6.8.0"}
    yield SeriesBlock(node | about, times, {"kube_node_info": 1})
    taint = {"key": "accelerator", "value": "present", "effect": "NoSchedule"}
    yield SeriesBlock(node | taint, times, {"kube_node_spec_taint": 1})


def _workloads(stint: Stint) -> Iterator[SeriesBlock]:
    machine = stint.machine
    if machine.slurmd:
        yield from _asking(stint, _pod(SLURM_NAMESPACE, machine.slurmd), "Running", machine.devices, machine.boot)
    else:
        jobs = [job for device in range(machine.devices) for job in stint.jobs(device)]
        # Counted by pod, since one job's devices can differ in load.
        for (team, name, start), units in Counter((job.team, machine.pod(job), job.start) for job in jobs).items():
            yield from _asking(stint, _pod(team, name), "Running", units, start)
    if waiting := stint.fault(0, "waiting-pod"):
        pod = _pod(machine.teams[0], f"oversized-{machine.number}")
        yield from _asking(stint, pod, "Pending", 128, waiting.start)
    # The vendor's operator has checked the node in an init container. That pod is over, and holds nothing.
    check = _pod("operator", f"validator-{machine.number}")
    yield from _asking(stint, check, "Succeeded", 1, machine.boot, "init_container")


def _asking(
    stint: Stint, pod: dict[str, str], phase: str, units: int, created: float, kind: str = "container"
) -> Iterator[SeriesBlock]:
    place = {"container": "main", "node": "" if phase == "Pending" else stint.machine.name}
    request: Readings = {f"kube_pod_{kind}_resource_requests": units}
    yield SeriesBlock(pod | place | _resource(stint.machine), stint.times, request)
    yield SeriesBlock(pod, stint.times, {"kube_pod_created": created // 1})
    for each in _PHASES:
        yield SeriesBlock(pod | {"phase": each}, stint.times, {"kube_pod_status_phase": int(each == phase)})


def _daemon(daemon: NodeTarget, times: Sequence[float], faults: Sequence[Fault]) -> Iterator[SeriesBlock]:
    for restarts, run in groupby(times, lambda time: len(daemon.begun(EXPORTER_RESTART, time, faults))):
        own = daemon.scrape.restarted(restarts).labels
        labels = _pod(own["namespace"], own["pod"]) | {"node": daemon.node, "created_by_kind": "DaemonSet"}
        yield SeriesBlock(labels, list(run), {"kube_pod_info": 1})
