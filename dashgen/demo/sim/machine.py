"""A node's devices and what runs on them. All the node's exporters read from here, so they agree."""

import hashlib
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.jobs import IDS_PER_SEAT, SCHEDULED_IDS, Job, Schedule, Seat, Takeover

TEAMS = ("research", "speech", "vision", "search")
MOST_DEVICES, MOST_SHARES = 16, 4
SLURM_NAMESPACE = "tenant-slurm"


@dataclass(frozen=True)
class Machine:
    name: str
    number: int  # unique in the fleet
    boot: float
    devices: int = 8
    seed: int = 0
    job_size: int = 8  # devices that one job takes
    shares: int = 1  # jobs that fit on one device: MIG instances, time slices or vNPUs
    busy: float = 0.85  # 0: always idle; 1: one job follows another with no gap
    shares_jobs_with: int | None = None  # the number of a machine whose jobs also span this one
    teams: tuple[str, ...] = TEAMS
    slurmd: str = ""  # the pod that holds every device, on a Slurm node
    bare_metal: bool = False  # a Slurm node with no pods: `slurmd` is its host's name, and a prolog names the jobs
    hardware: object = None  # the model of its devices, by which other exporters know what to report

    @cached_property
    def _schedules(self) -> dict[tuple[int, int], Schedule]:
        base = (self.number if self.shares_jobs_with is None else self.shares_jobs_with) * MOST_DEVICES
        return {
            (first, share): Schedule((base + first) * MOST_SHARES + share, self.seed, self.boot, self.busy, self.teams)
            for first in range(0, self.devices, self.job_size)
            for share in range(self.shares)
        }

    def digest(self, *parts: object) -> str:
        """Hex digits for an identifier that never changes."""
        return hashlib.sha256(repr((self.seed, self.number, self.name, parts)).encode()).hexdigest()

    def pod(self, job: Job) -> str:
        return f"{job.name}-{job.id:x}-{self.number}"

    def stints(self, times: Sequence[float], faults: Sequence[Fault]) -> Iterator["Stint"]:
        """Cut `times` wherever a job or a fault begins or ends."""
        own = [fault for fault in faults if fault.node == self.name]
        seats = [[self._seat(device, share, own) for share in range(self.shares)] for device in range(self.devices)]
        edges = [edge for fault in own for edge in (fault.start, fault.end)]
        for schedule in self._schedules.values():
            edges += Seat(schedule).changes(times[0], times[-1])
        for first, last in pairwise(sorted({0, len(times), *(bisect_left(times, edge) for edge in edges)})):
            yield Stint(self, times[first:last], seats, own)

    def _seat(self, device: int, share: int, faults: Sequence[Fault]) -> Seat:
        schedule = self._schedules[device - device % self.job_size, share]
        takeovers = (self._takeover(fault, device, share) for fault in faults)
        return Seat(schedule, tuple(each for each in takeovers if each))

    def _takeover(self, fault: Fault, device: int, share: int) -> Takeover | None:
        kind, hit = fault.definition, fault.hits(device)
        if kind.evicts_jobs and hit:
            return Takeover(fault.start, fault.end, None)
        if not kind.job or (load := kind.job.load if hit else kind.job.load_of_peers) is None:
            return None
        seat = (self.number * MOST_DEVICES + (fault.device or 0)) * MOST_SHARES
        number = (seat + 1) * IDS_PER_SEAT + SCHEDULED_IDS + int(fault.start - self.boot) % 97
        job = Job(number, kind.job.name, self.teams[0], fault.start, fault.end, load, kind.job.memory)
        return Takeover(fault.start, fault.end, None if share else job)


@dataclass(frozen=True)
class DeviceUsage:
    """How hard a device, or one share of it, works over a stint."""

    jobs: tuple[Job, ...]
    load: list[float]  # 0 to 1
    work: list[float]  # busy seconds since boot
    memory: float  # 0 to 1

    def scaled(self, idle: float, full: float, digits: int = 0) -> list[float]:
        """A reading that moves with the load from `idle` to `full`."""
        unit = 10**digits
        low, width = idle * unit + 0.5, (full - idle) * unit
        return [int(low + width * load) / unit for load in self.load]

    def counted(self, per_busy_second: float) -> list[float]:
        return [work * per_busy_second // 1 for work in self.work]


class Stint:
    """Consecutive times at which a machine has the same jobs and the same faults."""

    def __init__(self, machine: Machine, times: Sequence[float], seats: list[list[Seat]], faults: list[Fault]) -> None:
        self.machine = machine
        self.times = times
        self._seats = seats
        self.faults = faults
        self._uses: dict[Seat, DeviceUsage] = {}

    def jobs(self, device: int) -> list[Job]:
        return [job for seat in self._seats[device] if (job := seat.job(self.times[0]))]

    def shares(self, device: int) -> list[DeviceUsage]:
        return [self._use(seat) for seat in self._seats[device]]

    def use(self, device: int) -> DeviceUsage:
        """The whole device: the mean of its shares."""
        shares = self.shares(device)
        if len(shares) == 1:
            return shares[0]
        return DeviceUsage(
            tuple(job for share in shares for job in share.jobs),
            [sum(each) / len(shares) for each in zip(*(share.load for share in shares), strict=True)],
            [sum(each) / len(shares) for each in zip(*(share.work for share in shares), strict=True)],
            sum(share.memory for share in shares) / len(shares),
        )

    def work_at(self, device: int, time: float) -> float:
        return sum(seat.work(time) for seat in self._seats[device]) / self.machine.shares

    def _use(self, seat: Seat) -> DeviceUsage:
        if seat not in self._uses:
            job, work = seat.job(self.times[0]), seat.work_over(self.times)
            idle = DeviceUsage((), [0.0] * len(self.times), work, 0.0)
            self._uses[seat] = DeviceUsage((job,), job.load(self.times), work, job.memory) if job else idle
        return self._uses[seat]

    def begun(self, device: int, *kinds: str) -> list[Fault]:
        """Faults of these kinds that are active or over."""
        return [f for f in self.faults if f.kind in kinds and f.hits(device) and f.start <= self.times[0]]

    def fault(self, device: int, *kinds: str) -> Fault | None:
        return next((fault for fault in reversed(self.begun(device, *kinds)) if fault.active(self.times[0])), None)

    def events(self, device: int, kind: str, every: float, size: float = 1) -> list[float] | float:
        """A counter that grows by `size` when the fault begins, and again each `every` seconds while it lasts."""
        faults = self.begun(device, kind)
        if not faults:
            return 0.0
        return [size * sum(1 + fault.elapsed(t) // every for fault in faults) for t in self.times]
