"""The queue, in total, by owner and job by job."""

from dashgen.metrics.slurm.exporter import core, documented
from dashgen.units import COUNT, SECONDS

PENDING = core.gauge("slurm_queue_pending", COUNT, "Jobs that wait.")
RUNNING = core.gauge("slurm_queue_running", COUNT, "Jobs that run.")
DEPENDENT = documented.gauge("slurm_queue_pending_dependency", COUNT, "Jobs that wait for another job.")
CONFIGURING = documented.gauge("slurm_queue_configuring", COUNT, "Jobs whose nodes are not ready yet.")
COMPLETING = documented.gauge("slurm_queue_completing", COUNT, "Jobs that are being cleaned up.")
SUSPENDED = documented.gauge("slurm_queue_suspended", COUNT, "Suspended jobs.")

# Slurm forgets an ended job after MinJobAge, so these fall by themselves and are no counters.
COMPLETED = documented.gauge("slurm_queue_completed", COUNT, "Jobs still listed that ended normally.")
FAILED = documented.gauge("slurm_queue_failed", COUNT, "Jobs still listed that failed.")
CANCELLED = documented.gauge("slurm_queue_canceled", COUNT, "Jobs still listed that were cancelled.")
PREEMPTED = documented.gauge("slurm_queue_preempted", COUNT, "Jobs still listed that were preempted.")
TIMED_OUT = documented.gauge("slurm_queue_timeout", COUNT, "Jobs still listed that reached their time limit.")
LOST_NODE = documented.gauge("slurm_queue_node_fail", COUNT, "Jobs still listed that a node failure ended.")

_owned = core.but(labels=("partition", "account", "user"))
RUNNING_BY_OWNER = _owned.gauge(
    "slurm_jobs_running",
    COUNT,
    "A user's running jobs in one account and partition; from slurmctld, all running jobs.",
    absent_when="no job runs",
)
PENDING_BY_OWNER = _owned.gauge(
    "slurm_jobs_pending",
    COUNT,
    "A user's waiting jobs in one account and partition; from slurmctld, all waiting jobs.",
    absent_when="no job waits",
)

_job = documented.but(labels=("id", "user"), absent_when="no job runs")
STATE = _job.info(
    "slurm_job_state",
    "A job's state; it stays listed for a few minutes after its end.",
    labels=("name", "account", "partition", "state"),
    absent_when="the queue is empty",
)
CPUS = _job.gauge("slurm_job_cpus_allocated", COUNT, "CPUs that a job holds on one node.", labels=("account", "node"))
GPUS = _job.gauge(
    "slurm_job_gpus_allocated",
    COUNT,
    "GPUs that a job holds on one node.",
    labels=("account", "node"),
    absent_when="no job holds a GPU",
)
RUN_TIME = _job.gauge("slurm_job_uptime_seconds", SECONDS, "How long a job has run.")
