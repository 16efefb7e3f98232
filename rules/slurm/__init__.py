"""Alerts on Slurm."""

from dashgen.rules.slurm import nodes, scheduler, sources

ALERTS = (
    *(sources.SYNCER_DOWN, sources.CONTROLLER_DOWN, sources.METRICS_MISSING, sources.FROZEN, sources.HELPERS_MISSING),
    *(nodes.MANY_DOWN, nodes.DOWN, nodes.MANY_DRAINED, nodes.DRAINED),
    *(scheduler.ACCOUNTING_BACKLOG, scheduler.THREADS, scheduler.JOB_LIMIT),
    *(scheduler.SLOW_PASS, scheduler.SLOW_BACKFILL, scheduler.BACKFILL_DEPTH),
)
