"""/metrics/scheduler: what `sdiag` prints. All are typed as gauges, and Slurm resets most at midnight UTC."""

from dashgen import Metric
from dashgen.metrics.slurm import scraping
from dashgen.metrics.slurm.slurmctld import groups
from dashgen.metrics.slurm.slurmctld.groups import CORE
from dashgen.units import COUNT, MICROSECONDS, SECONDS

_detail = groups.detail.but(target=scraping.SCHEDULER)
_core = _detail.but(group=CORE)

ACCOUNTING_QUEUE = _core.gauge("slurm_slurmdbd_queue_size", COUNT, "Accounting messages that wait for slurmdbd.")
THREADS = _core.gauge("slurm_server_thread_cnt", COUNT, "Threads that serve RPCs.")
AGENTS = _detail.gauge("slurm_agent_cnt", COUNT, "Agents that send RPCs to nodes.")
AGENT_THREADS = _detail.gauge("slurm_agent_thread_cnt", COUNT, "Threads that those agents have started.")
AGENT_QUEUE = _detail.gauge("slurm_agent_queue_size", COUNT, "Outgoing RPCs that wait to be sent or retried.")
CLOCK = _detail.gauge("slurm_sched_stats_timestamp", SECONDS, "slurmctld's clock at the scrape.")
RESET_AT = _detail.gauge("slurm_last_proc_req_start", SECONDS, "When the statistics were last reset.")
CLOCK_LATENCY = _detail.gauge("slurm_sdiag_latency", MICROSECONDS, "Time of 1000 clock reads at start-up; not of RPCs.")

SUBMITTED = _core.counter("slurm_sdiag_jobs_submitted", COUNT, "Jobs and array tasks submitted since the daily reset.")
STARTED = _detail.counter("slurm_sdiag_jobs_started", COUNT, "Jobs started since the daily reset.")
ENDED = _detail.counter("slurm_sdiag_jobs_completed", COUNT, "Jobs ended since the daily reset, with any exit code.")
CANCELLED = _detail.counter("slurm_sdiag_jobs_canceled", COUNT, "Jobs cancelled since the daily reset.")
LAUNCH_FAULTS = _detail.counter("slurm_sdiag_jobs_failed", COUNT, "Jobs that slurmd failed since the daily reset.")
PENDING = _detail.gauge("slurm_sdiag_jobs_pending", COUNT, "Waiting jobs when slurmctld last counted.")
RUNNING = _detail.gauge("slurm_sdiag_jobs_running", COUNT, "Running jobs when slurmctld last counted.")
COUNTED_AT = _detail.gauge("slurm_sdiag_job_states_ts", SECONDS, "When slurmctld last counted the jobs.")

PASS_TIME = _core.gauge("slurm_schedule_cycle_last", MICROSECONDS, "Length of the latest main pass.")
MEAN_PASS_TIME = _detail.gauge("slurm_sched_mean_cycle", MICROSECONDS, "Mean length of a main pass since the reset.")
LONGEST_PASS = _detail.gauge("slurm_schedule_cycle_max", MICROSECONDS, "The longest main pass since the reset.")
MEAN_PASS_DEPTH = _detail.gauge("slurm_sched_mean_depth_cycle", COUNT, "Mean of the jobs examined in a main pass.")
PASS_QUEUE = _detail.gauge("slurm_schedule_queue_len", COUNT, "Jobs that waited before the latest main pass.")
PASSES = _detail.counter("slurm_schedule_cycle_cnt", COUNT, "Main passes since the daily reset.")
PASSES_TIME = _detail.counter("slurm_schedule_cycle_tot", MICROSECONDS, "Time in main passes since the daily reset.")
PASSES_DEPTH = _detail.counter("slurm_schedule_cycle_depth", COUNT, "Jobs that main passes examined since the reset.")

