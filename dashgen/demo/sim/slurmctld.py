"""Slurm's own metrics on bare metal: the syncer's Slurm cluster, told as slurmctld 26.05 tells it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.fleet import Readings, SeriesBlock, Values, scale
from dashgen.demo.sim.slurm import DAY, SlurmSyncer, Totals, partition_of

# By the syncer's name, without its prefix.
_NODE = {
    **{"gpu_total": "gpus", "gpu_alloc": "gpus_alloc", "mem_total": "memory_bytes", "mem_alloc": "memory_alloc_bytes"},
    **{"cpu_total": "cpus", "cpu_alloc": "cpus_alloc", "cpu_idle": "cpus_idle"},
}
_PARTITION = {
    **{"gpu_total": "gpus", "cpu_total": "cpus", "cpu_alloc": "nodes_cpus_alloc"},
    **{"mem_total": "nodes_mem_tot", "mem_alloc": "nodes_mem_alloc"},
}
_NODES = {name: name for name in ("idle", "alloc", "down", "fail", "maint", "resv")} | {
    **{"mix": "mixed", "drain": "drained", "comp": "completing", "not_responding": "noresp"}
}
_JOBS = {"canceled": "cancelled", "node_fail": "node_failed"} | {
    name: name
    for name in (
        "pending",
        "running",
        "configuring",
        "completing",
        "suspended",
        "completed",
        "failed",
        "preempted",
        "timeout",
    )
}
_SCHEDULER = {
    **{f"jobs_{event}": f"sdiag_jobs_{event}" for event in ("submitted", "started", "completed", "failed")},
    "jobs_cancelled": "sdiag_jobs_canceled",
    "cycle_mean_depth": "sched_mean_depth_cycle",
    "dbd_queue": "slurmdbd_queue_size",
    "threads": "server_thread_cnt",
    "backfill_depth_mean": "bf_depth_mean",
    "backfilled_jobs_total": "backfilled_jobs",
    "backfilled_jobs_cycle_total": "last_backfilled_jobs",
}
_IN_MICROSECONDS = {
    "cycle_last_seconds": "schedule_cycle_last",
    "cycle_mean_seconds": "sched_mean_cycle",
    "backfill_cycle_last_seconds": "bf_cycle_last",
    "backfill_cycle_mean_seconds": "bf_mean_cycle",
}
_PARTITION_STATES = {"allocated": "alloc", "not_responding": "no_resp", "drain": "drained"}
_PARTITION_COUNTS = (
    *("nodes_idle", "nodes_mixed", "nodes_alloc", "nodes_down", "nodes_no_resp", "nodes_drained", "nodes_fail"),
    *("nodes_resv", "nodes_planned", "jobs_running", "jobs_pending", "jobs_hold", "jobs_gpus_alloc"),
)
_NEVER = (
    *("nodes_draining", "nodes_future", "nodes_planned", "jobs_hold"),
    *(f"sched_exit_{limit}" for limit in ("timeout", "max_depth", "max_job_start", "rpc_cnt", "lic")),
    *(f"bf_exit_{limit}" for limit in ("timeout", "max_job_test", "max_job_start", "table_limit", "state_changed")),
)


def _renamed(readings: Readings, old: str, new: str, names: Mapping[str, str]) -> Readings:
    return {
        f"slurm_{new}{to}": readings[key] for name, to in names.items() if (key := f"slurm_{old}{name}") in readings
    }


@dataclass(frozen=True)
class Slurmctld(SlurmSyncer):
    """All five endpoints, as one target. It names no node's state and no job."""

    exporter: ClassVar[str] = "slurmctld"
    catalog: ClassVar[str] = "slurm"

    def blocks(self, times: Sequence[float], faults: Sequence[Fault]) -> Iterator[SeriesBlock]:
        totals, own = Totals(times), partition_of(self.workers[0])
        for partition in (own, "all"):
            for count in _PARTITION_COUNTS:
                totals.column(f"slurm_partition_{count}", partition=partition)
            totals.add("slurm_partition_nodes", times, len(self.workers), partition=partition)
        for labels, during, readings, _ in super().blocks(times, faults):
            if "slurm_node_state" in readings:
                state = _PARTITION_STATES.get(labels["state"], labels["state"])
                totals.add(f"slurm_partition_nodes_{state}", during, 1, partition=labels["partition"])
            elif "account" in labels:
                _count_jobs(totals, labels, during, readings, own)
            elif labels.keys() == {"node"}:
                yield SeriesBlock(labels, during, _renamed(readings, "node_", "node_", _NODE))
            elif labels.keys() == {"partition"}:
                yield SeriesBlock(labels, during, _renamed(readings, "partition_", "partition_", _PARTITION))
            elif not labels:
                yield SeriesBlock(labels, during, _whole_cluster(readings))
        yield from totals.blocks()
        yield SeriesBlock({}, times, self._own_statistics(times))

    def _own_statistics(self, times: Sequence[float]) -> Readings:
        def passes(seconds_apart: int) -> Values:
            return [time % DAY // seconds_apart for time in times]

        return {
            **{f"slurm_{name}": 0 for name in _NEVER},
            **dict.fromkeys(("slurm_schedule_cycle_cnt", "slurm_sched_exit_end"), passes(20)),
            "slurm_bf_exit_end": passes(30),
            "slurm_nodes": len(self.workers),
            "slurm_partitions": 2,
            "slurm_sched_stats_timestamp": [time // 1 for time in times],
        }


def _whole_cluster(readings: Readings) -> Readings:
    seconds = _renamed(readings, "scheduler_", "", _IN_MICROSECONDS)
    return {
        **_renamed(readings, "nodes_", "nodes_", _NODES),
        **_renamed(readings, "queue_", "jobs_", _JOBS),
        **_renamed(readings, "scheduler_", "", _SCHEDULER),
        **{name: scale(values, 1e6) for name, values in seconds.items()},
    }


def _count_jobs(
    totals: Totals, labels: Mapping[str, str], times: Sequence[float], readings: Readings, partition: str
) -> None:
    counts = {"jobs_running": "running", "jobs_pending": "pending", "job_gpus_allocated": "gpus_alloc"}
    scopes = {
        "partition": {"partition": partition},
        "user": {"username": labels["user"]},
        "account": {"account": labels["account"]},
    }
    for name, amount in _renamed(readings, "", "", counts).items():
        assert not isinstance(amount, list)
        for scope, own in scopes.items():
            totals.add(f"slurm_{scope}_jobs_{name.removeprefix('slurm_')}", times, amount, **own)
            for count in ("hold", *counts.values()):
                totals.column(f"slurm_{scope}_jobs_{count}", **own)
