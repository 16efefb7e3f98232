"""CoreWeave's SUNK syncer. No capture of it is public, so label values here are educated guesses."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from math import sin
from operator import itemgetter
from typing import ClassVar

from dashgen.demo.sim.faults import IDLE_ALLOCATION, Fault, FaultKind
from dashgen.demo.sim.fleet import ClusterTarget, Readings, SeriesBlock
from dashgen.demo.sim.jobs import Job
from dashgen.demo.sim.machine import Machine, Stint

FAULTS = (
    replace(IDLE_ALLOCATION, all_devices=True),
    FaultKind("node-down", "a Slurm node stops responding", whole_node=True, evicts_jobs=True),
    FaultKind("node-drained", "a Slurm node is closed to jobs", whole_node=True, evicts_jobs=True),
)
CPUS_PER_GPU, MIB_PER_GPU = 16, 245_760
MIN_JOB_AGE = 300  # seconds for which a finished job stays listed
DAY = 86_400
NODE_COUNTS = (
    "total",
    "idle",
    "alloc",
    "mix",
    "down",
    "drain",
    "comp",
    "not_responding",
    "err",
    "fail",
    "maint",
    "resv",
)
QUEUE_COUNTS = (
    *("pending", "running", "pending_dependency", "configuring", "completing", "suspended"),
    *("completed", "failed", "canceled", "preempted", "timeout", "node_fail"),
)
ENDINGS = (*[("COMPLETE", "completed")] * 5, ("FAILED", "failed"), ("CANCELLED", "canceled"))
RPCS_PER_SECOND = {
    "REQUEST_NODE_INFO": 1.5,
    "REQUEST_JOB_INFO": 0.8,
    "REQUEST_PARTITION_INFO": 0.3,
    "REQUEST_PING": 0.1,
}


class Totals:
    """Sums over nodes and jobs, at each of the times."""

    def __init__(self, times: Sequence[float]) -> None:
        self.times = times
        self._columns: dict[tuple[tuple[str, str], ...], dict[str, list[float]]] = defaultdict(dict)

    def add(self, name: str, times: Sequence[float], amount: float, **labels: str) -> None:
        column = self.column(name, **labels)
        first = bisect_left(self.times, times[0])
        for index in range(first, first + len(times)):
            column[index] += amount

    def column(self, name: str, **labels: str) -> list[float]:
        columns = self._columns[tuple(labels.items())]
        if name not in columns:
            columns[name] = [0.0] * len(self.times)
        return columns[name]

    def blocks(self) -> Iterator[SeriesBlock]:
        for pairs, columns in self._columns.items():
            labels = dict(pairs)
            if "user" not in labels:
                yield SeriesBlock(labels, self.times, dict(columns))
                continue
            for name, column in columns.items():  # a user with no job has no series
                for count, run in groupby(zip(self.times, column, strict=True), itemgetter(1)):
                    if count:
                        yield SeriesBlock(labels, [time for time, _ in run], {name: count})


@dataclass(frozen=True)
class SlurmSyncer(ClusterTarget):
    """Every node is in the partition of its node set and in `all`. Jobs run in the former."""

    exporter: ClassVar[str] = "slurm"
    own_faults: ClassVar[tuple[FaultKind, ...]] = FAULTS
    workers: tuple[Machine, ...]

    @property
    def machines(self) -> Sequence[Machine]:
        return self.workers

    @cached_property
    def _queue(self) -> Machine:
        """An imaginary machine, whose jobs stand for the pending ones: they come and go in the same way."""
        first = self.workers[0]
        return Machine("queue", 100_000 + first.number, first.boot, devices=9, seed=first.seed, job_size=1, busy=0.7)

    def blocks(self, times: Sequence[float], faults: Sequence[Fault]) -> Iterator[SeriesBlock]:
        totals = Totals(times)
        for name in (*(f"slurm_nodes_{n}" for n in NODE_COUNTS), *(f"slurm_queue_{n}" for n in QUEUE_COUNTS)):
            totals.column(name)
        listed: dict[tuple[int, str], _Listing] = {}
        for machine in self.workers:
            for stint in machine.stints(times, faults):
                yield from _node(stint, totals)
                for job, gpus in _allocations(stint).items():
                    yield _allocation(stint, job, gpus)
                    _list(listed, job, "RUNNING", machine, stint.times)
            _list_finished(listed, machine, times, faults)
        for stint in self._queue.stints(times, ()):
            for job in _allocations(stint):
                _list(listed, job, "PENDING", self.workers[0], stint.times)
        for listing in listed.values():
            yield from listing.blocks(totals)
        yield from totals.blocks()
        yield from self._controller(times, totals)

    def _controller(self, times: Sequence[float], totals: Totals) -> Iterator[SeriesBlock]:
        boot = self.workers[0].boot
        starts = sum(each.busy * each.devices / each.job_size for each in self.workers) / 3600  # jobs a second

        def daily(share: float) -> list[float]:
            return [time % DAY * starts * share // 1 for time in times]

        def wave(mean: float, digits: int = 0) -> list[float]:
            return [round(mean * (1 + 0.4 * sin((time - boot) / 130 + mean)), digits) for time in times]

        readings: Readings = {
            "jobs_submitted": daily(1.05),
            "jobs_started": daily(1),
            "jobs_completed": daily(0.85),
            "jobs_cancelled": daily(0.15),
            "jobs_failed": 0,
            "jobs_pending": totals.column("slurm_queue_pending"),
            "jobs_running": totals.column("slurm_queue_running"),
            "cycle_last_seconds": wave(0.04, 4),
            "cycle_mean_seconds": 0.04,
            "cycle_mean_depth": 6,
            "cycles_per_minute": 3,
            "dbd_queue": wave(2),
            "queue": wave(1),
            "threads": wave(4),
            "backfill_cycle_last_seconds": wave(0.6, 3),
            "backfill_cycle_mean_seconds": 0.6,
            "backfill_depth_mean": 6,
            "backfilled_jobs_total": [(time - boot) * starts * 0.3 // 1 for time in times],
            "backfilled_jobs_cycle_total": daily(0.3),
        }
        yield SeriesBlock({}, times, {f"slurm_scheduler_{name}": values for name, values in readings.items()})
        for message, rate in RPCS_PER_SECOND.items():
            calls: Readings = {"slurm_controller_rpc_count": [(time - boot) * rate // 1 for time in times]}
            yield SeriesBlock(
                {"message_type": message}, times, calls | {"slurm_controller_rpc_mean_duration_seconds": rate / 900}
            )


def partition_of(machine: Machine) -> str:
    return "gpu" if machine.bare_metal else machine.slurmd.split("-")[1]


def _owner(job: Job) -> dict[str, str]:
    return {"account": job.team, "user": f"{job.team}-{job.id % 2 + 1}"}


def _allocations(stint: Stint) -> dict[Job, int]:
    """GPUs by job. A straggler's job differs between devices only in its load."""
    jobs: dict[int, list[Job]] = defaultdict(list)
    for device in range(stint.machine.devices):
        for job in stint.jobs(device):
            jobs[job.id].append(job)
    return {same[0]: len(same) for same in jobs.values()}


