"""slurmctld near its limits. Neither source exports them, so the thresholds assume Slurm's defaults."""

from dashgen import HOLD, Alert, HelperSeries, Query, Runbook, Selectable, Threshold, recorded
from dashgen.metrics.slurm import derived, either
from dashgen.metrics.slurm.derived import SLURM
from dashgen.rules.slurm.steps import UNNAMED

_SDIAG = "[sdiag manual](https://slurm.schedmd.com/sdiag.html)"
_CONF = "[slurm.conf manual](https://slurm.schedmd.com/slurm.conf.html)"
_PARAMETERS = "scontrol show config | grep SchedulerParameters"
_BY_USER = "squeue -h -o %u | sort | uniq -c | sort -rn | head  # whose jobs fill the queue"
_RAISE_TOO = "If you raise the limit, raise this alert's threshold with it."
_MEAN = "The value is a mean over 15 minutes."


def _reading(name: str, metric: Selectable, about: str) -> HelperSeries:
    return recorded(f"slurm_cluster:{name}", metric.per(SLURM), about)


def _mean(name: str, metric: Selectable, about: str) -> Query:
    """Over long enough that a gap in the data leaves several readings."""
    return _reading(name, metric, about).past("avg", HOLD)


_PENDING = _reading("jobs_pending", either.JOBS_PENDING, "Jobs that wait.").latest()
_JOBS = recorded("slurm_cluster:jobs", derived.PENDING + derived.RUNNING, "Jobs that wait or run.").latest()
_BACKFILL_TIME = _mean("backfill_seconds", either.BACKFILL_TIME, "The length of the latest backfill pass.")
_DEPTH = _reading("backfill_depth", either.MEAN_BACKFILL_DEPTH, "The day's mean of the jobs in a backfill pass.")

ACCOUNTING_BACKLOG = Alert(
    "SlurmAccountingBacklog",
    _reading("accounting_queue", either.ACCOUNTING_QUEUE, "Messages that wait for slurmdbd.").latest()
    > Threshold(5000),
    severity="warning",
    for_="10m",
    summary="{value} accounting messages wait for slurmdbd in {namespace}.",
    description="That is over {threshold}, and at MaxDBDMsgs records are lost. Check slurmdbd and its database now.",
    unnamed=UNNAMED,
    runbook=Runbook(
        meaning="slurmctld cannot hand its accounting records to slurmdbd as fast as it makes them.",
        impact="`sacct` and fair share are out of date. Once the queue is full, records are discarded for good.",
        diagnose=(
            "sdiag | grep 'DBD Agent'",
            "scontrol show config | grep MaxDBDMsgs",
            "sacctmgr show cluster  # does slurmdbd answer?",
            "kubectl get pods -n <namespace>  # on Kubernetes, the accounting and database pods",
        ),
        remedy="Bring back slurmdbd or its database, whose disk may be full. The queue then empties by itself.",
        source=f"The {_SDIAG} says to act at half of `MaxDBDMsgs`. The threshold is half its lowest allowed value.",
    ),
)

THREADS = Alert(
    "SlurmControllerThreadsHigh",
    _mean("threads", either.THREADS, "The server threads of slurmctld.") > Threshold(230),
    severity="warning",
    for_="10m",
    summary="slurmctld in {namespace} runs {value} server threads.",
    description="That is over {threshold}, of at most 256. Run sdiag and find who sends the most RPCs.",
    unnamed=UNNAMED,
    runbook=Runbook(
        meaning=f"Requests arrive faster than slurmctld serves them. {_MEAN}",
        impact="Slurm's commands are slow or time out, and jobs start late.",
        diagnose=("sdiag --sort-by-time  # RPCs by type and by user",),
        remedy="Stop scripts that call `squeue` or `sbatch` in a loop, or limit them with "
        "`SlurmctldParameters=rl_enable`. Check that slurmctld has CPU to spare and a fast state directory.",
        source=f"The {_SDIAG} calls a count near `MAX_SERVER_THREADS` (256) a likely bottleneck. 90% of it is this "
        "project's choice.",
    ),
)

