"""HAMi's names by release: legacy up to 2.8, `hami_*` from 2.9, and both under --legacy-metrics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dashgen.demo.sim.fleet import Labels, Readings, SeriesBlock

VERSIONS = ("2.8", "2.9", "2.10", "master")
LEGACY_NAMES = {
    "hami_gpu_memory_limit_bytes": "GPUDeviceMemoryLimit",
    "hami_gpu_memory_allocated_bytes": "GPUDeviceMemoryAllocated",
    "hami_gpu_core_limit_ratio": "GPUDeviceCoreLimit",
    "hami_gpu_core_allocated_ratio": "GPUDeviceCoreAllocated",
    "hami_gpu_shared_count": "GPUDeviceSharedNum",
    "hami_node_gpu_memory_allocated_ratio": "nodeGPUMemoryPercentage",
    "hami_node_gpu_overview": "nodeGPUOverview",
    "hami_node_gpu_mig_instance_info": "nodeGPUMigInstance",
    "hami_vgpu_memory_allocated_bytes": "vGPUMemoryAllocated",
    "hami_vgpu_core_allocated_ratio": "vGPUCoreAllocated",
    "hami_resource_quota_used": "QuotaUsed",
    "hami_host_gpu_memory_used_bytes": "HostGPUMemoryUsage",
    "hami_host_gpu_utilization_ratio": "HostCoreUtilization",
    "hami_vgpu_memory_used_bytes": "vGPU_device_memory_usage_in_bytes",
    "hami_vgpu_memory_limit_bytes": "vGPU_device_memory_limit_in_bytes",
    "hami_container_device_memory_bytes": "Device_memory_desc_of_container",
    "hami_container_device_utilization_ratio": "Device_utilization_desc_of_container",
    "hami_container_last_kernel_elapsed_seconds": "Device_last_kernel_of_container",
    "hami_mig_device_info": "MigInfo",
}
LEGACY_LABELS = {
    "node": "nodeid",
    "device_uuid": "deviceuuid",
    "device_index": "deviceidx",
    "device_type": "devicetype",
    "device_cores": "devicecores",
    "device_memory_limit": "devicememorylimit",
    "shared_containers": "sharedcontainers",
    "namespace": "podnamespace",
    "pod": "podname",
    "container": "ctrname",
    "container_index": "containeridx",
    "vdevice_index": "vdeviceid",
    "quota_name": "quotaName",
    "mig_name": "migname",
    "instance_id": "instanceid",
    "context_size": "context",
    "module_size": "module",
    "buffer_size": "data",
}


@dataclass(frozen=True)
class Release:
    version: str = "2.10"
    legacy_metrics: bool = False

    def since(self, first: str) -> bool:
        return VERSIONS.index(self.version) >= VERSIONS.index(first)

    def build_info(self, times: Sequence[float]) -> SeriesBlock:
        version = self.version if self.version == "master" else f"v{self.version}.0"
        labels = {"version": version, "revision": "simulated", "build_date": "unknown", "go_version": "go1.25.5"}
        return SeriesBlock(labels | {"compiler": "gc", "platform": "linux/amd64"}, times, {"hami_build_info": 1})

    def blocks(self, labels: Labels, times: Sequence[float], readings: Readings) -> Iterator[SeriesBlock]:
        """The readings under each set of names that this release emits."""
        labels = {**labels, "zone": "vGPU"}
        if self.since("2.9"):
            yield SeriesBlock(labels, times, readings)
        if self.legacy_metrics or not self.since("2.9"):
            names = dict(LEGACY_LABELS)
            if "container_index" in labels:
                names["node"] = "nodename"
            if "quota_name" in labels:
                names["namespace"] = "quotanamespace"
            old = {LEGACY_NAMES[name]: values for name, values in readings.items() if name in LEGACY_NAMES}
            yield SeriesBlock({names.get(name, name): value for name, value in labels.items()}, times, old)
