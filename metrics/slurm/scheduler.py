"""slurmctld's own statistics, as `sdiag` prints them. Slurm resets most at midnight UTC."""

from dashgen.metrics.slurm.exporter import MARKER, core, documented
from dashgen.units import COUNT, PER_MINUTE, SECONDS

# The syncer types these as gauges, but they only rise until the daily reset, which rate() handles.
SUBMITTED = core.counter("slurm_scheduler_jobs_submitted", COUNT, "Jobs submitted since the daily reset.")
STARTED = documented.counter("slurm_scheduler_jobs_started", COUNT, "Jobs started since the daily reset.")
ENDED = documented.counter(
    "slurm_scheduler_jobs_completed", COUNT, "Jobs that ended since the daily reset, with any exit code."
)
CANCELLED = documented.counter("slurm_scheduler_jobs_cancelled", COUNT, "Jobs cancelled since the daily reset.")
LAUNCH_FAULTS = documented.counter(
    "slurm_scheduler_jobs_failed", COUNT, "Jobs that slurmd failed since the daily reset; not non-zero exits."
)
PENDING = documented.gauge("slurm_scheduler_jobs_pending", COUNT, "Waiting jobs when slurmctld last counted.")
RUNNING = documented.gauge("slurm_scheduler_jobs_running", COUNT, "Running jobs when slurmctld last counted.")

PASS_TIME = core.gauge("slurm_scheduler_cycle_last_seconds", SECONDS, "Length of the latest main pass.")
MEAN_PASS_TIME = documented.gauge(
    "slurm_scheduler_cycle_mean_seconds", SECONDS, "Mean length of a main pass since the daily reset."
)
MEAN_PASS_DEPTH = documented.gauge(
    "slurm_scheduler_cycle_mean_depth", COUNT, "Mean of the jobs examined in a main pass, since the daily reset."
)
PASS_RATE = documented.gauge("slurm_scheduler_cycles_per_minute", PER_MINUTE, "Main passes a minute, since the reset.")

ACCOUNTING_QUEUE = MARKER
QUEUE = documented.gauge("slurm_scheduler_queue", COUNT, "A queue in slurmctld; of RPCs or of jobs is not known.")
THREADS = documented.gauge("slurm_scheduler_threads", COUNT, "Active server threads of slurmctld.")

BACKFILL_TIME = documented.gauge(
    "slurm_scheduler_backfill_cycle_last_seconds", SECONDS, "Length of the latest backfill pass, without its sleeps."
)
MEAN_BACKFILL_TIME = documented.gauge(
    "slurm_scheduler_backfill_cycle_mean_seconds", SECONDS, "Mean length of a backfill pass since the daily reset."
)
MEAN_BACKFILL_DEPTH = documented.gauge(
    "slurm_scheduler_backfill_depth_mean", COUNT, "Mean of the jobs examined in a backfill pass, since the daily reset."
)
BACKFILLED = documented.counter(
    "slurm_scheduler_backfilled_jobs_total", COUNT, "Jobs that backfill has started since slurmctld did."
)
BACKFILLED_TODAY = documented.counter(
    "slurm_scheduler_backfilled_jobs_cycle_total", COUNT, "Jobs backfilled since the daily reset; not in one pass."
)

_rpc = documented.but(labels=("message_type",))
RPCS = _rpc.counter("slurm_controller_rpc_count", COUNT, "RPCs served since slurmctld started.")
MEAN_RPC_TIME = _rpc.gauge(
    "slurm_controller_rpc_mean_duration_seconds", SECONDS, "Mean time of an RPC since slurmctld started."
)
