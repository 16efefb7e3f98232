"""Helper series on Slurm. Each has a sample only while its source answers, so its latest outlasts a failed scrape."""

from collections.abc import Callable

from dashgen import TARGET_KEY, ExporterHealth, HelperSeries, Query, first_of, frozen, last_seen, recorded
from dashgen.metrics.slurm import derived, either, jobs, nodes, scheduler
from dashgen.metrics.slurm import slurmctld as ctld
from dashgen.metrics.slurm.derived import JOB, NODE, PARTITION, SLURM
from dashgen.metrics.slurm.exporter import MARKER
from dashgen.units import COUNT

SYNCER = ExporterHealth("slurm_syncer", MARKER.per(*TARGET_KEY, merge="group"))
CONTROLLER = ExporterHealth("slurmctld", either.CONTROLLER.per(*TARGET_KEY, merge="group"), trust_selector=False)

_PARTS = {"nodes": either.NODES_IDLE, "jobs": either.JOBS_RUNNING, "scheduler": either.ACCOUNTING_QUEUE}
PARTS_SEEN = last_seen(
    "slurm_cluster:last_seen",
    first_of([metric.per(SLURM, merge="group").with_label("part", part) for part, metric in _PARTS.items()]),
    "When each Slurm cluster last reported its nodes, its jobs and its scheduler.",
)

# The syncer's own polling is an RPC, and slurmctld reads its clock at each scrape.
FROZEN = frozen(
    "slurm_source",
    first_of(
        [
            scheduler.RPCS.changes("15m").per(SLURM).with_label("source", "syncer"),
            ctld.scheduler.CLOCK.changes("15m").per(SLURM).with_label("source", "slurmctld"),
        ]
    ),
)

# slurmctld knows less, so it must not stand in for the syncer during a failed scrape.
LATELY_SYNCED = MARKER.latest().per(SLURM)


def lately(series: HelperSeries) -> Query:
    """Bridges a failed scrape. Two exporters and a ruler that sees its series late may never all be there at once."""
    return series.past("last", "3m")


_LISTED = nodes.STATE.or_else(nodes.GPUS, ctld.nodes.CPUS).per(*NODE, merge="group")
NODES_SEEN = last_seen("slurm_node:last_seen", _LISTED, "When Slurm last listed each node.")
GPUS = recorded("slurm_node:gpus", derived.GPUS, "The GPUs that Slurm knows on each node.")
GPUS_ALLOCATED = recorded("slurm_node:gpus_allocated", derived.GPUS_ALLOCATED, "The GPUs that jobs hold on each node.")
STATES = recorded(
    "slurm_node:state",
    nodes.STATE.per(*NODE, "partition", "state"),
    "Each node's partitions and states, by the syncer.",
)
_WITHOUT_STATE = recorded(
    "slurm_node:unstated",
    derived.NODES_WITHOUT_STATE.unless(LATELY_SYNCED),
    "The CPUs that jobs hold on each node that only slurmctld reports. It counts states, and gives no node's own.",
)


def in_state(regex: str) -> Query:
    return STATES.having("state", regex).max(*NODE)


def _flag(name: str, regex: str, maybe: Callable[[Query], Query], state: str) -> HelperSeries:
    allocated_cpus = lately(_WITHOUT_STATE)
    guessed = (maybe(allocated_cpus) * 0 + 1).or_zero(allocated_cpus.only(ctld.nodes.NOT_RESPONDING.per(SLURM)))
    about = f"1 for each node that is {state}, or by slurmctld's counts may be, and 0 for the others."
    return recorded(f"slurm_node:{name}", in_state(regex).or_zero(STATES.max(*NODE)).otherwise(guessed), about)


CLOSED = _flag("closed", derived.IS_CLOSED, derived.maybe_closed, "closed to new jobs")
WITHHELD = _flag("withheld", derived.IS_WITHHELD, derived.maybe_withheld, "closed or kept for certain jobs")

_JOBS = derived.JOB_GPUS > 0
OWNER = ("user", "account")
_OF_A_JOB = ("id", *OWNER)
JOB_USERS = recorded("slurm_job:user", _JOBS.max(*JOB, carry=OWNER) * 0, "Whose each job with GPUs is.")
SOLE_JOB = recorded(
    "slurm_node:sole_job",
    _JOBS.only(_JOBS.count(*NODE).equals(1)).max(*NODE, carry=_OF_A_JOB).or_zero(nodes.GPUS.per(*NODE)),
    "The GPUs of a node's job where it has just one with GPUs, and 0 without an `id` for the syncer's other nodes.",
)

_PENDING = derived.PENDING_BY_OWNER.sum(*PARTITION).unless(jobs.PENDING.per(SLURM) <= jobs.DEPENDENT.per(SLURM))
_QUEUED = {state: ctld.partitions.JOBS_BY_STATE[state].per(*PARTITION) for state in ("pending", "hold")}
WAITING = recorded(
    "slurm_partition:waiting",
    _PENDING.or_zero(nodes.STATE.per(*PARTITION)).otherwise(
        (_QUEUED["pending"] - _QUEUED["hold"]).unless(LATELY_SYNCED)
    ),
    "Pending jobs. The syncer's count is 0 if all wait for another job, and slurmctld's leaves out held ones.",
)


def _partition_nodes(state: str) -> Query:
    return ctld.partitions.NODES_BY_STATE[state].per(*PARTITION)


_NOT_IDLE = ctld.partitions.NODES.per(*PARTITION) - _partition_nodes("idle")
_NOT_FREE = sum(map(_partition_nodes, ("drained", "fail", "no_resp", "resv", "planned")), start=_NOT_IDLE)
IDLE_NODES_GPUS = recorded(
    "slurm_partition:idle_nodes_gpus",
    (ctld.partitions.GPUS.per(*PARTITION) - (_NOT_FREE * lately(GPUS).max(SLURM)).as_unit(COUNT)).unless(LATELY_SYNCED),
    "From slurmctld's counts, the fewest GPUs that the partition's idle and open nodes can have.",
)
