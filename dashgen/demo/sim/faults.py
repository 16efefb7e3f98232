"""Faults that can be put on a simulated fleet."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class FaultKind:
    exporters: tuple[str, ...]
    summary: str
    whole_node: bool = False  # it has no one device
    age: float = 180  # seconds for which it has gone on, when it is there from the demo's start


KINDS = {
    "xid-79": FaultKind(("dcgm",), "a fatal XID: the GPU has fallen off the bus"),
    "xid-31": FaultKind(("dcgm",), "an application XID: a memory page fault"),
    "overheating": FaultKind(("dcgm", "ascend"), "core and memory run far too hot"),
    "lost-device": FaultKind(
        ("dcgm", "ascend", "neuron", "hami"), "a device vanishes while its exporter answers", age=600
    ),
    "flapping-link": FaultKind(("dcgm", "ascend"), "an NVLink or RoCE link keeps retraining"),
    "idle-allocation": FaultKind(
        ("dcgm", "ascend", "neuron", "slurm", "hami"), "a job holds a device and does nothing", age=3 * 3600
    ),
    "dead-exporter": FaultKind(("dcgm", "ascend", "neuron", "slurm", "hami"), "scrapes fail", whole_node=True),
    "uncorrected-ecc": FaultKind(("dcgm", "ascend", "neuron"), "an uncorrected memory error every two minutes"),
    "row-remap-failure": FaultKind(("dcgm",), "a memory row could not be remapped"),
    "row-remap-pending": FaultKind(("dcgm",), "a row remap waits for a GPU reset"),
    "thermal-throttling": FaultKind(("dcgm",), "heat halves the clocks"),
    "straggler": FaultKind(("dcgm", "ascend", "neuron"), "one device lags the others of its job", age=3000),
    "fault-code": FaultKind(("ascend",), "16 HBM rows are retired, with a fault code that needs no action"),
    "unhealthy-chip": FaultKind(("ascend",), "the chip's heartbeat is lost"),
    "failing-hbm": FaultKind(("ascend",), "64 HBM rows are retired, and fault codes fill all ten slots"),
    "link-down": FaultKind(("ascend",), "the RoCE port stays down"),
    "dim-optics": FaultKind(("ascend",), "one optical lane receives too little light"),
    "execution-errors": FaultKind(("neuron",), "a tenth of a runtime's executions fail"),
    "node-down": FaultKind(("slurm",), "a Slurm node stops responding", whole_node=True),
    "node-drained": FaultKind(("slurm",), "a Slurm node is closed to jobs", whole_node=True),
    "memory-near-cap": FaultKind(("hami",), "a container uses 98% of its GPU memory cap"),
}


@dataclass(frozen=True)
class Fault:
    kind: str
    exporter: str
    node: str
    start: float
    end: float = math.inf  # the repair: flags and codes clear, counters keep what they counted
    device: int | None = 0  # None: every device of the node

    def __post_init__(self) -> None:
        if self.kind not in KINDS or self.exporter not in KINDS[self.kind].exporters:
            raise ValueError(f"the simulator has no fault {self.kind!r} for {self.exporter!r}")

    def active(self, time: float) -> bool:
        return self.start <= time < self.end

    def hits(self, device: int) -> bool:
        return self.device in (None, device) or KINDS[self.kind].whole_node

    def elapsed(self, time: float) -> float:
        return max(0.0, min(time, self.end) - self.start)
