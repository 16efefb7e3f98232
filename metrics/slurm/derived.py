"""Queries that the alerts, dashboards and joins share. None of them needs a rule loaded."""

from math import inf

from dashgen import Metric, Query
from dashgen.metrics.slurm import either, jobs, nodes
from dashgen.metrics.slurm import slurmctld as ctld
from dashgen.metrics.slurm.exporter import MARKER

SLURM = "namespace"  # tells Slurm clusters apart
NODE = (SLURM, "node")
JOB = (SLURM, "id")
PARTITION = (SLURM, "partition")

SYNCED = MARKER.per(SLURM)  # the Slurm clusters that a syncer reports

# Only the syncer gives a node's state. Only `idle` has been seen, so states match by stem and in any case, alone or
# joined as in IDLE+DRAIN. A node that is `powered_down` to save energy is not down.
IS_DOWN = "(?i)(.*[+, ])?down.*|.*not?.?respond.*|.*[*]"
IS_DRAINED = "(?i).*drain.*"
IS_IN_MAINTENANCE = "(?i).*maint.*"
IS_CLOSED = f"{IS_DOWN}|.*(drain|fail|err|inval|maint).*"  # takes no new job
IS_WITHHELD = f"{IS_CLOSED}|.*(resv|reserved|planned|reboot).*"  # or only certain jobs


def _in_state(regex: str) -> Query:
    return nodes.STATE.matching(state=regex).per(*NODE)


NODES = nodes.STATE.or_else(ctld.nodes.CPUS).per(*NODE, merge="group")
NODE_COUNT = nodes.STATE.per(*NODE).count(SLURM).otherwise(ctld.nodes.TOTAL.per(SLURM))
DOWN = _in_state(IS_DOWN)
DRAINED = _in_state(IS_DRAINED)
IN_MAINTENANCE = _in_state(IS_IN_MAINTENANCE)
CLOSED = _in_state(IS_CLOSED)
WITHHELD = _in_state(IS_WITHHELD)
CLOSED_STATES = nodes.STATE.matching(state=IS_CLOSED).per(*NODE, "state")

_COUNTS = ctld.nodes.BY_STATE
_DOWN_COUNT, _FAILING, _IN_MAINTENANCE, _RESERVED = (
    count.served_with(ctld.nodes.NOT_RESPONDING)
    for count in (nodes.DOWN, nodes.FAILING, nodes.IN_MAINTENANCE, nodes.RESERVED)
)
DRAINED_COUNT = nodes.DRAINED.per(SLURM).otherwise(_COUNTS["drained"].per(SLURM) + _COUNTS["draining"].per(SLURM))
LEFT_DRAINED_COUNT = _COUNTS["drained"].per(SLURM) - _IN_MAINTENANCE.per(SLURM)  # from slurmctld

# slurmctld only counts states. A node is known not to be in one if the count is 0, or if it has a job and
# nodes in that state have none.
_CLOSED_WITH_JOBS = (_COUNTS["draining"], _FAILING, _IN_MAINTENANCE)
_CLOSED_AND_EMPTY = (_COUNTS["drained"], _DOWN_COUNT, _COUNTS["future"], ctld.nodes.NOT_RESPONDING)
NODES_WITHOUT_STATE = ctld.nodes.CPUS_ALLOCATED.per(*NODE)  # their allocated CPUs, so 0 with no job


def _any(first: Metric, *others: Metric) -> Query:
    return first.or_else(*others).nonzero().per(SLURM)


def _maybe_in_states(allocated_cpus: Query, with_jobs: Query, only_empty: Query) -> Query:
    """Any node may be in a state that allows jobs, and only one with no CPU allocated in a state that allows none."""
    most_cpus = (with_jobs + inf).otherwise(only_empty * 0)
    return allocated_cpus <= most_cpus.named("The most CPUs that jobs can hold on a node in one of these states.")


def maybe_closed(allocated_cpus: Query) -> Query:
    """Of NODES_WITHOUT_STATE, or a helper series of it, those that slurmctld's counts do not prove open."""
    return _maybe_in_states(allocated_cpus, _any(*_CLOSED_WITH_JOBS), _any(*_CLOSED_AND_EMPTY))


def maybe_withheld(allocated_cpus: Query) -> Query:
    """Likewise those that may be closed, reserved, or kept by backfill."""
    return _maybe_in_states(
        allocated_cpus, _any(*_CLOSED_WITH_JOBS, _RESERVED), _any(*_CLOSED_AND_EMPTY, ctld.nodes.PLANNED)
    )


# The Slurm clusters with a node that is withheld, and nothing to say which.
SOME_UNNAMED_WITHHELD = _any(*_CLOSED_WITH_JOBS, *_CLOSED_AND_EMPTY, _RESERVED, ctld.nodes.PLANNED).unless(SYNCED)

GPUS = either.GPUS.per(*NODE)
GPUS_ALLOCATED = either.GPUS_ALLOCATED.per(*NODE)
# Whether the syncer's own count of idle GPUs includes those of drained nodes is not known.
GPUS_UNALLOCATED = GPUS - GPUS_ALLOCATED
GPUS_ON_OFFER = GPUS_UNALLOCATED.unless(WITHHELD).unless(maybe_withheld(NODES_WITHOUT_STATE).unless(SYNCED))

JOB_GPUS = jobs.GPUS.per(*JOB, "node", carry=("user", "account"))
PENDING = either.JOBS_PENDING.per(SLURM)
RUNNING = either.JOBS_RUNNING.per(SLURM)

_OWNER = (*PARTITION, "account", "user")
RUNNING_BY_OWNER = jobs.RUNNING_BY_OWNER.per(*_OWNER)
PENDING_BY_OWNER = jobs.PENDING_BY_OWNER.per(*_OWNER)


def jobs_by(state: str, label: str) -> Query:
    """The `running` or `pending` jobs of each `partition`, `account` or `user`."""
    by_owner = {"running": RUNNING_BY_OWNER, "pending": PENDING_BY_OWNER}[state]
    counts = {"partition": ctld.partitions.JOBS_BY_STATE, "account": ctld.owners.ACCOUNTS, "user": ctld.owners.USERS}
    return by_owner.sum(SLURM, label).otherwise(counts[label][state].per(SLURM, label))


def gpus_by(owner: str) -> Query:
    """The GPUs that the jobs of each `account` or `user` hold."""
    counts = {"account": ctld.owners.ACCOUNTS, "user": ctld.owners.USERS}[owner]
    return JOB_GPUS.sum(SLURM, owner).otherwise(counts["gpus"].per(SLURM, owner))


def by_partition(per_node: Query) -> Query:
    """The sum over each partition's nodes, which only the syncer lists. A node counts in each partition it is in."""
    return (nodes.STATE.per(*NODE, "partition") * 0 + per_node).sum(*PARTITION)
