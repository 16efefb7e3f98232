"""Slurm's own metrics, from 25.11: a module for each endpoint of slurmctld."""

from dashgen import metrics_in
from dashgen.metrics.slurm.slurmctld import jobs, nodes, owners, partitions, scheduler

__all__ = ["MARKERS", "METRICS", "jobs", "nodes", "owners", "partitions", "scheduler"]

MARKERS = (nodes.NOT_RESPONDING, jobs.HELD, partitions.TOTAL, scheduler.ACCOUNTING_QUEUE, owners.MARKER)

METRICS = tuple(
    dict.fromkeys(
        (
            *metrics_in(nodes),
            *nodes.BY_STATE.values(),
            *metrics_in(jobs),
            *jobs.BY_STATE.values(),
            *metrics_in(partitions),
            *partitions.NODES_BY_STATE.values(),
            *partitions.JOBS_BY_STATE.values(),
            *metrics_in(scheduler),
            *scheduler.MAIN_EXITS.values(),
            *scheduler.BACKFILL_EXITS.values(),
            *owners.USERS.values(),
            *owners.ACCOUNTS.values(),
        )
    )
)
