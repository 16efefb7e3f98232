"""Alerts on Slurm."""

from dashgen.rules.slurm import nodes, scheduler, syncer

ALERTS = (
    *(syncer.DOWN, syncer.METRICS_MISSING),
    *(nodes.MANY_DOWN, nodes.DOWN, nodes.MANY_DRAINED, nodes.DRAINED),
    *(scheduler.ACCOUNTING_BACKLOG, scheduler.THREADS, scheduler.JOB_LIMIT),
    *(scheduler.SLOW_PASS, scheduler.SLOW_BACKFILL, scheduler.BACKFILL_DEPTH),
)
