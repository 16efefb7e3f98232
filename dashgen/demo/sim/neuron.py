"""AWS's Neuron Monitor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from dashgen.demo.sim.faults import IDLE_ALLOCATION, LOST_DEVICE, STRAGGLER, UNCORRECTED_ECC, Fault, FaultJob, FaultKind
from dashgen.demo.sim.fleet import NodeTarget, Readings, SeriesBlock, Values
from dashgen.demo.sim.jobs import Job
from dashgen.demo.sim.machine import Stint

FAULTS = (
    *(LOST_DEVICE, IDLE_ALLOCATION, UNCORRECTED_ECC, STRAGGLER),
    FaultKind("execution-errors", "a tenth of a runtime's executions fail", job=FaultJob("serve", 0.7, 0.6)),
)
GIB = 2**30
ECC_EVENTS = ("mem_ecc_corrected", "mem_ecc_uncorrected", "sram_ecc_corrected", "sram_ecc_uncorrected")
STATUSES = (
    "completed",
    "completed_with_err",
    "completed_with_num_err",
    "timed_out",
    "incorrect_input",
    "failed_to_queue",
)
ERRORS = ("generic", "numerical", "transient", "model", "runtime", "hardware")
LATENCY_FACTORS = {"p0": 0.7, "p1": 0.75, "p25": 0.9, "p50": 1.0, "p75": 1.15, "p99": 1.9, "p100": 2.6}
MEMORY_SHARES = {
    "constants": 0.55,
    "model_code": 0.04,
    "model_shared_scratchpad": 0.1,
    "runtime_memory": 0.01,
    "tensors": 0.3,
}
EXECUTIONS = 40  # in each busy second


@dataclass(frozen=True)
class InstanceType:
    name: str
    devices: int
    cores: int  # on each device, as the monitor reports them
    device_memory: int  # GiB
    vcpus: int
    memory: int  # GiB


INF1 = InstanceType("inf1.6xlarge", 4, 4, 8, 24, 48)
INF2_SMALL = InstanceType("inf2.xlarge", 1, 2, 32, 4, 16)
INF2 = InstanceType("inf2.24xlarge", 6, 2, 32, 96, 384)
TRN1_SMALL = InstanceType("trn1.2xlarge", 1, 2, 32, 8, 32)
TRN1 = InstanceType("trn1.32xlarge", 16, 2, 32, 128, 512)
TRN2 = InstanceType("trn2.48xlarge", 16, 4, 96, 192, 2048)
TRN3 = InstanceType("trn3.12xlarge", 4, 4, 144, 48, 512)  # the size in this name is made up
INSTANCE_TYPES = {"inf1": INF1, "inf2": INF2, "trn1": TRN1, "trn2": TRN2, "trn3": TRN3}


@dataclass(frozen=True)
class NeuronMonitor(NodeTarget):
    exporter: ClassVar[str] = "neuron"
    own_faults: ClassVar[tuple[FaultKind, ...]] = FAULTS
    instance_type: InstanceType = TRN1
    kubernetes_labels: bool = False  # --enable-k8s-info
    legacy_names: bool = False  # inference_*, as before Neuron 2.5

    def blocks(self, times: Sequence[float], faults: Sequence[Fault]) -> Iterator[SeriesBlock]:
        ec2 = {
            "instance_id": f"i-{self.machine.digest('ec2')[:17]}",
            "instance_name": "",
            "instance_type": self.instance_type.name,
            "availability_zone": "us-west-2a",
            "region": "us-west-2",
            "subnet_id": "subnet-00000001",
        }
        for stint in self.machine.stints(times, faults):
            present = [device for device in range(self.machine.devices) if not stint.fault(device, "lost-device")]
            runtimes: dict[int, dict[int, Job]] = {}
            for device in present:
                for job in stint.jobs(device):
                    runtimes.setdefault(job.id, {})[device] = job
            for labels, readings in self._host(stint, present, len(runtimes)):
                yield SeriesBlock(ec2 | labels, stint.times, readings)
            for held in runtimes.values():
                job = next(iter(held.values()))
                owner = {"runtime_tag": str(job.id)}
                if self.kubernetes_labels:
                    owner |= {"namespace": job.team, "pod_name": self.machine.pod(job), "container_name": "['main']"}
                for labels, readings in (*self._cores(stint, present, held), *self._runtime(stint, held, job)):
                    yield SeriesBlock(ec2 | owner | labels, stint.times, readings)

    def _runtime_memory(self) -> int:
        return self.instance_type.memory * GIB // (2 * self.machine.devices + 2)

    def _host(self, stint: Stint, present: list[int], runtimes: int) -> Iterator[tuple[dict[str, str], Readings]]:
        kind = self.instance_type
        used = kind.memory * GIB // 16 + runtimes * self._runtime_memory()
        system: Readings = {
            "instance_info": 1,
            "system_memory_total_bytes": kind.memory * GIB,
            "system_memory_used_bytes": [used + 4096 * (time % 997) for time in stint.times],  # it never rests
            "system_swap_total_bytes": 0,
            "system_swap_used_bytes": 0,
            "system_vcpu_count": kind.vcpus,
        }
        yield {}, system
        hardware = {
            "neuron_device_count": str(len(present)),
            "neuroncore_per_device_count": str(kind.cores),
            "neuron_device_memory_size": str(kind.device_memory * GIB),
        }
        yield hardware, {"neuron_hardware_info": 1}
        for usage, peak in {"user": 0.42, "system": 0.07}.items():
            yield {"usage_type": usage}, {"system_vcpu_usage_ratio": stint.use(0).scaled(0.01, peak, 4)}
        for device in present:
            for event in ECC_EVENTS:
                count = stint.events(device, "uncorrected-ecc", 120) if event == "mem_ecc_uncorrected" else 0
                labels = {"neuron_device_index": str(device), "event_type": event}
                yield labels, {"hardware_ecc_events_total": count, "hardware_ecc_events_created": self.machine.boot}

    def _core_memory(self, job: Job) -> dict[str, int]:
        used = self.instance_type.device_memory * GIB / self.instance_type.cores * job.memory
        return {f"neuroncore_memory_usage_{use}": round(used * share) for use, share in MEMORY_SHARES.items()}

    def _cores(
        self, stint: Stint, present: list[int], held: dict[int, Job]
    ) -> Iterator[tuple[dict[str, str], Readings]]:
        """Every runtime lists every core, with 0 for those that it does not hold."""
        cores = self.instance_type.cores
        for device in present:
            busy: Values = stint.use(device).scaled(0, 1, 4) if device in held else 0
            memory: Readings = {f"neuroncore_memory_usage_{use}": 0 for use in MEMORY_SHARES}
            if device in held:
                memory.update(self._core_memory(held[device]))
            for core in range(device * cores, (device + 1) * cores):
                yield {"neuroncore": str(core)}, {"neuroncore_utilization_ratio": busy}
                yield {"neuroncore": str(core), "memory_location": "None"}, memory

    def _runtime(self, stint: Stint, held: dict[int, Job], job: Job) -> Iterator[tuple[dict[str, str], Readings]]:
        device = next(iter(held))
        use, prefix = stint.use(device), "inference" if self.legacy_names else "execution"
        on_devices = sum(self._core_memory(job).values()) * self.instance_type.cores * len(held)
        for location, size in {"host": self._runtime_memory(), "neuron_device": on_devices}.items():
            yield {"memory_location": location}, {"neuron_runtime_memory_used_bytes": size}
        for usage, peak in {"user": 0.2, "system": 0.03}.items():
            yield {"usage_type": usage}, {"neuron_runtime_vcpu_usage_ratio": use.scaled(0, peak, 4)}
        failing = 0.1 if stint.fault(device, "execution-errors") else 0.0
        work = job.work(stint.times)
        failed = [seconds * EXECUTIONS * failing // 1 for seconds in work]
        counts = {"completed": [w * EXECUTIONS * (1 - failing) // 1 for w in work], "completed_with_err": failed}
        for status in STATUSES:
            readings: Readings = {f"{prefix}_status_total": counts.get(status, 0)}
            yield (
                {"status_type": status},
                readings | ({} if self.legacy_names else {"execution_status_created": job.start}),
            )
        for error in () if self.legacy_names else ERRORS:
            errors: Values = failed if error == "runtime" else 0
            yield {"error_type": error}, {"execution_errors_total": errors, "execution_errors_created": job.start}
        for percentile, factor in LATENCY_FACTORS.items():
            latency = use.scaled(0.012 * factor, 0.024 * factor, 5)
            yield {"percentile": percentile}, {f"{prefix}_latency_seconds": latency}
