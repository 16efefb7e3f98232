"""Jobs that come and go on one seat: a device, a group of devices, or one share of a device."""

import random
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import cos, sin

WORKLOADS = ("pretrain", "finetune", "rlhf", "embed", "serve", "eval", "distill", "rerank")
SLOTS = 12  # the schedule repeats, so the work done since boot takes no walk through every job
IDS_PER_SEAT = 1000
SCHEDULED_IDS = 900  # the others are for jobs that faults put on the seat
_FAST, _SLOW = 23.0, 170.0  # a job's load is two sine waves, with these periods in seconds over 2 pi


@dataclass(frozen=True)
class Job:
    id: int
    name: str
    team: str
    start: float
    end: float
    level: float  # the peak of its load, 0 to 1
    memory: float  # the share that it fills of the memory it was given

    def load(self, times: Sequence[float]) -> list[float]:
        level, start = self.level, self.start - self.level * 1000
        return [level * (0.93 + 0.03 * sin((t - start) / _FAST) + 0.04 * sin((t - start) / _SLOW)) for t in times]

    def work(self, times: Sequence[float]) -> list[float]:
        """The integral of `load` since the job began, in busy seconds."""
        start = self.start - self.level * 1000
        ages = [t - start for t in (self.start, *times)]
        first, *rest = [0.93 * a - 0.03 * _FAST * cos(a / _FAST) - 0.04 * _SLOW * cos(a / _SLOW) for a in ages]
        return [self.level * (value - first) for value in rest]


class Schedule:
    """The jobs of one seat when nothing goes wrong. `busy` is about the share of time that it is held."""

    def __init__(self, seat: int, seed: int, boot: float, busy: float, teams: Sequence[str]) -> None:
        chance = random.Random(seed * 1_000_003 + seat)
        self.first_id = (seat + 1) * IDS_PER_SEAT
        self._boot = boot
        self._jobs: list[Job] = []  # of one cycle, timed from its start
        self._work = [0.0]
        clock = 0.0
        for _ in range(SLOTS if busy else 0):
            length = chance.randrange(1200, 6000)
            start = clock + round(length * (1 - busy) / busy * chance.uniform(0.3, 1.7))
            clock = start + length
            level, memory = chance.uniform(0.55, 1.0), chance.uniform(0.35, 0.85)
            self._jobs.append(Job(0, chance.choice(WORKLOADS), chance.choice(teams), start, clock, level, memory))
            self._work.append(self._work[-1] + self._jobs[-1].work([clock])[0])
        self._ends = [job.end for job in self._jobs]

    def _slot(self, time: float) -> tuple[int, int]:
        cycle, offset = divmod(time - self._boot, self._ends[-1])
        return int(cycle), bisect_right(self._ends, offset)

    def upcoming(self, time: float) -> Job | None:
        """The job that runs at `time`, or else the next to start."""
        if not self._jobs:
            return None
        cycle, slot = self._slot(time)
        job, shift = self._jobs[slot], self._boot + cycle * self._ends[-1]
        number = self.first_id + (cycle * SLOTS + slot) % SCHEDULED_IDS
        return Job(number, job.name, job.team, job.start + shift, job.end + shift, job.level, job.memory)

    def work(self, time: float) -> float:
        job = self.upcoming(time)
        if job is None:
            return 0.0
        cycle, slot = self._slot(time)
        return cycle * self._work[-1] + self._work[slot] + job.work([max(time, job.start)])[0]


@dataclass(frozen=True)
class Takeover:
    """A time in which a fault decides what runs on a seat."""

    start: float
    end: float
    job: Job | None


@dataclass(frozen=True)
class Seat:
    schedule: Schedule
    takeovers: tuple[Takeover, ...] = ()

    def _takeover(self, time: float) -> Takeover | None:
        return next((each for each in reversed(self.takeovers) if each.start <= time < each.end), None)

    def job(self, time: float) -> Job | None:
        if takeover := self._takeover(time):
            return takeover.job
        job = self.schedule.upcoming(time)
        return job if job and job.start <= time else None

    def changes(self, start: float, end: float) -> list[float]:
        """The times at which a scheduled job begins or ends."""
        found: list[float] = []
        while start <= end and (job := self.schedule.upcoming(start)):
            found += job.start, job.end
            start = job.end
        return found

    def work(self, time: float) -> float:
        """Busy seconds since boot."""
        total = self.schedule.work(time)
        edges = sorted({min(time, edge) for each in self.takeovers for edge in (each.start, each.end)})
        for start, end in pairwise(edges):
            if takeover := self._takeover(start):
                before, after = takeover.job.work([start, end]) if takeover.job else (0.0, 0.0)
                total += after - before - (self.schedule.work(end) - self.schedule.work(start))
        return total

    def work_over(self, times: Sequence[float]) -> list[float]:
        """`work` at times in which the seat has one job, or none. A value does not depend on the other times."""
        job = self.job(times[0])
        if job is None:
            return [round(self.work(times[0]), 3)] * len(times)
        resumed = max([job.start, *(each.end for each in self.takeovers if each.end <= times[0])])
        before = self.work(resumed) - job.work([resumed])[0]
        return [round(before + done, 3) for done in job.work(times)]
