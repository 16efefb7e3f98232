"""What the vGPU monitor measures. Only the host series have a node, and only from 2.10."""

from dashgen import Hardware, Metrics
from dashgen.metrics.hami.exporter import EXPORTER, RENAME, now
from dashgen.metrics.hami.scraping import MONITOR
from dashgen.units import BYTES, PERCENT, SECONDS

NVIDIA = Hardware("NVIDIA")

_GPU = ("device_uuid", "device_index", "device_type")
_CONTAINER = ("namespace", "pod", "container", "vdevice_index", "device_uuid")

_monitor = Metrics(
    EXPORTER,
    labels=("zone",),
    group="monitor",
    target=MONITOR,
    hardware=NVIDIA,
    source="Project-HAMi/HAMi cmd/vGPUmonitor/metrics.go",
)
_host = _monitor.but(labels=("nodeid", "deviceuuid", "deviceidx", "devicetype"))
_workload = _monitor.but(absent_when="no container has initialised CUDA")
_container = _workload.but(labels=("podnamespace", "podname", "ctrname", "vdeviceid", "deviceuuid"))
_breakdown = _workload.but(labels=_CONTAINER, since=RENAME)

MEMORY_USED = _host.gauge(
    "HostGPUMemoryUsage",
    BYTES,
    "Memory in use on a GPU, by anything.",
    renamed=now("hami_host_gpu_memory_used_bytes", "node", *_GPU),
    hardware=Hardware("NVIDIA, without unified memory"),
)
UTILIZATION = _host.gauge(
    "HostCoreUtilization",
    PERCENT,
    "Share of time in which a GPU ran a kernel.",
    renamed=now("hami_host_gpu_utilization_ratio", "node", *_GPU),
)
MEMORY_CONTROLLER = _monitor.gauge(
    "hami_host_gpu_memory_controller_utilization_ratio",
    PERCENT,
    "Share of time in which a GPU's memory was read or written. It is not how full the memory is.",
    labels=_GPU,
    since="2.10",
)

CONTAINER_MEMORY = _container.gauge(
    "vGPU_device_memory_usage_in_bytes",
    BYTES,
    "GPU memory that a container uses.",
    renamed=now("hami_vgpu_memory_used_bytes", *_CONTAINER),
)
CONTAINER_CAP = _container.gauge(
    "vGPU_device_memory_limit_in_bytes",
    BYTES,
    "The cap on a container's GPU memory. It can be 0.",
    renamed=now("hami_vgpu_memory_limit_bytes", *_CONTAINER),
)
CONTAINER_MEMORY_TOTAL = _container.gauge(
    "Device_memory_desc_of_container",
    BYTES,
    "GPU memory that a container uses, once more. Up to 2.8 it is declared a counter, but it is a level.",
    labels=("context", "module", "data", "offset"),
    renamed=now(
        "hami_container_device_memory_bytes", *_CONTAINER, "context_size", "module_size", "buffer_size", "offset"
    ),
)
CONTAINER_UTILIZATION = _container.gauge(
    "Device_utilization_desc_of_container",
    PERCENT,
    "A container's use of a GPU's compute. It adds up the processes, so it can pass 100.",
    renamed=now("hami_container_device_utilization_ratio", *_CONTAINER),
)
LAST_KERNEL = _container.gauge(
    "Device_last_kernel_of_container",
    SECONDS,
    "Time since a container last launched a kernel.",
    renamed=now("hami_container_last_kernel_elapsed_seconds", *_CONTAINER),
    absent_when="no container has launched a kernel",
)
CONTEXT_MEMORY = _breakdown.gauge("hami_vgpu_memory_context_bytes", BYTES, "A container's memory in CUDA contexts.")
MODULE_MEMORY = _breakdown.gauge("hami_vgpu_memory_module_bytes", BYTES, "A container's memory in CUDA modules.")
BUFFER_MEMORY = _breakdown.gauge("hami_vgpu_memory_buffer_bytes", BYTES, "A container's memory in data buffers.")
MIG_HELD = _container.info(
    "MigInfo",
    "A MIG instance that a container holds.",
    labels=("instanceid",),
    since="2.6",
    renamed=now(
        "hami_mig_device_info",
        *(*_CONTAINER, "instance_id", "mig_uuid", "profile", "gpu_instance_id", "compute_instance_id"),
    ),
    hardware=Hardware("NVIDIA with MIG"),
    absent_when="no container holds a MIG instance",
)
