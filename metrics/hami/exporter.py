"""HAMi's labels. The scheduler reports what was promised, and each NVIDIA node's monitor what is used."""

from dashgen import Exporter, Spelling, label, workload_label

RENAME = "2.9"  # renames every metric and most labels; --legacy-metrics then serves both sets

EXPORTER = Exporter(
    name="hami",
    title="HAMi GPU sharing",
    labels=(
        label("node", "nodeid", "nodename", "node", exclusive=True),
        label("device", "deviceidx", "device_index", exclusive=True),
        label("model", "devicetype", "device_type", exclusive=True),
        label("device_uuid", "deviceuuid", "device_uuid", exclusive=True),
        label("container_index", "containeridx", "container_index", exclusive=True),
        label("vdevice_index", "vdeviceid", "vdevice_index", exclusive=True),
        label("quota_name", "quotaName", "quota_name", exclusive=True),
        label("mig_instance", "instanceid", "instance_id", "gpu_instance_id", exclusive=True),
        workload_label("namespace", "podnamespace", "quotanamespace"),
        workload_label("pod", "podname"),
        workload_label("container", "ctrname"),
    ),
    device_key=("device_uuid",),  # the only label that the two endpoints agree on
    versions=("2.8.0", "2.9.0", "2.10.0"),
    prefixes=("hami_",),
    lookalikes=("GPUDeviceMemoryLimit", "GPUDeviceMemoryAllocated"),  # HAMi's DRA monitor serves these in MiB
    repeats="each scheduler replica reports every device, and --legacy-metrics serves it under two names",
    version_label="version",
)


def now(name: str, *labels: str) -> tuple[Spelling, ...]:
    """A metric's name and labels from 2.9."""
    return (Spelling(name, since=RENAME, labels=(*labels, "zone")),)
