"""Neuron Monitor's series as Prometheus stores them. Each is (name, labels, value)."""

from dataclasses import dataclass

GIB = 2**30
_ECC = ("mem_ecc_corrected", "mem_ecc_uncorrected", "sram_ecc_corrected", "sram_ecc_uncorrected")


@dataclass(frozen=True)
class Node:
    address: str = "n1:8000"
    type: str = "inf2.24xlarge"
    devices: int = 2
    cores: int = 2  # a device, as the runtimes report them
    gib: int = 32  # 0: no size label
    instance_id: str = "i-1"
    job: str = "neuron"
    honor: bool = False
    cluster: str = ""
    stated_cores: int = 0  # on the info label, if they differ

    @property
    def target(self):
        return {"job": self.job, "instance": self.address, "cluster": self.cluster}

    def one(self, name, value, **labels):
        if "namespace" in labels and not self.honor:
            labels["exported_namespace"] = labels.pop("namespace")
        scrape = self.target | {"namespace": "neuron-monitor", "pod": "neuron-monitor-x"}
        return [(name, scrape | {"instance_type": self.type, "instance_id": self.instance_id} | labels, value)]

    def up(self, value=1):
        return [("up", self.target | {"namespace": "neuron-monitor", "pod": "neuron-monitor-x"}, value)]

    def info(self, value=1):
        return self.one(
            "neuron_hardware_info",
            value,
            neuron_device_count=str(self.devices),
            neuroncore_per_device_count=str(self.stated_cores or self.cores),
            neuron_device_memory_size=str(self.gib * GIB or ""),
        )

    def ecc(self, device, value=0, event="mem_ecc_uncorrected"):
        return self.one("hardware_ecc_events_total", value, neuron_device_index=str(device), event_type=event)

    def idle(self):
        counters = [each for device in range(self.devices) for event in _ECC for each in self.ecc(device, 0, event)]
        return self.info() + counters

    def runtime(self, tag, busy, memory=GIB, **owner):
        """`busy` has the cores that it holds, each with `memory` bytes. It lists all the others too."""
        own = {"runtime_tag": tag, **owner}
        found = self.one("neuron_runtime_memory_used_bytes", memory * len(busy), memory_location="neuron_device", **own)
        found += self.one("neuron_runtime_memory_used_bytes", 7 * GIB, memory_location="host", **own)
        for core in range(self.devices * self.cores):
            found += self.one("neuroncore_utilization_ratio", busy.get(core, 0), neuroncore=str(core), **own)
            for kind, share in {"constants": 0.75, "tensors": 0.25}.items():
                held = memory * share * (core in busy)
                found += self.one(f"neuroncore_memory_usage_{kind}", held, neuroncore=str(core), **own)
        return found

    def executions(self, value, status="completed", tag="1", prefix="execution"):
        return self.one(f"{prefix}_status_total", value, status_type=status, runtime_tag=tag)

    def errors(self, value, kind, tag="1"):
        return self.one("execution_errors_total", value, error_type=kind, runtime_tag=tag)

    def latency(self, value, percentile="p99", tag="1", prefix="execution"):
        return self.one(f"{prefix}_latency_seconds", value, percentile=percentile, runtime_tag=tag)
