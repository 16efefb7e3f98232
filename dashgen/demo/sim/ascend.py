"""Huawei's NPU-Exporter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from dashgen.demo.sim.faults import (
    FLAPPING_LINK,
    IDLE_ALLOCATION,
    LOST_DEVICE,
    OVERHEATING,
    STRAGGLER,
    UNCORRECTED_ECC,
    Fault,
    FaultKind,
)
from dashgen.demo.sim.fleet import NodeTarget, Readings, SeriesBlock
from dashgen.demo.sim.jobs import Job
from dashgen.demo.sim.machine import Stint
from dashgen.demo.sim.npu import A910B, AscendChip, NpuModel, since

FAULTS = (
    *(OVERHEATING, LOST_DEVICE, FLAPPING_LINK, IDLE_ALLOCATION, UNCORRECTED_ECC, STRAGGLER),
    FaultKind("fault-code", "16 HBM rows are retired, with a fault code that needs no action"),
    FaultKind("unhealthy-chip", "the chip's heartbeat is lost"),
    FaultKind("failing-hbm", "64 HBM rows are retired, and fault codes fill all ten slots"),
    FaultKind("link-down", "the RoCE port stays down"),
    FaultKind("dim-optics", "one optical lane receives too little light"),
)
HOLDER_LABELS = ("namespace", "pod_name", "container_name")
PCIE_FACTORS = {"minPcieBw": 0.4, "avgPcieBw": 1.0, "maxPcieBw": 1.7}
FAULTS_WITHOUT_HBM = ("overheating", "lost-device", "idle-allocation", "straggler", "unhealthy-chip")


@dataclass(frozen=True)
class AscendExporter(NodeTarget):
    """On a machine whose devices have several shares, each share is a vNPU."""

    exporter: ClassVar[str] = "ascend"
    own_faults: ClassVar[tuple[FaultKind, ...]] = FAULTS
    model: NpuModel = A910B
    version: str = "7.3"

    def shows(self, kind: str) -> bool:
        return bool(self.model.hbm) or kind in FAULTS_WITHOUT_HBM

    def blocks(self, times: Sequence[float], faults: Sequence[Fault]) -> Iterator[SeriesBlock]:
        build = {"exporterVersion": f"v{self.version}"}
        yield SeriesBlock(build, times, {"npu_exporter_version_info": 1})
        if since(self.version, "26.1"):
            yield SeriesBlock(build | {"driverVersion": "25.5.0"}, times, {"node_base_info": 1})
        for stint in self.machine.stints(times, faults):
            yield SeriesBlock({}, stint.times, self._counts(stint))
        for stint in self.machine.stints(_refreshed(times, 5), faults):
            for chip in self._chips(stint):
                yield from self._base(chip)
        for stint in self.machine.stints(_refreshed(times, 60 if since(self.version, "26.1") else 5), faults):
            for chip in self._chips(stint):
                yield from self._slow(chip)

    def _chips(self, stint: Stint) -> list[AscendChip]:
        present = (index for index in range(self.machine.devices) if not stint.fault(index, "lost-device"))
        return [AscendChip(self.model, stint, index, self.version) for index in present]

    def _counts(self, stint: Stint) -> Readings:
        chips = self._chips(stint)
        counts: Readings = {"machine_npu_nums": sum(len(self._holders(chip)) for chip in chips)}
        if since(self.version, "26.1"):
            counts["machine_card_nums"] = len({chip.index // self.model.chips_per_card for chip in chips})
        if self.version == "master":
            counts["machine_healthy_npu_nums"] = sum(chip.healthy for chip in chips)
            counts["machine_unhealthy_npu_nums"] = sum(not chip.healthy for chip in chips)
            counts["machine_unknown_npu_nums"] = 0
        return counts

    def _holder(self, job: Job) -> dict[str, str]:
        return dict(zip(HOLDER_LABELS, (job.team, self.machine.pod(job), "main"), strict=True))

    def _holders(self, chip: AscendChip) -> list[dict[str, str]]:
        """One set of pod labels for each copy of the chip's metrics."""
        jobs = chip.stint.jobs(chip.index)
        if len(jobs) > 1 and self.version == "master":
            return [dict.fromkeys(HOLDER_LABELS, "not_displayed_for_multi_pod")]
        shown = jobs[:1] if since(self.version, "7.0") else jobs
        return [self._holder(job) for job in shown] or [dict.fromkeys(HOLDER_LABELS, "")]

    def _identity(self, chip: AscendChip) -> dict[str, str]:
        digits = self.machine.digest("chip", chip.index).upper()
        slot = chip.index // 2 if self.model.family == "310P" else chip.index
        return {
            "id": str(chip.index),
            "model_name": self.model.name,
            "vdie_id": "-".join(digits[start : start + 8] for start in range(0, 40, 8)),
            "pcie_bus_info": f"0000:{0x3D + 0x0B * slot:02X}:00.0",
        }

    def _base(self, chip: AscendChip) -> Iterator[SeriesBlock]:
        identity, readings = self._identity(chip), chip.base()
        for holder in self._holders(chip):
            labels = identity | holder
            yield _block(chip, labels, readings)
            yield _block(chip, _renamed(labels, "model_name", "name"), {"npu_chip_info_name": 1})
            if since(self.version, "7.3"):
                serial = {"serial_number": self.machine.digest("serial", chip.index)[:16].upper()}
                yield _block(chip, labels | serial, {"npu_chip_info_serial_number": 1})
            if since(self.version, "26.0") and self.model.family == "310P":
                yield _block(chip, labels | {"product_type": "Atlas 300I Duo"}, {"npu_chip_info_product_type": 1})
        if not chip.use.jobs and self.version != "master":
            blank = dict.fromkeys((*HOLDER_LABELS, "process_id", "container_id"), "")
            yield _block(chip, identity | blank, {"npu_chip_info_process_info": 0})
        for job in chip.use.jobs:
            yield from self._container(chip, identity | self._holder(job), job)

    def _container(self, chip: AscendChip, labels: dict[str, str], job: Job) -> Iterator[SeriesBlock]:
        container_id, name = self.machine.digest("container", job.id), "_".join(labels[n] for n in HOLDER_LABELS)
        process = {"container_name": name, "container_id": container_id, "process_id": str(job.id + chip.index)}
        held = round(chip.memory * 18 / 19 * job.memory / self.machine.shares)
        yield _block(chip, labels | process, {"npu_chip_info_process_info": held})
        if self.machine.shares == 1:
            link = _renamed(labels, "id", "npuID") | {"containerID": container_id, "containerName": name}
            yield _block(chip, link, {"npu_container_info": 1})
            readings: Readings = {
                "container_npu_utilization": chip.use.scaled(0, 100),
                "container_npu_used_memory": chip.memory_used,
                "container_npu_total_memory": chip.memory,
            }
            yield _block(chip, labels, readings)

    def _slow(self, chip: AscendChip) -> Iterator[SeriesBlock]:
        identity = self._identity(chip)
        for holder in self._holders(chip):
            yield _block(chip, identity | holder, chip.slow())
            for kind, factor in PCIE_FACTORS.items() if self.model.family == "910B" else ():
                yield _block(chip, identity | holder | {"pcie_bw_type": kind}, chip.pcie(factor))
        shares = self.machine.shares
        for number, use in enumerate(chip.stint.shares(chip.index) if shares > 1 else ()):
            for job in use.jobs:
                labels = {"id": identity["id"], "model_name": self.model.name, "is_virtual": "true"}
                labels |= {"v_dev_id": str(100 + 16 * chip.index + number), "aicore_count": str(8 // shares)}
                kilobytes = chip.memory * 1024 // shares
                readings: Readings = {
                    "vnpu_pod_aicore_utilization": use.scaled(0, 100),
                    "vnpu_pod_used_memory": round(kilobytes * use.memory),
                    "vnpu_pod_total_memory": kilobytes,
                }
                yield _block(chip, labels | self._holder(job), readings)


def _refreshed(times: Sequence[float], period: int) -> list[float]:
    """When the cache was last filled before each scrape. A repeated timestamp adds no sample."""
    return sorted({time - time % period for time in times})


def _block(chip: AscendChip, labels: dict[str, str], readings: Readings) -> SeriesBlock:
    return SeriesBlock(labels, chip.stint.times, readings, timestamped=True)


def _renamed(labels: dict[str, str], old: str, new: str) -> dict[str, str]:
    return {new if name == old else name: value for name, value in labels.items()}
