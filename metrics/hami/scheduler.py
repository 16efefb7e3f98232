"""What the scheduler has promised. It has one series for each device of every vendor in the cluster."""

from dashgen import Hardware, Metrics, Spelling
from dashgen.metrics.hami.exporter import EXPORTER, RENAME, now
from dashgen.metrics.hami.scraping import SCHEDULER
from dashgen.units import BYTES, COUNT, NONE, PERCENT, RATIO

_PLACE, _OLD_PLACE = ("node", "device_uuid", "device_index"), ("nodeid", "deviceuuid", "deviceidx")
_DEVICE = (*_PLACE, "device_type")
_POD = ("namespace", "node", "pod", "container_index", "device_uuid")
_OLD_POD = ("podnamespace", "nodename", "podname", "containeridx", "deviceuuid")

_scheduler = Metrics(
    EXPORTER, labels=("zone",), group="scheduler", target=SCHEDULER, source="Project-HAMi/HAMi cmd/scheduler/metrics.go"
)
_device = _scheduler.but(labels=(*_OLD_PLACE, "devicetype"))
_pod = _scheduler.but(labels=(*_OLD_POD, "deprecated_version"), until="2.8", absent_when="no pod holds a device")

MEMORY_LIMIT = _device.gauge(
    "GPUDeviceMemoryLimit",
    BYTES,
    "Schedulable memory of a device: its physical size times the memory scaling. Some vendors register 0.",
    renamed=now("hami_gpu_memory_limit_bytes", *_DEVICE),
)
MEMORY_ALLOCATED = _device.gauge(
    "GPUDeviceMemoryAllocated",
    BYTES,
    "Memory promised to the pods on a device.",
    labels=("devicecores",),
    renamed=now("hami_gpu_memory_allocated_bytes", *_DEVICE, "device_cores"),
)
CORE_LIMIT = _device.gauge(
    "GPUDeviceCoreLimit",
    PERCENT,
    "Schedulable compute of a device: 100 times the core scaling. Other vendors may count cores instead.",
    renamed=now("hami_gpu_core_limit_ratio", *_DEVICE),
)
CORES_ALLOCATED = _device.gauge(
    "GPUDeviceCoreAllocated",
    PERCENT,
    "Compute promised to the pods on a device. A pod that names no cores is booked at 0 and is not capped.",
    renamed=now("hami_gpu_core_allocated_ratio", *_DEVICE),
)
SHARERS = _device.gauge(
    "GPUDeviceSharedNum", COUNT, "Containers placed on a device.", renamed=now("hami_gpu_shared_count", *_DEVICE)
)
MEMORY_SHARE = _scheduler.gauge(
    "nodeGPUMemoryPercentage",
    RATIO,
    "Promised over schedulable memory of a device. It runs from 0 to 1, unlike the other ratios.",
    labels=_OLD_PLACE,
    renamed=now("hami_node_gpu_memory_allocated_ratio", *_DEVICE),
)
OVERVIEW = _device.gauge(
    "nodeGPUOverview",
    BYTES,
    "Memory promised on a device, once more. Up to 2.8 it is the scheduler's only series with the device's type.",
    labels=("devicecores", "devicememorylimit", "sharedcontainers"),
    renamed=now("hami_node_gpu_overview", *_DEVICE, "device_cores", "device_memory_limit", "shared_containers"),
)
MIG_INSTANCE = _scheduler.enum(
    "nodeGPUMigInstance",
    {0: "free", 1: "in use"},
    "A MIG instance. From 2.10 only those in use have a series.",
    labels=(*_OLD_PLACE, "migname"),
    since="2.5",
    renamed=now(
        "hami_node_gpu_mig_instance_info",
        *(*_PLACE, "mig_name", "mig_uuid", "profile"),
        *("gpu_instance_id", "compute_instance_id", "placement_start", "placement_size"),
    ),
    hardware=Hardware("NVIDIA with MIG"),
    absent_when="no GPU is in MIG mode",
)

POD_MEMORY = _pod.gauge(
    "vGPUPodsDeviceAllocated",
    BYTES,
    "Memory promised to a container on a device; from 2.10, to the whole pod.",
    labels=("deviceusedcore",),
    renamed=(
        Spelling("vGPUMemoryAllocated", since="2.7", until=RENAME, labels=(*_OLD_POD, "zone")),
        *now("hami_vgpu_memory_allocated_bytes", *_POD),
    ),
)
POD_CORES = _pod.gauge(
    "vGPUCorePercentage",
    PERCENT,
    "Compute promised to a container on a device; from 2.10, to the whole pod. 0 means no cap.",
    renamed=(
        Spelling("vGPUCoreAllocated", since="2.7", until=RENAME, labels=(*_OLD_POD, "zone")),
        *now("hami_vgpu_core_allocated_ratio", *_POD),
    ),
)
POD_MEMORY_SHARE = _pod.gauge(
    "vGPUMemoryPercentage", RATIO, "Share of a device's memory promised to a container.", group="removed"
)

QUOTA_USED = _scheduler.gauge(
    "QuotaUsed",
    NONE,
    "What a namespace holds of a resource: MiB of memory, or percent of one device. The label limit is 0 for no quota.",
    labels=("quotanamespace", "quotaName", "limit"),
    since="2.7",
    renamed=now("hami_resource_quota_used", "namespace", "quota_name", "limit"),
    absent_when="no namespace has a quota or holds a device",
)
QUOTA_LIMIT = _scheduler.gauge(
    "hami_resource_quota_limit",
    NONE,
    "A namespace's quota of a resource: MiB of memory, or percent of one device.",
    labels=("namespace", "quota_name"),
    since="2.10",
    absent_when="no namespace has a quota",
)

BUILD = Metrics(EXPORTER, group="both", source="Project-HAMi/HAMi pkg/metrics/metrics.go").info(
    "hami_build_info",
    "The version of a scheduler or monitor. It also comes with the legacy names.",
    labels=("version", "revision", "build_date", "go_version", "compiler", "platform"),
    since="2.8",
)
