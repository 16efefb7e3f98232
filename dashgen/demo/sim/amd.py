"""AMD's device-metrics-exporter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from dashgen.demo.sim.faults import IDLE_ALLOCATION, LOST_DEVICE, OVERHEATING, UNCORRECTED_ECC, Fault, FaultKind
from dashgen.demo.sim.fleet import NodeTarget, Readings, SeriesBlock, Values, add
from dashgen.demo.sim.jobs import Job
from dashgen.demo.sim.machine import DeviceUsage, Stint

VERSIONS = ("1.3.1", "1.5.1")
FAULTS = (
    *(LOST_DEVICE, IDLE_ALLOCATION, UNCORRECTED_ECC, OVERHEATING),
    FaultKind("thermal-throttling", "heat holds the clocks down", backdated_by=1200),
    FaultKind("fatal-record", "a fatal error record marks the GPU unhealthy"),
    FaultKind("deferred-ecc", "corrupt data is found before anything reads it, every two minutes"),
    FaultKind("corrected-ecc", "ten corrected errors a minute", backdated_by=1800),
    FaultKind("empty-exporter", "the exporter answers, but lists no device", whole_node=True, backdated_by=900),
)
MODES = {1: "spx", 2: "dpx", 3: "tpx", 4: "qpx"}
TICKS = 1000  # of the throttling counters, in a second
IDLE_MEMORY = 283  # MiB
# The name from 1.4, the name before, and the share of time under the fault thermal-throttling.
THERMAL_CAUSES = (
    ("socket_thermal_residency", "soc_thermal_residency", 0.6),
    ("hbm_thermal_residency", "hbm_thermal_residency", 0.2),
    ("vr_thermal_residency", "vr_thermal_tracking", 0.1),
    ("processor_hot_residency", "proc_hot_residency", 0.05),
)


@dataclass(frozen=True)
class AmdModel:
    name: str
    part_number: str
    memory: int  # MiB
    idle_watts: int
    full_watts: int
    compute_dies: int  # that report their load; 0 on the MI200 series, whose boards are two devices each


MI250 = AmdModel("AMD Instinct MI250", "102-D65208-0C", 65_520, 90, 500, 0)
MI300X = AmdModel("AMD Instinct MI300X OAM", "102-G30211-0C", 196_592, 140, 750, 8)

Reported = dict[str, Values | None]  # None: this hardware or partition has no such reading


@dataclass(frozen=True)
class AmdExporter(NodeTarget):
    """A machine with several shares has its GPUs partitioned."""

    exporter: ClassVar[str] = "amd"
    own_faults: ClassVar[tuple[FaultKind, ...]] = FAULTS
    model: AmdModel = MI300X
    version: str = VERSIONS[-1]
    configured: bool = False  # with the chart's and the packages' config.json: the prefix, and every label
    guest: bool = False  # in a virtual machine
    slurm_jobs: bool = False  # Slurm's jobs hold the GPUs, and AMD's prolog is installed

    @property
    def _old(self) -> bool:
        return self.version == VERSIONS[0]

    def shows(self, kind: str) -> bool:
        if kind in ("overheating", "thermal-throttling"):
            return bool(self.model.compute_dies)
        if kind == "idle-allocation":
            return self.machine.shares == 1 and not self.slurm_jobs
        return not (self._old and kind == "deferred-ecc")

    def blocks(self, times: Sequence[float], faults: Sequence[Fault]) -> Iterator[SeriesBlock]:
        host = {"hostname": self.node} | ({"cluster_name": "amdgpu-k8s-metrics-exporter"} if self.configured else {})
        for stint in self.machine.stints(times, faults):
            gpus = [gpu for gpu in range(self.machine.devices) if not stint.fault(gpu, "lost-device", "empty-exporter")]
            if gpus:
                yield self._block(host, stint, {"gpu_nodes_total": len(gpus) * self.machine.shares})
            for gpu in gpus:
                whole = self._whole(stint, gpu)
                for part, use in enumerate(stint.shares(gpu)):
                    labels = host | self._identity(gpu, part) | self._workload(use.jobs)
                    readings = (dict.fromkeys(whole) if part else whole) | self._partition(stint, gpu, part, use)
                    yield self._block(labels, stint, readings)
                    for more, listed in self._lists(stint, gpu, part, use):
                        yield self._block(labels | more, stint, listed)

    def _block(self, labels: dict[str, str], stint: Stint, reported: Reported) -> SeriesBlock:
        prefix = "amd_" if self.configured else ""
        readings: Readings = {
            prefix + name: 0 if values is None else values
            for name, values in reported.items()
            if values is not None or self._old
        }
        return SeriesBlock(labels, stint.times, readings)

    def _identity(self, gpu: int, part: int) -> dict[str, str]:
        divisible = self.model.compute_dies
        serial = str(int(self.machine.digest("serial", gpu if divisible else gpu // 2)[:10], 16))
        labels = {
            "gpu_id": str(gpu * self.machine.shares + part),
            "serial_number": "" if self.guest else serial,
            "card_model": "" if self.guest else self.model.part_number,
            "gpu_partition_id": ("4294967295" if self._old else "NA") if self.guest else str(part),
            "gpu_compute_partition_type": MODES[self.machine.shares] if divisible else "none",
            "gpu_memory_partition_type": "nps1" if divisible else "none",
        }
        if not self._old:
            labels["deployment_mode"] = "vm_vf" if self.guest else "baremetal"
        if self.configured:
            labels |= {"card_series": "" if self.guest else self.model.name, "driver_version": "6.12.12"}
        return labels

    def _workload(self, jobs: Sequence[Job]) -> dict[str, str]:
        labels = dict.fromkeys(("namespace", "pod", "container", "job_id", "job_user", "job_partition"), "")
        for job in jobs:
            if self.slurm_jobs:
                labels |= {"job_id": str(job.id), "job_user": job.team, "job_partition": "gpu"}
            else:
                labels |= {"namespace": job.team, "pod": self.machine.pod(job), "container": "main"}
        return labels

    def _whole(self, stint: Stint, gpu: int) -> Reported:
        """What partition 0 alone reports."""
        use, model, hot = stint.use(gpu), self.model, stint.fault(gpu, "overheating")
        uptime = [time - self.machine.boot for time in stint.times]
        powered = not self.guest and (model.compute_dies or gpu % 2 == 0)
        swing = model.full_watts - model.idle_watts
        energy = add([seconds * model.idle_watts * 1e6 for seconds in uptime], use.counted(swing * 1e6))
        die = use.scaled(101, 104) if hot else use.scaled(38, 82)
        every_model: Reported = {
            "gpu_gfx_activity": use.scaled(0, 100),
            "gpu_umc_activity": use.scaled(0, 55),
            "gpu_power_usage": use.scaled(model.idle_watts, model.full_watts) if powered else None,
            "gpu_energy_consumed": energy if powered else None,
            "gpu_edge_temperature": None if model.compute_dies else use.scaled(32, 64),
            "gpu_memory_temperature": use.scaled(96, 99) if hot else use.scaled(34, 68),
            "pcie_speed": 32 if model.compute_dies else 16,
            "pcie_max_speed": 32 if model.compute_dies else 16,
        }
        mi300: Reported = {
            "gpu_junction_temperature": die,
            "pcie_bandwidth": use.scaled(18, 9000),
            "pcie_replay_count": 0,
            "pcie_recovery_count": 0,
            "gpu_violation_current_accumulated_counter": [seconds * TICKS for seconds in uptime],
            "gpu_violation_ppt_residency_accumulated": use.counted(0.3 * TICKS),
        }
        throttled = [sum(f.elapsed(time) for f in stint.begun(gpu, "thermal-throttling")) for time in stint.times]
        for name, old_name, share in THERMAL_CAUSES:
            ticks = [seconds * share * TICKS // 1 for seconds in throttled]
            mi300[f"gpu_violation_{old_name if self._old else name}_accumulated"] = ticks
        return every_model | (mi300 if model.compute_dies else dict.fromkeys(mi300))

    def _partition(self, stint: Stint, gpu: int, part: int, use: DeviceUsage) -> Reported:
        """What every partition reports. From 1.5, the memory of partition 0 is that of the whole GPU."""
        for_all = not (part or self._old)
        size = self.model.memory // (1 if for_all else self.machine.shares)
        used = max(IDLE_MEMORY, int(size * (stint.use(gpu) if for_all else use).memory))
        readings: Reported = {
            "gpu_total_vram": size,
            "gpu_used_vram": used,
            "gpu_free_vram": size - used,
            "gpu_health": 1 if part or not stint.fault(gpu, "uncorrected-ecc", "fatal-record") else 0,
        }
        errors = {
            "uncorrect": stint.events(gpu, "uncorrected-ecc", 120),
            "correct": stint.events(gpu, "corrected-ecc", 6),
            **({} if self._old else {"deferred": stint.events(gpu, "deferred-ecc", 120)}),
        }
        for kind, count in errors.items():
            readings |= dict.fromkeys((f"gpu_ecc_{kind}_total", f"gpu_ecc_{kind}_umc"), 0 if part else count)
        return readings

    def _lists(self, stint: Stint, gpu: int, part: int, use: DeviceUsage) -> Iterator[tuple[dict[str, str], Reported]]:
        for die in range(self.model.compute_dies // self.machine.shares):
            yield {"xcc_index": str(die)}, {"gpu_gfx_busy_instantaneous": use.scaled(0, 100)}
        if part:
            return
        whole = stint.use(gpu)
        compute = whole.scaled(132, 1300 if stint.fault(gpu, "thermal-throttling") else 2100)
        clocks: dict[str, Values] = {"system": compute, "memory": 900}
        for index, (kind, megahertz) in enumerate(clocks.items()):
            name = f"GPU_CLOCK_TYPE_{kind.upper()}" if self._old else kind
            yield {"clock_index": str(index), "clock_type": name}, {"gpu_clock": megahertz}
        for link in range(8):
            moved = whole.counted(4e6 if link else 0)
            yield {"link_index": str(link)}, {"gpu_xgmi_link_rx": moved, "gpu_xgmi_link_tx": moved}
        if stint.fault(gpu, "fatal-record") and not self._old:
            yield {"severity": "fatal", "afid_index": "0"}, {"gpu_afid_errors": 30}
