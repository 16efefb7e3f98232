"""Queries that the alerts, dashboards and joins share."""

from dashgen import Query
from dashgen.metrics.slurm import jobs, nodes

SLURM = "namespace"  # tells Slurm clusters apart
NODE = (SLURM, "node")
JOB = (SLURM, "id")
PARTITION = (SLURM, "partition")

# Only `idle` has been seen, so states match by stem and in any case, alone or joined as in IDLE+DRAIN.
# A node that is `powered_down` to save energy is not down.
_DOWN = "(.*[+, ])?down.*|.*not?.?respond.*|.*[*]"
_DRAINED = ".*drain.*"
_CLOSED = f"{_DOWN}|.*(drain|fail|err|inval|maint).*"


def _in_state(stems: str) -> Query:
    return nodes.STATE.matching(state=f"(?i){stems}").per(*NODE)


NODES = nodes.STATE.per(*NODE)
DOWN = _in_state(_DOWN)
DRAINED = _in_state(_DRAINED)
IN_MAINTENANCE = _in_state(".*maint.*")
CLOSED = _in_state(_CLOSED)  # takes no new job
CLOSED_STATES = nodes.STATE.matching(state=f"(?i){_CLOSED}").per(*NODE, "state")

GPUS = nodes.GPUS.per(*NODE)
GPUS_ALLOCATED = nodes.GPUS_ALLOCATED.per(*NODE)
# Whether the syncer's own count of idle GPUs includes those of drained nodes is not known.
GPUS_UNALLOCATED = GPUS - GPUS_ALLOCATED
GPUS_ON_OFFER = GPUS_UNALLOCATED.unless(_in_state(f"{_CLOSED}|.*(resv|reserved|planned|reboot).*"))

JOB_GPUS = jobs.GPUS.per(*JOB, "node", carry=("user", "account"))
PENDING = jobs.PENDING.per(SLURM)
RUNNING = jobs.RUNNING.per(SLURM)

_OWNER = (*PARTITION, "account", "user")
RUNNING_BY_OWNER = jobs.RUNNING_BY_OWNER.per(*_OWNER)
PENDING_BY_OWNER = jobs.PENDING_BY_OWNER.per(*_OWNER)


def by_partition(per_node: Query) -> Query:
    """The sum over each partition's nodes. A node counts in every partition that it is in."""
    return (nodes.STATE.per(*NODE, "partition") * 0 + per_node).sum(*PARTITION)