JOB_LIMIT = Alert(
    "SlurmJobLimitNear",
    _JOBS > Threshold(9000),
    severity="info",
    for_="10m",
    summary="Slurm in {namespace} holds {value} pending and running jobs.",
    description="That is over {threshold}. Submissions fail at MaxJobCount, which is 10000 by default.",
    unnamed=UNNAMED,
    runbook=Runbook(
        meaning="slurmctld's job table is nearly full. Jobs that ended within `MinJobAge` take up room too.",
        impact="At the limit nobody can submit a job.",
        diagnose=("scontrol show config | grep MaxJobCount", _BY_USER),
        remedy=f"Cap the largest submitters with `MaxSubmitJobs`, or raise `MaxJobCount`. {_RAISE_TOO}",
        source=f"90% of the default `MaxJobCount` in the {_CONF}.",
    ),
)

SLOW_PASS = Alert(
    "SlurmSchedulerSlow",
    _mean("main_pass_seconds", either.PASS_TIME, "The length of the latest main pass.") > Threshold(1.5),
    severity="info",
    for_="10m",
    summary="Slurm's main scheduling pass takes {value} in {namespace}.",
    description="That is over {threshold}, and max_sched_time ends a pass at 2 s by default. Look at the queue's size.",
    unnamed=UNNAMED,
    runbook=Runbook(
        meaning=f"Main passes use most of the time that they are allowed. {_MEAN}",
        impact="Jobs further down the queue start late, and slurmctld answers slowly during each pass.",
        diagnose=("sdiag  # Main schedule statistics", _PARAMETERS, _BY_USER),
        remedy=f"Turn many small jobs into arrays, or tune `default_queue_depth` and `max_sched_time`. {_RAISE_TOO}",
        source=f"Three quarters of the default `max_sched_time` in the {_CONF}.",
    ),
)

_BACKFILL = ("sdiag  # Backfilling stats", _PARAMETERS, _BY_USER)
_UNEXAMINED = "Jobs further down the queue are not examined, so GPUs that they would fit on stay free."

SLOW_BACKFILL = Alert(
    "SlurmBackfillSlow",
    # With nothing to backfill, the latest pass may be an old one.
    (_BACKFILL_TIME > Threshold(20)).only(_PENDING > 0),
    severity="info",
    for_="10m",
    summary="Slurm's backfill pass takes {value} in {namespace}.",
    description="That is over {threshold}, and bf_max_time ends a pass at 30 s by default, sleeps included.",
    unnamed=UNNAMED,
    runbook=Runbook(
        meaning=f"Backfill passes run out of time while jobs wait. {_MEAN}",
        impact=_UNEXAMINED,
        diagnose=_BACKFILL,
        remedy=f"Set `bf_continue`, coarsen `bf_resolution`, shorten `bf_window` or raise `bf_max_time`. {_RAISE_TOO}",
        source=f"Two thirds of the default `bf_max_time` in the {_CONF}, since sleeps count toward that limit but "
        "not toward the metric.",
    ),
)

BACKFILL_DEPTH = Alert(
    "SlurmBackfillDepthLimit",
    # The mean stays high until midnight, so the queue must still be that long.
    (_DEPTH.latest() > Threshold(450)) <= _PENDING,
    severity="info",
    for_="15m",
    summary="Slurm's backfill examines {value} jobs a pass in {namespace}.",
    description="That is over {threshold}, and bf_max_job_test ends a pass at 500 jobs by default.",
    unnamed=UNNAMED,
    runbook=Runbook(
        meaning="Since midnight UTC, backfill passes have on average come close to their limit of jobs, and at least "
        "that many still wait.",
        impact=_UNEXAMINED,
        diagnose=_BACKFILL,
        remedy=f"Share out the pass with `bf_max_job_user`, or raise `bf_max_job_test`. {_RAISE_TOO}",
        source=f"90% of the default `bf_max_job_test` in the {_CONF}.",
    ),
)
