"""HAMi's scheduler, which reports what was promised, and its monitor, which reports what is used."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from dashgen.demo.sim.faults import IDLE_ALLOCATION, LOST_DEVICE, Fault, FaultJob, FaultKind
from dashgen.demo.sim.fleet import ClusterTarget, NodeTarget, Readings, SeriesBlock
from dashgen.demo.sim.gpu import L40S, Gpu, GpuModel, gpu_uuid
from dashgen.demo.sim.hami_names import Release
from dashgen.demo.sim.jobs import Job
from dashgen.demo.sim.machine import DeviceUsage, Machine, Stint

FAULTS = (
    *(LOST_DEVICE, IDLE_ALLOCATION),
    FaultKind("memory-near-cap", "a container uses 98% of its GPU memory cap", job=FaultJob("serve", 0.8, 0.98)),
)
MIB = 2**20
CONTEXT_BYTES = 316 * MIB


@dataclass(frozen=True)
class SharedNode:
    machine: Machine
    model: GpuModel = L40S
    mig: bool = False

    @property
    def memory_cap(self) -> int:
        """MiB that each container is given. Some of each GPU is always left over."""
        return self.model.memory // (self.machine.shares + 1)

    @property
    def core_cap(self) -> int:
        return 90 // self.machine.shares

    def present(self, stint: Stint) -> list[int]:
        return [device for device in range(self.machine.devices) if not stint.fault(device, "lost-device")]

    def instance(self, device: int, share: int) -> dict[str, str]:
        return {
            "mig_uuid": gpu_uuid(self.machine, device, share).replace("GPU", "MIG"),
            "profile": self.model.mig_profile,
            "gpu_instance_id": str(3 + share),
            "compute_instance_id": "0",
        }


@dataclass(frozen=True)
class HamiScheduler(ClusterTarget):
    exporter: ClassVar[str] = "hami"
    own_faults: ClassVar[tuple[FaultKind, ...]] = FAULTS
    nodes: tuple[SharedNode, ...]
    release: Release

    @property
    def machines(self) -> Sequence[Machine]:
        return [node.machine for node in self.nodes]

    def blocks(self, times: Sequence[float], faults: Sequence[Fault]) -> Iterator[SeriesBlock]:
        yield self.release.build_info(times)
        teams = self.nodes[0].machine.teams
        used = {(team, quota): [0.0] * len(times) for team in teams for quota in ("gpumem", "gpucores")}
        for node in self.nodes:
            for stint in node.machine.stints(times, faults):
                first = bisect_left(times, stint.times[0])
                for device in node.present(stint):
                    for labels, readings in self._device(node, stint, device):
                        yield from self.release.blocks(labels, stint.times, readings)
                    for job in stint.jobs(device):
                        for index in range(first, first + len(stint.times)):
                            used[job.team, "gpumem"][index] += node.memory_cap
                            used[job.team, "gpucores"][index] += node.core_cap
        yield from self._quotas(times, used, unlimited=teams[-1])
        if self.release.version == "master":
            yield from self._own_health(times)

    def _device(self, node: SharedNode, stint: Stint, device: int) -> Iterator[tuple[dict[str, str], Readings]]:
        jobs, modern = stint.jobs(device), self.release.since("2.10")
        where = {"node": node.machine.name, "device_uuid": gpu_uuid(node.machine, device)}
        untyped = where | {"device_index": str(device)}
        typed = untyped | {"device_type": node.model.name}
        labels = typed if self.release.since("2.9") else untyped
        memory, cores = len(jobs) * node.memory_cap * MIB, len(jobs) * node.core_cap
        limits: Readings = {"hami_gpu_memory_limit_bytes": node.model.memory * MIB, "hami_gpu_core_limit_ratio": 100}
        yield labels, limits | {"hami_gpu_core_allocated_ratio": cores, "hami_gpu_shared_count": len(jobs)}
        with_cores = {"device_cores": str(100 if modern else cores)}
        yield labels | with_cores, {"hami_gpu_memory_allocated_bytes": memory}
        yield typed if modern else untyped, {"hami_node_gpu_memory_allocated_ratio": memory / MIB / node.model.memory}
        overview = typed | with_cores | {"device_memory_limit": str(node.model.memory)}
        yield overview | ({} if modern else {"shared_containers": str(len(jobs))}), {"hami_node_gpu_overview": memory}
        for job in jobs:
            pod = where | {"namespace": job.team, "pod": node.machine.pod(job), "container_index": "0"}
            promised: Readings = {"hami_vgpu_memory_allocated_bytes": node.memory_cap * MIB}
            yield pod, promised | {"hami_vgpu_core_allocated_ratio": node.core_cap}
        for share, use in enumerate(stint.shares(device) if node.mig else ()):
            if not modern:
                instance = {"mig_name": f"{node.model.mig_profile}-{share}"}
                yield untyped | instance, {"hami_node_gpu_mig_instance_info": len(use.jobs)}
            elif use.jobs:
                instance = node.instance(device, share) | {"placement_start": str(2 * share), "placement_size": "2"}
                yield untyped | instance, {"hami_node_gpu_mig_instance_info": 1}

    def _quotas(
        self, times: Sequence[float], used: dict[tuple[str, str], list[float]], unlimited: str
    ) -> Iterator[SeriesBlock]:
        limits = {
            "gpumem": sum(node.machine.devices * node.model.memory for node in self.nodes),
            "gpucores": sum(node.machine.devices * 100 for node in self.nodes),
        }
        for (team, quota), values in used.items():
            labels, limit = (
                {"namespace": team, "quota_name": f"nvidia.com/{quota}"},
                limits[quota] * (team != unlimited),
            )
            yield from self.release.blocks(labels | {"limit": str(limit)}, times, {"hami_resource_quota_used": values})
            if limit and self.release.since("2.10"):
                yield from self.release.blocks(labels, times, {"hami_resource_quota_limit": limit})

    def _own_health(self, times: Sequence[float]) -> Iterator[SeriesBlock]:
        yield from self.release.blocks({}, times, {"hami_scheduler_is_leader": 1, "hami_scheduler_cache_synced": 1})
        seats = sum(machine.devices * machine.shares for machine in self.machines)
        placed = [(time - self.nodes[0].machine.boot) * seats // 3600 for time in times]
        labels = {"phase": "bind", "device_type": "NVIDIA"}
        yield SeriesBlock(labels, times, {"hami_scheduler_allocations_total": placed})
        long_ago: Readings = {"hami_scheduler_allocation_failures_total": 3, "hami_scheduler_bind_rollbacks_total": 1}
        yield SeriesBlock(labels | {"failure_reason": "bind_failed"}, times, long_ago)


@dataclass(frozen=True)
class HamiMonitor(NodeTarget):
    exporter: ClassVar[str] = "hami"
    own_faults: ClassVar[tuple[FaultKind, ...]] = FAULTS
    shared: SharedNode
    release: Release

    def blocks(self, times: Sequence[float], faults: Sequence[Fault]) -> Iterator[SeriesBlock]:
        yield self.release.build_info(times)
        if self.release.version == "master":
            yield from self.release.blocks({"node": self.node}, times, {"hami_vgpumonitor_collect_success": 1})
        for stint in self.machine.stints(times, faults):
            for device in self.shared.present(stint):
                series = list(self._host(Gpu(self.shared.model, stint, device)))
                for share, use in enumerate(stint.shares(device)):
                    for job in use.jobs:
                        series += self._container(stint, device, share, use, job)
                for labels, readings in series:
                    yield from self.release.blocks(labels, stint.times, readings)

    def _host(self, gpu: Gpu) -> Iterator[tuple[dict[str, str], Readings]]:
        labels = {
            "device_uuid": gpu_uuid(self.machine, gpu.index),
            "device_index": str(gpu.index),
            "device_type": f"NVIDIA-{gpu.model.name}",
        }
        if self.release.since("2.10"):
            yield labels, {"hami_host_gpu_memory_controller_utilization_ratio": gpu.use.scaled(0, 55)}
            labels = labels | {"node": self.node}
        used = gpu.model.memory // 128 * MIB + sum(self._used(job) for job in gpu.use.jobs)
        yield (
            labels,
            {"hami_host_gpu_memory_used_bytes": used, "hami_host_gpu_utilization_ratio": gpu.use.scaled(0, 100)},
        )
        if self.release.version == "master":
            sensors = {
                "hami_host_gpu_temperature_celsius": gpu.temperature,
                "hami_host_gpu_power_usage_watts": gpu.power,
            }
            yield labels, dict(sensors)
            uncorrected = gpu.stint.events(gpu.index, "uncorrected-ecc", 120)
            yield labels | {"error_type": "corrected"}, {"hami_host_gpu_ecc_errors_total": 0}
            yield labels | {"error_type": "uncorrected"}, {"hami_host_gpu_ecc_errors_total": uncorrected}

    def _used(self, job: Job) -> int:
        return round(self.shared.memory_cap * job.memory) * MIB

    def _container(
        self, stint: Stint, device: int, share: int, use: DeviceUsage, job: Job
    ) -> Iterator[tuple[dict[str, str], Readings]]:
        labels = {"namespace": job.team, "pod": self.machine.pod(job), "container": "main", "vdevice_index": "0"}
        labels["device_uuid"] = gpu_uuid(self.machine, device)
        used = self._used(job)
        quiet = 0 if job.level else [(time - job.start) // 1 for time in stint.times]
        readings: Readings = {
            "hami_vgpu_memory_used_bytes": used,
            "hami_vgpu_memory_limit_bytes": self.shared.memory_cap * MIB,
            "hami_container_device_utilization_ratio": use.scaled(0, 100 / self.machine.shares),
            "hami_container_last_kernel_elapsed_seconds": quiet,
            "hami_vgpu_memory_context_bytes": CONTEXT_BYTES,
            "hami_vgpu_memory_module_bytes": 0,
            "hami_vgpu_memory_buffer_bytes": used - CONTEXT_BYTES,
        }
        yield labels, readings
        modern = self.release.since("2.10")
        sizes = {"context_size": CONTEXT_BYTES, "module_size": 0, "buffer_size": used - CONTEXT_BYTES, "offset": 0}
        described = {} if modern else {name: str(size) for name, size in sizes.items()}
        yield labels | described, {"hami_container_device_memory_bytes": used}
        if self.shared.mig:
            instance = self.shared.instance(device, share) if modern else {"instance_id": str(3 + share)}
            yield labels | instance, {"hami_mig_device_info": 1}
