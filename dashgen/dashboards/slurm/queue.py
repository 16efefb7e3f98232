"""Who runs what, and who waits."""

from dashgen import Column, Dashboard, Graph, LabelColumn, Line, Query, Row, Table
from dashgen.dashboards.slurm.parts import JOB_ID, NAMESPACE, SLURM_PICKER, total_line
from dashgen.metrics.slurm import derived, either, jobs
from dashgen.metrics.slurm.derived import JOB

_NO_JOBS = "No job is reported; slurmctld needs /metrics/jobs-users-accts scraped"


def _owners(owner: str) -> Table:
    running, pending = derived.jobs_by("running", owner), derived.jobs_by("pending", owner)
    gpus, anyone = derived.gpus_by(owner), running.otherwise(pending)
    return Table(
        f"By {owner}",
        f"The 25 {owner}s with the most GPUs allocated now. A dash means that none is reported.",
        (NAMESPACE, owner),
        (
            Column("Rank", gpus.or_zero(anyone), hidden=True),
            Column("GPUs", gpus, width=80),
            Column("Running", running, width=80),
            Column("Pending", pending, width=80),
        ),
        limit=25,
        no_value=_NO_JOBS,
        height=10,
    )


def _top_ten(title: str, query: Query, owner: str) -> Graph:
    about = f"The ten {owner}s with the most over the time range."
    lines = (Line(query.steady_top(10), f"{{{owner}}} {{namespace}}"),)
    return Graph(title, about, lines, stacked=True, decimals=0, no_value=_NO_JOBS, width=12)


_DETAILS = ("name", "user", "account", "partition")
# A renamed job has two series while syncers overlap.
_RUNNING = jobs.STATE.matching(state="(?i)running").per(*JOB, *_DETAILS).top(1, *JOB).max(*JOB, carry=_DETAILS) * 0


def _of_running_jobs(value: Query) -> Query:
    return (_RUNNING + value.as_unit(_RUNNING.unit)).as_unit(value.unit)


_GPUS = derived.JOB_GPUS.sum(*JOB)
_LARGEST = Table(
    "Largest running jobs",
    "The 50 that hold the most GPUs.",
    (NAMESPACE, JOB_ID, LabelColumn("name", "Job name"), "user", "account", "partition"),
    (
        Column("GPUs", _of_running_jobs(_GPUS), width=80),
        Column("CPUs", _of_running_jobs(jobs.CPUS.per(*JOB, "node").sum(*JOB)), width=80),
        Column("Nodes", _of_running_jobs(derived.JOB_GPUS.count(*JOB)), width=80),
        Column("Running for", _of_running_jobs(jobs.RUN_TIME.per(*JOB)), decimals=1, width=120),
    ),
    limit=50,
    no_value="No job with GPUs is reported; only the SUNK syncer lists single jobs",
    width=24,
    height=10,
)

_STATES = (
    Graph(
        "Jobs that just ended",
        "Jobs that Slurm still lists, by default for five minutes after their end. These are no running totals.",
        (
            total_line(either.JOBS_COMPLETED, "completed", "green"),
            total_line(either.JOBS_FAILED, "failed", "red"),
            total_line(either.JOBS_CANCELLED, "cancelled", "blue"),
            total_line(either.JOBS_TIMED_OUT, "timed out", "yellow"),
            total_line(either.JOBS_PREEMPTED, "preempted", "purple"),
            total_line(either.JOBS_LOST_NODE, "node failure", "orange"),
        ),
        decimals=0,
        width=12,
    ),
    Graph(
        "Jobs in between",
        "Configuring and completing should be brief. A line that stays up points to a stuck prolog or epilog.",
        (
            total_line(either.JOBS_CONFIGURING, "configuring"),
            total_line(either.JOBS_COMPLETING, "completing"),
            total_line(either.JOBS_SUSPENDED, "suspended"),
        ),
        decimals=0,
        width=12,
    ),
)

DASHBOARD = Dashboard(
    "slurm-jobs",
    "Slurm: jobs",
    "Allocations and waiting jobs by user, account and job.",
    (
        Row("Owners", (_owners("user"), _owners("account"))),
        Row("Jobs", (_LARGEST,)),
        Row(
            "Trends",
            (
                _top_ten("GPUs allocated by account", derived.gpus_by("account"), "account"),
                _top_ten("Pending jobs by user", derived.jobs_by("pending", "user"), "user"),
                *_STATES,
            ),
        ),
    ),
    variables=(SLURM_PICKER,),
)
