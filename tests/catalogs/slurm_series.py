"""Made-up series of both Slurm sources and the GPU exporters, as (name, labels, value)."""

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


ENDPOINTS = {
    "nodes": ("slurm_node", "nodes_noresp"),
    "jobs": ("slurm_jobs", "jobs_hold"),
    "partitions": ("slurm_partition", "partitions"),
    "scheduler": ("slurm_", "slurmdbd_queue_size"),
}
_ZEROS = ("nodes_idle", "nodes_down", "nodes_drained", "nodes_draining", "nodes_maint", "jobs_running", "jobs_pending")


def slurmctld(*readings, host="ctl1", dead=None, **target):
    """As `syncer`, with a job for each endpoint. `dead` gives, by endpoint, whether it fails at a minute."""
    named = {reading[0] for reading in readings}
    defaults = [(name, 0) for name in (*_ZEROS, *(marker for _, marker in ENDPOINTS.values())) if name not in named]

    def scraped(endpoint, name, own, value):
        labels = {"job": f"slurm_{endpoint}", "instance": f"{host}:6817", **target, **own}
        if not (fails := (dead or {}).get(endpoint)):
            return name, labels, value
        down = 0 if name == "up" else None
        return name, labels, lambda now: down if fails(now) else value(now) if callable(value) else value

    found = [scraped(endpoint, "up", {}, 1) for endpoint in ENDPOINTS]
    for name, *own, value in (*readings, *defaults):
        endpoint = next(key for key, (prefix, _) in ENDPOINTS.items() if f"slurm_{name}".startswith(prefix))
        found.append(scraped(endpoint, f"slurm_{name}", dict(*own), value))
    return found


def controllers_node(name, allocated=0, gpus=8):
    """A job has 8 CPUs for each GPU."""
    readings = {"gpus": gpus, "gpus_alloc": allocated, "cpus": 64, "cpus_alloc": 8 * allocated}
    return [(f"node_{kind}", {"node": name}, value) for kind, value in readings.items()]


def controllers_partition(name, nodes, idle, pending, hold=0, **states):
    """Each node has 8 GPUs."""
    counts = {"idle": idle} | dict.fromkeys(("drained", "fail", "no_resp", "resv", "planned"), 0) | states
    readings = {"nodes": nodes, "gpus": 8 * nodes, "jobs_pending": pending, "jobs_hold": hold}
    readings |= {f"nodes_{state}": count for state, count in counts.items()}
    return [(f"partition_{kind}", {"partition": name}, value) for kind, value in readings.items()]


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
    target = {"job": "dcgm", "instance": f"host-{pod}:9400", "namespace": "monitoring", "pod": f"dcgm-{pod}"}
    found = [("up", target | {"cluster": options.get("cluster", "")}, 1)]
    for index, percent in enumerate(percents):
        labels = gpu_labels(pod, index, new=new, hpc_job=str(jobs[index]) if index < len(jobs) else "", **options)
        if new:
            found += [("DCGM_FI_DEV_GPU_UTIL_RATIO", labels, percent / 100), ("DCGM_FI_DEV_FB_USED_BYTES", labels, 1)]
        else:
            found += [("DCGM_FI_DEV_GPU_UTIL", labels, percent), ("DCGM_FI_DEV_FB_USED", labels, 1)]
    return found


def on_bare_metal(stored, host):
    """DCGM's series from `host`, where no pod holds a GPU."""
    return [
        (name, {k: host if k == "Hostname" else v for k, v in labels.items() if not k.startswith("exported_")}, value)
        for name, labels, value in stored
    ]


def amd_gpus(host, percents, jobs=(), healthy=(1, 1, 1, 1)):
    """On bare metal. `jobs` gives `job_id` for the first GPUs, and all the jobs are ann's."""
    target = {"job": "amd", "instance": f"{host}:5000", "pod": f"amd-{host}"}
    found = [("up", target, 1)]
    for index, percent in enumerate(percents):
        labels = target | {"hostname": host, "gpu_id": str(index), "serial_number": f"69{index}", "card_model": "MI"}
        labels |= {"gpu_partition_id": "0", "gpu_compute_partition_type": "spx"}
        labels |= {"job_id": str(jobs[index]), "job_user": "ann"} if index < len(jobs) else {}
        readings = {"total_vram": 196_592, "gfx_activity": percent, "health": healthy[index]}
        found += [(f"amd_gpu_{name}", labels, value) for name, value in readings.items()]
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
