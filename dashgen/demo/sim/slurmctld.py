"""Slurm's own metrics on bare metal: the syncer's Slurm cluster, told as slurmctld 26.05 tells it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import ClassVar

from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.fleet import Readings, SeriesBlock, Values, scale
from dashgen.demo.sim.slurm import DAY, SlurmSyncer, Totals, partition_of

# slurmctld's name for each of the syncer's, both without their prefix.
_NODE = {
    **{"gpu_total": "gpus", "gpu_alloc": "gpus_alloc", "mem_total": "memory_bytes", "mem_alloc": "memory_alloc_bytes"},
    **{"cpu_total": "cpus", "cpu_alloc": "cpus_alloc", "cpu_idle": "cpus_idle"},
}
_PARTITION = {
    **{"gpu_total": "gpus", "cpu_total": "cpus", "cpu_alloc": "nodes_cpus_alloc", "cpu_idle": "nodes_cpus_idle"},
    **{"mem_total": "nodes_mem_tot", "mem_alloc": "nodes_mem_alloc"},
}
_NODES = {name: name for name in ("idle", "alloc", "down", "fail", "maint", "resv")} | {
    "mix": "mixed",
    "drain": "drained",
    "comp": "completing",
    "not_responding": "noresp",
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
    **{f"jobs_{state}": f"sdiag_jobs_{state}" for state in ("pending", "running")},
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

# The rest of what it serves. What the simulation has no counterpart for stays at 0.
_NODE_STATES = (
    *("blocked", "cloud", "draining", "dyn_future", "dyn_normal", "external", "future", "invalid_reg", "planned"),
    *("power_down", "power_up", "powered_down", "powering_up", "reboot_issued", "unknown"),
)
_JOB_STATES = (
    *("bootfail", "deadline", "expediting", "fed_requeued", "finished", "hold", "outofmemory", "powerup_node"),
    *("requeued", "resizing", "revoked", "signaling", "stageout", "started"),
)
_ALLOCATED = ("gpus_alloc", "cpus_alloc", "memory_alloc")
_JOB_COUNTS = ("jobs", *(f"jobs_{name}" for name in (*_JOBS.values(), *_JOB_STATES, *_ALLOCATED)))
_PARTITION_COUNTS = (
    *_JOB_COUNTS,
    *(f"jobs_{end}_job_nodes{held}" for end in ("min", "max") for held in ("", "_nohold")),
    "jobs_wait_part_node_limit",
    *(f"nodes_{state}" for state in ("idle", "mixed", "alloc", "down", "no_resp", "drain", "drained", "fail", "maint")),
    *(f"nodes_{state}" for state in ("resv", "cg", "powering_down", "reboot_requested", "mem_free", *_NODE_STATES)),
)
_ALWAYS_ZERO = (
    *(f"nodes_{state}" for state in (*_NODE_STATES, "reboot_req")),
    *("jobs", *(f"jobs_{name}" for name in (*_JOB_STATES, *_ALLOCATED, "nodes_alloc"))),
    *(f"sched_exit_{limit}" for limit in ("timeout", "max_depth", "max_job_start", "rpc_cnt", "lic")),
    *(f"bf_exit_{limit}" for limit in ("timeout", "max_job_test", "max_job_start", "table_limit", "state_changed")),
    *("agent_cnt", "agent_queue_size", "agent_thread_cnt", "backfilled_het_jobs", "last_proc_req_start"),
    *("sdiag_job_states_ts", "sdiag_latency"),
    *(f"schedule_{name}" for name in ("cycle_depth", "cycle_max", "cycle_tot", "queue_len")),
    *(f"bf_{name}" for name in ("active", "cycle_max", "cycle_tot", "depth_tot", "depth_try_tot", "last_depth")),
    *(f"bf_{name}" for name in ("last_depth_try", "mean_table_sz", "queue_len", "queue_len_mean", "queue_len_tot")),
    *(f"bf_{name}" for name in ("table_size", "table_size_tot", "try_depth_mean", "when_last_cycle")),
)
# By a name, the one whose values it repeats.
_TWINS = {
    "slurm_nodes_drain": "slurm_nodes_drained",
    "slurm_node_cpus_effective": "slurm_node_cpus",
    "slurm_node_memory_effective_bytes": "slurm_node_memory_bytes",
    "slurm_partition_nodes_cpus_efctv": "slurm_partition_cpus",
    "slurm_partition_nodes_mem_avail": "slurm_partition_nodes_mem_tot",
    "slurm_partition_nodes_drain": "slurm_partition_nodes_drained",
    "slurm_bf_cycle_cnt": "slurm_bf_exit_end",
}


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
        for block in self._translated(times, faults):
            twins = {name: block.readings[same] for name, same in _TWINS.items() if same in block.readings}
            yield block._replace(readings=block.readings | twins)

    def _translated(self, times: Sequence[float], faults: Sequence[Fault]) -> Iterator[SeriesBlock]:
        totals, own = Totals(times), partition_of(self.workers[0])
        for partition in (own, "all"):
            for count in _PARTITION_COUNTS:
                totals.column(f"slurm_partition_{count}", partition=partition)
            totals.add("slurm_partition_nodes", times, len(self.workers), partition=partition)
        unknown: Readings = {"slurm_node_memory_free_bytes": 0}
        for labels, during, readings, _ in super().blocks(times, faults):
            if "slurm_node_state" in readings:
                state = _PARTITION_STATES.get(labels["state"], labels["state"])
                totals.add(f"slurm_partition_nodes_{state}", during, 1, partition=labels["partition"])
            elif "account" in labels:
                _count_jobs(totals, labels, during, readings, own)
            elif labels.keys() == {"node"}:
                yield SeriesBlock(labels, during, _renamed(readings, "node_", "node_", _NODE) | unknown)
            elif labels.keys() == {"partition"}:
                yield SeriesBlock(labels, during, _renamed(readings, "partition_", "partition_", _PARTITION))
            elif not labels:
                yield SeriesBlock(labels, during, _whole_cluster(readings))
        for block in totals.blocks():
            yield from [block] if "partition" in block.labels else _while_it_has_jobs(block)
        yield SeriesBlock({}, times, self._own_statistics(times))

    def _own_statistics(self, times: Sequence[float]) -> Readings:
        def passes(seconds_apart: int) -> Values:
            return [time % DAY // seconds_apart for time in times]

        return {
            **{f"slurm_{name}": 0 for name in _ALWAYS_ZERO},
            **dict.fromkeys(("slurm_schedule_cycle_cnt", "slurm_sched_exit_end"), passes(20)),
            "slurm_bf_exit_end": passes(30),
            "slurm_nodes": len(self.workers),
            "slurm_partitions": 2,
            "slurm_sched_stats_timestamp": [time // 1 for time in times],
        }


def _while_it_has_jobs(block: SeriesBlock) -> Iterator[SeriesBlock]:
    """A user or an account with no job has no series."""
    columns = [values for values in block.readings.values() if isinstance(values, list)]
    for counts, run in groupby(zip(block.times, zip(*columns, strict=True), strict=True), itemgetter(1)):
        if any(counts):
            yield SeriesBlock(block.labels, [time for time, _ in run], dict(zip(block.readings, counts, strict=True)))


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
            for count in () if scope == "partition" else (*_JOB_COUNTS, "jobs_nodes_alloc"):
                totals.column(f"slurm_{scope}_{count}", **own)
