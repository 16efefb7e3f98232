"""HAMi's series as Prometheus stores them, for any release and way of scraping. Each is (name, labels, value)."""

from dataclasses import dataclass

from dashgen.demo.sim.hami_names import LEGACY_LABELS, LEGACY_NAMES

GIB = 2**30
SCHEDULER, MONITOR = "hami-scheduler", "hami-device-plugin-monitor"


@dataclass(frozen=True)
class Install:
    name: str
    minor: int = 10
    legacy_too: bool = False
    honor: bool = False
    cluster: str = ""

    def target(self, job, address):
        own = {"namespace": "kube-system", "pod": f"{job}-{address}", "container": "hami"}
        return {"job": job, "instance": address, "cluster": self.cluster, **own}

    def up(self, job, address, value=1):
        return [("up", self.target(job, address), value)]

    def stored(self, job, address, name, labels, value):
        target = self.target(job, address)
        found = []
        if self.minor >= 9:
            own = {f"exported_{k}" if k in target and not self.honor else k: v for k, v in labels.items()}
            found.append((name, target | own, value))
        if (self.minor < 9 or self.legacy_too) and name in LEGACY_NAMES:
            keys = LEGACY_LABELS | ({"node": "nodename"} if "container_index" in labels else {})
            keys |= {"namespace": "quotanamespace"} if "quota_name" in labels else {}
            old = {keys.get(key, key): text for key, text in labels.items()}
            if self.minor < 9 and name.startswith("hami_gpu_"):
                del old["devicetype"]
            found.append((LEGACY_NAMES[name], target | old, value))
        return found

    def listed(self, node, index, *, limit=24 * GIB, promised=0, cores=0, core_limit=100, sharers=0, **more):
        """What the scheduler says of a device."""
        labels = {"node": node, "device_index": str(index), "device_type": more.get("model", "NVIDIA A30")}
        labels["device_uuid"] = more.get("uuid", uuid(node, index))
        readings = {
            "hami_gpu_memory_limit_bytes": limit,
            "hami_gpu_memory_allocated_bytes": promised,
            "hami_node_gpu_overview": promised,
            "hami_gpu_core_limit_ratio": core_limit,
            "hami_gpu_core_allocated_ratio": cores,
            "hami_gpu_shared_count": sharers,
        }
        return self._all(SCHEDULER, more.get("replica", "s1:9395"), labels, readings)

    def measured(self, node, index, *, used=GIB, busy=0, address=""):
        """What the monitor says of a GPU."""
        labels = {"device_uuid": uuid(node, index), "device_index": str(index), "device_type": "NVIDIA-NVIDIA A30"}
        labels |= {"node": node} if self.minor >= 10 else {}
        readings = {"hami_host_gpu_memory_used_bytes": used, "hami_host_gpu_utilization_ratio": busy}
        return self._all(MONITOR, address or f"{node}:9394", labels, readings)

    def promise(self, node, index, pod, memory, cores=0, *, container=0, replica="s1:9395"):
        labels = _slice(node, index, pod) | {"node": node, "container_index": str(container)}
        readings = {"hami_vgpu_memory_allocated_bytes": memory, "hami_vgpu_core_allocated_ratio": cores}
        return self._all(SCHEDULER, replica, labels, readings)

    def container(self, node, index, pod, used, cap, *, busy=0, idle=0, name="main", address=""):
        readings = {
            "hami_vgpu_memory_used_bytes": used,
            "hami_vgpu_memory_limit_bytes": cap,
            "hami_container_device_utilization_ratio": busy,
            "hami_container_last_kernel_elapsed_seconds": idle,
        }
        labels = _slice(node, index, pod) | {"container": name, "vdevice_index": "0"}
        return self._all(MONITOR, address or f"{node}:9394", labels, readings)

    def quota(self, used, limit, resource="nvidia.com/gpumem", replica="s1:9395"):
        """No quota is set if `limit` is None."""
        labels = {"namespace": "team", "quota_name": resource}
        found = self._all(SCHEDULER, replica, labels | {"limit": str(limit or 0)}, {"hami_resource_quota_used": used})
        if limit is not None and self.minor >= 10:
            found += self._all(SCHEDULER, replica, labels, {"hami_resource_quota_limit": limit})
        return found

    def _all(self, job, address, labels, readings):
        return [each for name, value in readings.items() for each in self.stored(job, address, name, labels, value)]


def uuid(node, index):
    return f"GPU-{node}-{index}"


def _slice(node, index, pod):
    namespace, name = pod.split("/")
    return {"namespace": namespace, "pod": name, "device_uuid": uuid(node, index)}


CURRENT = Install("2.10")
HONORED = Install("2.10 with honorLabels", honor=True)
BOTH = Install("2.9 with both sets of names", 9, legacy_too=True)
LEGACY = Install("2.8", 8)
INSTALLS = (CURRENT, HONORED, BOTH, LEGACY)
