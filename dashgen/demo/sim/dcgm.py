"""NVIDIA's dcgm-exporter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import ClassVar

from dashgen.demo.sim.dcgm_names import since, spelled, spelling
from dashgen.demo.sim.faults import (
    EXPORTER_RESTART,
    FLAPPING_LINK,
    IDLE_ALLOCATION,
    LOST_DEVICE,
    OVERHEATING,
    STRAGGLER,
    UNCORRECTED_ECC,
    Fault,
    FaultKind,
)
from dashgen.demo.sim.fleet import Labels, NodeTarget, Readings, SeriesBlock, scale
from dashgen.demo.sim.gpu import H100, Generation, Gpu, GpuModel, gpu_uuid
from dashgen.demo.sim.jobs import Job
from dashgen.demo.sim.machine import SLURM_NAMESPACE, DeviceUsage

FAULTS = (
    FaultKind("xid-79", "a fatal XID: the GPU has fallen off the bus"),
    FaultKind("xid-31", "an application XID: a memory page fault"),
    *(OVERHEATING, LOST_DEVICE, FLAPPING_LINK, IDLE_ALLOCATION, UNCORRECTED_ECC, STRAGGLER),
    FaultKind("row-remap-failure", "a memory row could not be remapped"),
    FaultKind("row-remap-pending", "a row remap waits for a GPU reset"),
    FaultKind("thermal-throttling", "heat halves the clocks"),
    FaultKind(
        "nvlink-recovery-failure",
        "an NVLink 5 link fails to recover, once a minute",
        hint="It needs a B200 with DCGM 4.5 or later: with --fields all, those are gpu-04, gpu-08 and so on",
    ),
    FaultKind(
        "fabric-manager-failure",
        "Fabric Manager has failed",
        whole_node=True,
        hint="It needs a node with NVLink, DCGM 4.5 or later, and --fields all",
    ),
    FaultKind(
        "fabric-unhealthy",
        "a GPU reports its NVLink fabric as unhealthy",
        hint="It needs a node with NVLink, --exporter dcgm=4.9 and --fields all",
    ),
    FaultKind("reset-required", "the driver asks for a GPU reset", hint="It needs DCGM 4.5 or later, and --fields all"),
)
XIDS = {"xid-79": 79, "xid-31": 31, "uncorrected-ecc": 48}
XID_MESSAGES = {
    0: "No Error",
    31: "GPU memory page fault",
    48: "Double Bit ECC Error",
    79: "GPU has fallen off the bus",
}
WATCHES = ("PCIE", "NVLINK", "PMU", "MCU", "MEM", "SM", "INFOROM", "THERMAL", "POWER", "DRIVER")
FAILED_WATCHES = {"NVLINK": ("flapping-link",), "MEM": ("uncorrected-ecc", "row-remap-failure"), "ALL": ("xid-79",)}
DRIVERS = {"3.0": "525.60.13", "3.3": "550.127.08", "4.5": "580.95.05", "4.8.3": "580.95.05", "4.9": "595.58.03"}
WINDOW = 300  # seconds over which the exporter counts XIDs and clock events
POLL = 30


@dataclass(frozen=True)
class DcgmExporter(NodeTarget):
    exporter: ClassVar[str] = "dcgm"
    own_faults: ClassVar[tuple[FaultKind, ...]] = FAULTS
    model: GpuModel = H100
    version: str = "4.5"
    fields: str = "default"  # or "nine" or "all"
    mig: bool = False  # the machine's shares are MIG instances, not time slices
    virtual_gpus: bool = False  # --kubernetes-virtual-gpus
    old_namespace: bool = False  # --use-old-namespace
    hpc_jobs: bool = False  # --hpc-job-mapping-dir

    def shows(self, kind: str) -> bool:
        remaps = self.model.generation >= Generation.AMPERE and not self.mig
        recent = self.fields == "all" and since(self.version, "4.5")
        needs = {
            "nvlink-recovery-failure": recent and self.model.generation >= Generation.BLACKWELL,
            "fabric-manager-failure": recent and self.model.nvlinks > 0,
            "fabric-unhealthy": recent and self.model.nvlinks > 0 and since(self.version, "4.9"),
            "reset-required": recent,
            "flapping-link": self.fields == "all" and self.model.nvlinks > 0,
            "thermal-throttling": self.fields == "all",
            "row-remap-pending": self.fields == "all" and remaps,
            "row-remap-failure": self.fields != "nine" and remaps,
        }
        sensed = not self.model.guest or kind in ("lost-device", "idle-allocation")
        return sensed and needs.get(kind, True)

    def blocks(self, times: Sequence[float], faults: Sequence[Fault]) -> Iterator[SeriesBlock]:
        identities = [self._identity(index) for index in range(self.machine.devices)]
        for stint in self.machine.stints(times, faults):
            for index, identity in enumerate(identities):
                if not stint.fault(index, "lost-device"):
                    yield from self._gpu(Gpu(self.model, stint, index, self.version, self.fields == "all"), identity)
        if self.fields == "all" and self.version == "4.9" and self.model.generation == Generation.BLACKWELL:
            yield SeriesBlock({"hostname": self.node}, times, {"DCGM_EXP_SYSTEM_HEALTH_STATUS": 0})

    def _identity(self, index: int) -> dict[str, str]:
        labels = {
            "gpu": str(index),
            "uuid" if self.old_namespace else "UUID": gpu_uuid(self.machine, index),
            "device": f"nvidia{index}",
            "modelName": self.model.name,
            "hostname" if since(self.version, "4.8.3") else "Hostname": self.node,
        }
        if since(self.version, "3.3"):
            labels["pci_bus_id"] = f"00000000:{0x18 + 0x13 * index:02X}:00.0"
        texts = {} if self.fields == "nine" else {"DRIVER_VERSION": DRIVERS[self.version]}
        if self.fields == "all":
            texts |= {
                "NVML_VERSION": f"12.{DRIVERS[self.version]}",
                "DEV_BRAND": "NVIDIA",
                "DEV_SERIAL": f"165{int(self.machine.digest('serial', index)[:8], 16):010}",
                "DEV_OEM_INFOROM_VER": "2.1",
                "DEV_ECC_INFOROM_VER": "7.16",
                "DEV_POWER_INFOROM_VER": "1.0",
                "DEV_INFOROM_IMAGE_VER": "G520.0200.00.05",
                "DEV_VBIOS_VERSION": "96.00.99.00.01",
            }
        return labels | {spelling(field, self.version).name: text for field, text in texts.items()}

    def _holder(self, job: Job | None) -> dict[str, str]:
        names = (
            ("pod_name", "pod_namespace", "container_name") if self.old_namespace else ("pod", "namespace", "container")
        )
        if self.machine.bare_metal:
            return {"hpc_job": str(job.id)} if job and since(self.version, "3.3") else {}
        if self.machine.slurmd:
            labels = dict(zip(names, (self.machine.slurmd, SLURM_NAMESPACE, "slurmd"), strict=True))
        elif job:
            labels = dict(zip(names, (self.machine.pod(job), job.team, "main"), strict=True))
        else:
            labels = {} if since(self.version, "3.3") else dict.fromkeys(names, "")
        return labels | ({"hpc_job": str(job.id)} if job and self.hpc_jobs else {})

    def _gpu(self, gpu: Gpu, identity: dict[str, str]) -> Iterator[SeriesBlock]:
        board, shares = gpu.board(), gpu.stint.shares(gpu.index)
        if gpu.everything and self.version != "4.9":
            board["DEV_MIG_MODE"] = self.mig
        if self.mig:
            for number, use in enumerate(shares):
                labels = identity | {"GPU_I_ID": str(3 + number), "GPU_I_PROFILE": self.model.mig_profile}
                readings = board | gpu.part(use, self.model.memory // 4)
                yield from self._entity(gpu, labels | self._holder(_first_job(use)), readings)
            return
        readings = board | gpu.undivided() | gpu.part(gpu.use, self.model.memory)
        if not (self.virtual_gpus and gpu.use.jobs):
            yield from self._entity(gpu, identity | self._holder(_first_job(gpu.use)), readings)
            return
        per_pod = ("DEV_GPU_UTIL", "DEV_FB_USED") if since(self.version, "4.8.3") else ()
        yield self._block(gpu, identity, {field: readings[field] for field in per_pod})
        for number, use in enumerate(shares):
            if use.jobs:
                own = {"DEV_GPU_UTIL": use.scaled(0, 100), **gpu.part(use, self.model.memory)}
                split = {field: scale(own[field], 1 / len(shares)) for field in per_pod}
                labels = identity | self._holder(use.jobs[0]) | {"vgpu": str(number)}
                yield from self._entity(gpu, labels, readings | split)

    def _block(self, gpu: Gpu, labels: Labels, readings: Readings) -> SeriesBlock:
        return SeriesBlock(labels, gpu.stint.times, spelled(readings, self.version, self.fields))

    def _entity(self, gpu: Gpu, labels: dict[str, str], readings: Readings) -> Iterator[SeriesBlock]:
        yield self._block(gpu, labels, readings)
        if self.model.guest:
            return
        codes = [XIDS[fault.kind] for fault in self._xids(gpu) if fault.active(gpu.stint.times[0])]
        code = codes[-1] if codes else 0
        if code or not since(self.version, "4.5"):
            named = {"err_code": str(code), "err_msg": XID_MESSAGES[code]} if since(self.version, "3.3") else {}
            yield self._block(gpu, labels | named, {"DEV_XID_ERRORS": code})
        if gpu.everything and since(self.version, "3.3"):
            yield from self._windows(gpu, labels | {"window_size_in_ms": str(WINDOW * 1000)})
        if gpu.everything and since(self.version, "4.5"):
            yield from self._health(gpu, labels)
        if gpu.everything and since(self.version, "4.8.3"):
            yield from self._totals(gpu, labels)

    def _xids(self, gpu: Gpu) -> list[Fault]:
        """The faults whose XID this process knows of. A restart forgets all but ECC errors, which keep coming."""
        now = gpu.stint.times[0]
        restarts = self.begun(EXPORTER_RESTART, now, gpu.stint.faults)
        started = max((restart.start for restart in restarts), default=self.machine.boot)
        return [
            fault
            for fault in gpu.stint.begun(gpu.index, *XIDS)
            if fault.start >= started or (fault.kind == UNCORRECTED_ECC.name and fault.end > started)
        ]

    def _windows(self, gpu: Gpu, labels: dict[str, str]) -> Iterator[SeriesBlock]:
        faults = self._xids(gpu)
        for codes, group in groupby(gpu.stint.times, lambda t: [XIDS[f.kind] for f in faults if t < f.start + WINDOW]):
            times = list(group)
            if not codes:
                yield SeriesBlock(labels, times, {"DCGM_EXP_XID_ERRORS_COUNT": 0})
            for code in sorted(set(codes)):
                yield SeriesBlock(labels | {"xid": str(code)}, times, {"DCGM_EXP_XID_ERRORS_COUNT": codes.count(code)})
        if not gpu.clock_events:
            yield SeriesBlock(labels, gpu.stint.times, {"DCGM_EXP_CLOCK_EVENTS_COUNT": 0})
        for event in gpu.clock_events:
            yield SeriesBlock(
                labels | {"clock_event": event}, gpu.stint.times, {"DCGM_EXP_CLOCK_EVENTS_COUNT": WINDOW / POLL}
            )

    def _health(self, gpu: Gpu, labels: dict[str, str]) -> Iterator[SeriesBlock]:
        for watch in (*WATCHES, "ALL") if since(self.version, "4.8.3") else WATCHES:
            warns = watch == "THERMAL" and gpu.has("thermal-throttling")
            status = 20 if gpu.has(*FAILED_WATCHES.get(watch, ())) else 10 * warns
            yield SeriesBlock(labels | {"health_watch": watch}, gpu.stint.times, {"DCGM_EXP_GPU_HEALTH_STATUS": status})
        for peer in range(self.machine.devices if self.model.nvlinks else 0):
            if peer != gpu.index:
                pair = {"peer_gpu": str(peer), "link_status": "OK"}
                yield SeriesBlock(labels | pair, gpu.stint.times, {"DCGM_EXP_P2P_STATUS": 0})

    def _totals(self, gpu: Gpu, labels: dict[str, str]) -> Iterator[SeriesBlock]:
        stint = gpu.stint
        for kind, code in XIDS.items():
            if count := sum(fault.kind == kind for fault in self._xids(gpu)):
                yield SeriesBlock(labels | {"xid": str(code)}, stint.times, {"DCGM_EXP_XID_ERRORS_TOTAL": count})
        onsets = dict.fromkeys(
            ("hw_slowdown", "sw_thermal", "hw_thermal"), len(stint.begun(gpu.index, "thermal-throttling"))
        )
        for event, count in (onsets | {"gpu_idle": 1}).items():
            if count:
                yield SeriesBlock(labels | {"clock_event": event}, stint.times, {"DCGM_EXP_CLOCK_EVENTS_TOTAL": count})


def _first_job(use: DeviceUsage) -> Job | None:
    return use.jobs[0] if use.jobs else None
