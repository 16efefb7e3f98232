"""Made-up syncer and DCGM series, as (name, labels, value). No capture of the syncer is public."""

NAMESPACE = "tenant-slurm"


def syncer(*readings, replica=1, marker=True, **target):
    """A reading is (name after "slurm_", value) or (name, labels, value). `target` changes the scrape's labels."""
    labels = {"job": "sunk-syncer", "instance": f"10.4.0.{replica}:8080", "namespace": NAMESPACE, **target}
    labels["pod"] = f"sunk-syncer-{replica}"
    named = {reading[0] for reading in readings}
    defaults = [("scheduler_dbd_queue", 0)] if marker and "scheduler_dbd_queue" not in named else []
    found = [] if "up" in named else [("up", labels, 1)]
    for name, *own, value in (*readings, *defaults):
        stored = {f"exported_{key}" if key in labels else key: text for key, text in dict(*own).items()}
        found.append((name if name == "up" else f"slurm_{name}", labels | stored, value))
    return found


def node(name, allocated=0, states=("idle",), gpus=8, partitions=("h100",), since=1):
    """Its resources repeat in each partition. `since` is the value of its state series."""
    readings = []
    for partition in partitions:
        labels = {"node": name, "partition": partition}
        readings += [("node_gpu_total", labels, gpus), ("node_gpu_alloc", labels, allocated)]
        readings += [("node_state", labels | {"state": state}, since) for state in states]
    return readings


def job(number, user, **gpus_by_node):
    labels = {"id": str(number), "user": user, "account": "lab"}
    return [("job_gpus_allocated", labels | {"node": name}, gpus) for name, gpus in gpus_by_node.items()]


def waiting(count, partition="h100", user="ann"):
    return [("jobs_pending", {"partition": partition, "account": "lab", "user": user}, count), ("queue_pending", count)]


def gpu_labels(pod, index, honor=False, new=False, namespace=NAMESPACE, **more):
    """A GPU of the host `host-<pod>`, which that pod holds."""
    prefix = "" if honor else "exported_"
    return {
        **{"job": "dcgm", "instance": f"host-{pod}:9400", "namespace": "monitoring", "pod": f"dcgm-{pod}"},
        **{"hostname" if new else "Hostname": f"host-{pod}", "gpu": str(index), "UUID": f"GPU-{pod}-{index}"},
        **{"modelName": "H100", f"{prefix}pod": pod, f"{prefix}namespace": namespace, **more},
    }


def gpus(pod, percents, jobs=(), new=False, **options):
    """`jobs` gives `hpc_job` for the first GPUs, and `new` the names and units of DCGM 4.9."""
    found = []
    for index, percent in enumerate(percents):
        labels = gpu_labels(pod, index, new=new, hpc_job=str(jobs[index]) if index < len(jobs) else "", **options)
        if new:
            found += [("DCGM_FI_DEV_GPU_UTIL_RATIO", labels, percent / 100), ("DCGM_FI_DEV_FB_USED_BYTES", labels, 1)]
        else:
            found += [("DCGM_FI_DEV_GPU_UTIL", labels, percent), ("DCGM_FI_DEV_FB_USED", labels, 1)]
    return found


def shared_gpu(index, promised_mib, used_mib, legacy=False, honor=False, **target):
    """A GPU of the host `host-p` as HAMi's scheduler and DCGM see it."""
    dcgm = gpu_labels("p", index, honor, **target)
    name, keys = "hami_gpu_memory_allocated_bytes", ("node", "device_index", "device_uuid")
    if legacy:
        name, keys = "GPUDeviceMemoryAllocated", ("nodeid", "deviceidx", "deviceuuid")
    labels = dict(zip(keys, ("host-p", str(index), dcgm["UUID"]), strict=True))
    promise = (name, {"job": "hami", "instance": "10.9.0.1:9395", **labels, **target}, promised_mib << 20)
    listed = ("GPUDeviceMemoryLimit" if legacy else "hami_gpu_memory_limit_bytes", promise[1], 80 << 30)
    return [listed, promise] if used_mib is None else [listed, promise, ("DCGM_FI_DEV_FB_USED", dcgm, used_mib)]