def _allocation(stint: Stint, job: Job, gpus: int) -> SeriesBlock:
    labels = {"id": str(job.id), "node": stint.machine.slurmd, **_owner(job)}
    return SeriesBlock(
        labels, stint.times, {"slurm_job_gpus_allocated": gpus, "slurm_job_cpus_allocated": gpus * CPUS_PER_GPU}
    )


def _node(stint: Stint, totals: Totals) -> Iterator[SeriesBlock]:
    machine, times = stint.machine, stint.times
    total, used = machine.devices, sum(_allocations(stint).values())
    states = {"idle": "idle"} if not used else {"allocated": "alloc"} if used == total else {"mixed": "mix"}
    if stint.fault(0, "node-down"):
        states = {"down": "down", "not_responding": "not_responding"}
    resources = {"gpu_total": total, "gpu_alloc": used, "gpu_idle": total - used}
    resources |= {name.replace("gpu", "cpu"): gpus * CPUS_PER_GPU for name, gpus in resources.items()}
    resources |= {"mem_total": total * MIB_PER_GPU, "mem_alloc": used * MIB_PER_GPU}
    readings: Readings = {f"slurm_node_{name}": amount for name, amount in resources.items()}
    if drain := stint.fault(0, "node-drained"):
        states["drain"] = "drain"
        readings["slurm_node_drain_time"] = drain.start // 1
    yield SeriesBlock({"node": machine.slurmd}, times, readings)
    for count in ("total", *states.values()):
        totals.add(f"slurm_nodes_{count}", times, 1)
    for partition in (partition_of(machine), "all"):
        for state in states:
            yield SeriesBlock(
                {"node": machine.slurmd, "partition": partition, "state": state}, times, {"slurm_node_state": 1}
            )
        for name, amount in resources.items():
            totals.add(f"slurm_partition_{name}", times, amount, partition=partition)


@dataclass(frozen=True)
class _Listing:
    """The times at which a job is listed in one state. A job on several nodes is listed once."""

    job: Job
    state: str
    partition: str
    times: set[float]

    def blocks(self, totals: Totals) -> Iterator[SeriesBlock]:
        job, owner, runs = self.job, _owner(self.job), list[list[float]]()
        for time in sorted(self.times):
            if runs and totals.times[bisect_left(totals.times, time) - 1] == runs[-1][-1]:
                runs[-1].append(time)
            else:
                runs.append([time])
        count = dict(ENDINGS).get(self.state, self.state.lower())
        for times in runs:
            labels = {"id": str(job.id), "name": job.name, "partition": self.partition, "state": self.state}
            yield SeriesBlock(labels | owner, times, {"slurm_job_state": 1})
            totals.add(f"slurm_queue_{count}", times, 1)
            if self.state in ("RUNNING", "PENDING"):
                totals.add(f"slurm_jobs_{count}", times, 1, partition=self.partition, **owner)
            if self.state == "PENDING" and job.id % 4 == 0:
                totals.add("slurm_queue_pending_dependency", times, 1)
            if self.state == "RUNNING":
                uptime: Readings = {"slurm_job_uptime_seconds": [(time - job.start) // 1 for time in times]}
                yield SeriesBlock({"id": str(job.id), "user": owner["user"]}, times, uptime)


def _list(listed: dict[tuple[int, str], _Listing], job: Job, state: str, on: Machine, times: Sequence[float]) -> None:
    listed.setdefault((job.id, state), _Listing(job, state, partition_of(on), set())).times.update(times)


def _list_finished(
    listed: dict[tuple[int, str], _Listing], machine: Machine, times: Sequence[float], faults: Sequence[Fault]
) -> None:
    later = {time - MIN_JOB_AGE: time for time in times}
    for stint in machine.stints(list(later), faults):
        for job in _allocations(stint):
            over = [later[time] for time in stint.times if later[time] >= job.end]
            _list(listed, job, ENDINGS[job.id % len(ENDINGS)][0], machine, over)
