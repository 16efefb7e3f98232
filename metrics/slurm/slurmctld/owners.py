"""/metrics/jobs-users-accts: the counts of /metrics/jobs, for each user and each account."""

from dashgen import Metric, Metrics
from dashgen.metrics.slurm import scraping
from dashgen.metrics.slurm.slurmctld import groups
from dashgen.metrics.slurm.slurmctld.groups import GPUS_SINCE, UNCOUNTED
from dashgen.units import COUNT, MEBIBYTES

_owners = groups.detail.but(target=scraping.OWNERS, group="slurmctld owners", absent_when="the queue is empty")

MARKER = _owners.gauge("slurm_user_jobs_hold", COUNT, groups.HELD, labels=("username",))


def _totals(metrics: Metrics, prefix: str) -> dict[str, Metric]:
    """By the end of each name. Other exporters have several of the names, with other labels."""
    metrics = metrics.but(only_with=MARKER)
    return {
        "listed": metrics.gauge(prefix, COUNT, "Jobs still listed; a waiting array is one."),
        "gpus": metrics.gauge(
            f"{prefix}_gpus_alloc", COUNT, f"GPUs that the jobs hold. {UNCOUNTED}", since=GPUS_SINCE, valid="> 0"
        ),
        "cpus": metrics.gauge(f"{prefix}_cpus_alloc", COUNT, "CPUs that the jobs hold."),
        "memory": metrics.gauge(f"{prefix}_memory_alloc", MEBIBYTES, "Memory that the jobs hold."),
        "nodes": metrics.gauge(f"{prefix}_nodes_alloc", COUNT, "Nodes that the jobs run on."),
        **groups.counts(metrics, prefix, groups.QUEUED | groups.JOB_STATES),
    }


_account = _owners.but(labels=("account",))  # jobs without an account give series without the label

USERS = {"hold": MARKER, **_totals(_owners.but(labels=("username",)), "slurm_user_jobs")}
ACCOUNTS = {
    "hold": _account.gauge("slurm_account_jobs_hold", COUNT, groups.HELD),
    **_totals(_account, "slurm_account_jobs"),
}
