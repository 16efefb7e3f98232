"""Whether slurmctld keeps up."""

from dashgen import Alert, Column, Dashboard, Graph, LabelColumn, Level, Line, Metric, Query, Row, Stat, Table, units
from dashgen.dashboards.slurm.parts import NAMESPACE, SLURM_PICKER, total_line
from dashgen.metrics.slurm import derived, scheduler
from dashgen.metrics.slurm.derived import SLURM
from dashgen.rules.slurm import scheduler as alerts

_LINE = "The dashed line is the alert's threshold."
_SINCE_RESET = "Means run from midnight UTC, so they hide spikes."


def _limit(alert: Alert) -> tuple[Level, ...]:
    return (Level(alert, "orange"),)


def _worst(title: str, about: str, query: Query, alert: Alert) -> Stat:
    return Stat(title, f"{about} The highest of the Slurm clusters.", query.max(), levels=_limit(alert))


def _line(metric: Metric, legend: str) -> Line:
    return Line(metric.per(SLURM), f"{legend} {{namespace}}")


def _flow(metric: Metric, legend: str) -> Line:
    return Line(metric.rate().per(SLURM).sum().in_unit(units.PER_MINUTE), legend)


_HEADLINE = (
    _worst("Main pass", "Length of the latest.", scheduler.PASS_TIME.per(SLURM), alerts.SLOW_PASS),
    _worst("Backfill pass", "Length of the latest.", scheduler.BACKFILL_TIME.per(SLURM), alerts.SLOW_BACKFILL),
    _worst("Server threads", "slurmctld allows 256.", scheduler.THREADS.per(SLURM), alerts.THREADS),
    _worst(
        "Accounting queue",
        "Messages that wait for slurmdbd.",
        scheduler.ACCOUNTING_QUEUE.per(SLURM),
        alerts.ACCOUNTING_BACKLOG,
    ),
    _worst("Longest queue", "Pending and running jobs.", derived.PENDING + derived.RUNNING, alerts.JOB_LIMIT),
)

_MAIN = (
    Graph(
        "Main pass length",
        f"A pass is cut off at 2 s by default. {_SINCE_RESET} {_LINE}",
        (_line(scheduler.PASS_TIME, "latest"), _line(scheduler.MEAN_PASS_TIME, "mean")),
        levels=_limit(alerts.SLOW_PASS),
    ),
    Graph("Main pass depth", f"Jobs examined in a pass. {_SINCE_RESET}", (_line(scheduler.MEAN_PASS_DEPTH, "mean"),)),
    Graph(
        "Main passes",
        f"Each submission or job end can start one. {_SINCE_RESET}",
        (Line(scheduler.PASS_RATE.per(SLURM).in_unit(units.PER_MINUTE), "{namespace}"),),
    ),
)

_BACKFILL = (
    Graph(
        "Backfill pass length",
        f"A pass is cut off at 30 s by default, counting sleeps that this leaves out. {_LINE}",
        (_line(scheduler.BACKFILL_TIME, "latest"), _line(scheduler.MEAN_BACKFILL_TIME, "mean")),
        levels=_limit(alerts.SLOW_BACKFILL),
    ),
    Graph(
        "Backfill depth",
        f"Jobs examined in a pass, at most 500 by default. {_SINCE_RESET} {_LINE}",
        (_line(scheduler.MEAN_BACKFILL_DEPTH, "mean"),),
        levels=_limit(alerts.BACKFILL_DEPTH),
    ),
    Graph(
        "Job flow",
        "Submissions that stay above starts lengthen the queue. Ended jobs include those with a non-zero exit.",
        (
            _flow(scheduler.SUBMITTED, "submitted"),
            _flow(scheduler.STARTED, "started"),
            _flow(scheduler.BACKFILLED, "started by backfill"),
            _flow(scheduler.ENDED, "ended"),
        ),
    ),
)

_LOAD = (
    Graph(
        "Accounting queue over time",
        f"It grows while slurmdbd or its database is down or slow. {_LINE}",
        (Line(scheduler.ACCOUNTING_QUEUE.per(SLURM), "{namespace}"),),
        levels=_limit(alerts.ACCOUNTING_BACKLOG),
    ),
    Graph(
        "Server threads over time",
        f"Near 256, Slurm's commands wait or time out. {_LINE}",
        (Line(scheduler.THREADS.per(SLURM), "{namespace}"),),
        levels=_limit(alerts.THREADS),
    ),
    Graph(
        "Jobs since midnight UTC",
        "These also return to 0 when slurmctld restarts. A launch fault is slurmd's, not a job's exit code.",
        (
            total_line(scheduler.SUBMITTED, "submitted"),
            total_line(scheduler.STARTED, "started"),
            total_line(scheduler.BACKFILLED_TODAY, "started by backfill"),
            total_line(scheduler.CANCELLED, "cancelled"),
            total_line(scheduler.LAUNCH_FAULTS, "launch faults", "red"),
        ),
    ),
)

_RPC = (SLURM, "message_type")
_RPCS = Table(
    "Busiest RPCs",
    "The 20 most frequent now. Many job or node queries usually come from a script that polls.",
    (NAMESPACE, LabelColumn("message_type", "Message")),
    (
        Column("Calls", scheduler.RPCS.rate().per(*_RPC), decimals=1),
        Column("Mean time since start", scheduler.MEAN_RPC_TIME.per(*_RPC)),
    ),
    limit=20,
    width=24,
)

DASHBOARD = Dashboard(
    "slurm-scheduler",
    "Slurm: scheduler",
    "Scheduling passes, backfill, accounting and the load on slurmctld.",
    (
        Row("", _HEADLINE),
        Row("Main scheduler", _MAIN),
        Row("Backfill and throughput", _BACKFILL),
        Row("Controller", (*_LOAD, _RPCS)),
    ),
    variables=(SLURM_PICKER,),
    points=120,
)
