"""Whether slurmctld keeps up."""

from collections.abc import Mapping

from dashgen import (
    Alert,
    Column,
    Dashboard,
    Graph,
    LabelColumn,
    Level,
    Line,
    Metric,
    Query,
    Row,
    Selectable,
    Stat,
    Table,
    units,
)
from dashgen.dashboards.slurm.parts import NAMESPACE, SLURM_PICKER, total_line
from dashgen.metrics.slurm import derived, either, scheduler
from dashgen.metrics.slurm import slurmctld as ctld
from dashgen.metrics.slurm.derived import SLURM
from dashgen.rules.slurm import scheduler as alerts

_LINE = "The dashed line is the alert's threshold."
_SINCE_RESET = "Means run from midnight UTC, so they hide spikes."


def _limit(alert: Alert) -> tuple[Level, ...]:
    return (Level(alert, "orange"),)


def _worst(title: str, about: str, query: Query, alert: Alert) -> Stat:
    return Stat(title, f"{about} The highest of the Slurm clusters.", query.max(), levels=_limit(alert))


def _each(per_slurm: Query, legend: str = "") -> Line:
    """A line for each Slurm cluster. One that is scraped with no namespace is just called Slurm."""
    return Line(per_slurm.label_from("slurm", SLURM, {"(.*)": "$1", "": "Slurm"}), f"{legend} {{slurm}}".strip())


def _line(metric: Selectable, legend: str = "") -> Line:
    return _each(metric.per(SLURM), legend)


def _flow(metric: Selectable, legend: str) -> Line:
    return Line(metric.rate().per(SLURM).sum().in_unit(units.PER_MINUTE), legend)


_HEADLINE = (
    _worst("Main pass", "Length of the latest.", either.PASS_TIME.per(SLURM), alerts.SLOW_PASS),
    _worst("Backfill pass", "Length of the latest.", either.BACKFILL_TIME.per(SLURM), alerts.SLOW_BACKFILL),
    _worst("Server threads", "slurmctld allows 256.", either.THREADS.per(SLURM), alerts.THREADS),
    _worst(
        "Accounting queue",
        "Messages that wait for slurmdbd.",
        either.ACCOUNTING_QUEUE.per(SLURM),
        alerts.ACCOUNTING_BACKLOG,
    ),
    _worst("Longest queue", "Pending and running jobs.", derived.PENDING + derived.RUNNING, alerts.JOB_LIMIT),
)

_PASS_RATE = ctld.scheduler.PASSES.rate().per(SLURM).otherwise(scheduler.PASS_RATE.per(SLURM))
_MAIN = (
    Graph(
        "Main pass length",
        f"A pass is cut off at 2 s by default. {_SINCE_RESET} {_LINE}",
        (_line(either.PASS_TIME, "latest"), _line(either.MEAN_PASS_TIME, "mean")),
        levels=_limit(alerts.SLOW_PASS),
    ),
    Graph("Main pass depth", f"Jobs examined in a pass. {_SINCE_RESET}", (_line(either.MEAN_PASS_DEPTH, "mean"),)),
    Graph(
        "Main passes",
        "Each submission or job end can start one. The syncer gives only the mean since midnight UTC.",
        (_each(_PASS_RATE.in_unit(units.PER_MINUTE)),),
    ),
)

_BACKFILL = (
    Graph(
        "Backfill pass length",
        f"A pass is cut off at 30 s by default, counting sleeps that this leaves out. {_LINE}",
        (_line(either.BACKFILL_TIME, "latest"), _line(either.MEAN_BACKFILL_TIME, "mean")),
        levels=_limit(alerts.SLOW_BACKFILL),
    ),
    Graph(
        "Backfill depth",
        f"Jobs examined in a pass, at most 500 by default. {_SINCE_RESET} {_LINE}",
        (_line(either.MEAN_BACKFILL_DEPTH, "mean"),),
        levels=_limit(alerts.BACKFILL_DEPTH),
    ),
    Graph(
        "Job flow",
        "Submissions that stay above starts lengthen the queue. Ended jobs include those with a non-zero exit.",
        (
            _flow(either.SUBMITTED, "submitted"),
            _flow(either.STARTED, "started"),
            _flow(either.BACKFILLED, "started by backfill"),
            _flow(either.ENDED, "ended"),
        ),
    ),
)


def _exits(title: str, reasons: Mapping[str, Metric]) -> Graph:
    about = "Passes that stop short of the queue's end leave jobs unexamined. It counts against your own limits."
    lines = tuple(_flow(metric, reason) for reason, metric in reasons.items())
    return Graph(title, about, lines, stacked=True, no_value="Only slurmctld's own metrics tell this", width=12)


_EXITS = (
    _exits("What ends main passes", ctld.scheduler.MAIN_EXITS),
    _exits("What ends backfill passes", ctld.scheduler.BACKFILL_EXITS),
)

_LOAD = (
    Graph(
        "Accounting queue over time",
        f"It grows while slurmdbd or its database is down or slow. {_LINE}",
        (_line(either.ACCOUNTING_QUEUE),),
        levels=_limit(alerts.ACCOUNTING_BACKLOG),
    ),
    Graph(
        "Server threads over time",
        f"Near 256, Slurm's commands wait or time out. {_LINE}",
        (_line(either.THREADS),),
        levels=_limit(alerts.THREADS),
    ),
    Graph(
        "Jobs since midnight UTC",
        "These also return to 0 when slurmctld restarts. A launch fault is slurmd's, not a job's exit code.",
        (
            total_line(either.SUBMITTED, "submitted"),
            total_line(either.STARTED, "started"),
            total_line(either.BACKFILLED_TODAY, "started by backfill"),
            total_line(either.CANCELLED, "cancelled"),
            total_line(either.LAUNCH_FAULTS, "launch faults", "red"),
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
    no_value="Only the SUNK syncer counts RPCs; run sdiag",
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
        Row("Limits reached", _EXITS),
        Row("Controller", (*_LOAD, _RPCS)),
    ),
    variables=(SLURM_PICKER,),
    points=120,
)