BACKFILL_TIME = _core.gauge("slurm_bf_cycle_last", MICROSECONDS, "Length of the latest backfill pass, however old.")
MEAN_BACKFILL_TIME = _detail.gauge("slurm_bf_mean_cycle", MICROSECONDS, "Mean length of a backfill pass.")
LONGEST_BACKFILL = _detail.gauge("slurm_bf_cycle_max", MICROSECONDS, "The longest backfill pass since the reset.")
MEAN_BACKFILL_DEPTH = _core.gauge("slurm_bf_depth_mean", COUNT, "Mean of the jobs examined in a backfill pass.")
MEAN_BACKFILL_TRIES = _detail.gauge("slurm_bf_try_depth_mean", COUNT, "Mean of the jobs that a pass tried to place.")
MEAN_BACKFILL_QUEUE = _detail.gauge("slurm_bf_queue_len_mean", COUNT, "Mean of the jobs that waited before a pass.")
MEAN_BACKFILL_SLOTS = _detail.gauge("slurm_bf_mean_table_sz", COUNT, "Mean of the time slots in backfill's plan.")
BACKFILL_DEPTH = _detail.gauge("slurm_bf_last_depth", COUNT, "Jobs that the latest backfill pass examined.")
BACKFILL_TRIES = _detail.gauge("slurm_bf_last_depth_try", COUNT, "Jobs that the latest backfill pass tried to place.")
BACKFILL_QUEUE = _detail.gauge("slurm_bf_queue_len", COUNT, "Jobs that waited before the latest backfill pass.")
BACKFILL_SLOTS = _detail.gauge("slurm_bf_table_size", COUNT, "Time slots in backfill's latest plan.")
BACKFILL_RUNS = _detail.gauge("slurm_bf_active", COUNT, "1 during a backfill pass.")
BACKFILL_AT = _detail.gauge("slurm_bf_when_last_cycle", SECONDS, "When backfill last ran; 0 if it never has.")
BACKFILLS = _detail.counter("slurm_bf_cycle_cnt", COUNT, "Backfill passes since the daily reset.")
BACKFILLS_TIME = _detail.counter("slurm_bf_cycle_tot", MICROSECONDS, "Time in backfill passes since the daily reset.")
BACKFILLS_DEPTH = _detail.counter("slurm_bf_depth_tot", COUNT, "Jobs that backfill examined since the daily reset.")
BACKFILLS_TRIES = _detail.counter("slurm_bf_depth_try_tot", COUNT, "Jobs that backfill tried to place since the reset.")
BACKFILLS_QUEUE = _detail.counter("slurm_bf_queue_len_tot", COUNT, "The queues before all backfill passes, added up.")
BACKFILLS_SLOTS = _detail.counter("slurm_bf_table_size_tot", COUNT, "The time slots of all backfill's plans, added up.")
BACKFILLED = _detail.counter("slurm_backfilled_jobs", COUNT, "Jobs that backfill has started; midnight keeps it.")
BACKFILLED_TODAY = _detail.counter("slurm_last_backfilled_jobs", COUNT, "Jobs backfilled since the daily reset.")
BACKFILLED_PARTS = _detail.counter("slurm_backfilled_het_jobs", COUNT, "Parts of heterogeneous jobs backfilled.")


def _exits(prefix: str, passes: str, **reasons: str) -> dict[str, Metric]:
    """By what ended the pass."""
    return {
        reason: _detail.counter(f"{prefix}_{name}", COUNT, f"{passes} since the daily reset that ended by: {reason}.")
        for name, reason in {"end": "end of queue", **reasons}.items()
    }


MAIN_EXITS = _exits(
    "slurm_sched_exit",
    "Main passes",
    timeout="max_sched_time",
    max_depth="default_queue_depth",
    max_job_start="sched_max_job_start",
    rpc_cnt="max_rpc_cnt",
    lic="lack of licenses",
)
BACKFILL_EXITS = _exits(
    "slurm_bf_exit",
    "Backfill passes",
    timeout="bf_max_time",
    max_job_test="bf_max_job_test",
    max_job_start="bf_max_job_start",
    table_limit="bf_node_space_size",
    state_changed="a change of state",
)
