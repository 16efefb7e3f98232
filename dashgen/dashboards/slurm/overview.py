"""Slurm at a glance: capacity, what is out of service, and the queue."""

from dashgen import Column, Dashboard, Graph, Line, Row, Stat, Table
from dashgen.dashboards import common
from dashgen.dashboards.slurm.parts import NAMESPACE, SLURM_NODE, SLURM_PICKER, allocated_share, total, total_line
from dashgen.metrics.slurm import derived, either, jobs, nodes
from dashgen.metrics.slurm import slurmctld as ctld
from dashgen.metrics.slurm.derived import NODE, PARTITION

# A part of the free GPUs would pass for all of them, so there is no figure while some node may not be on offer.
_UNALLOCATED = derived.GPUS_UNALLOCATED
_ON_OFFER = (
    _UNALLOCATED.unless(derived.WITHHELD)
    .sum()
    .or_zero(derived.GPUS.sum())
    .unless(derived.SOME_UNNAMED_WITHHELD.count())
)
_CLOSED = _UNALLOCATED.only(derived.CLOSED).sum().or_zero(nodes.GPUS.per(*NODE).sum())
_NO_STATES = "slurmctld gives no node's state"

_HEADLINE = (
    Stat(
        "GPUs",
        "GPUs that Slurm knows, in any state. A node in several partitions counts once. From slurmctld it "
        "needs 26.05, and `gres/gpu` in `AccountingStorageTRES`.",
        derived.GPUS.sum(),
        no_value="Not counted",
    ),
    Stat("GPUs allocated", "GPUs that jobs hold, whether or not they use them.", derived.GPUS_ALLOCATED.sum()),
    Stat(
        "GPUs free",
        f"Unallocated GPUs on nodes that are not down, drained or reserved. {_NO_STATES}, so from it this is unknown "
        "while some node is.",
        _ON_OFFER,
        no_value="Unknown",
    ),
    Stat("Jobs running", "Jobs that run now.", derived.RUNNING.sum()),
    Stat("Jobs pending", "Jobs that wait, for any reason.", derived.PENDING.sum()),
    Stat("Nodes", "Nodes that Slurm knows, with or without GPUs.", derived.NODE_COUNT.sum()),
    Stat("Nodes down", "Nodes that Slurm has marked down.", total(either.NODES_DOWN), color="green", levels=common.BAD),
    Stat(
        "Nodes drained",
        "Nodes closed to new jobs. A rollout drains nodes for a short while.",
        derived.DRAINED_COUNT.sum(),
        color="green",
        levels=common.SUSPECT,
    ),
)

_OUT_OF_SERVICE = Table(
    "Nodes out of service",
    "Up to 50 states that keep new jobs off a node, a row for each. `sinfo -R` gives the reasons.",
    (NAMESPACE, SLURM_NODE, "state"),
    (Column("Listed", derived.CLOSED_STATES, hidden=True),),
    limit=50,
    no_value=f"None is named; {_NO_STATES}",
    width=10,
    height=8,
)

_TRENDS = (
    Graph(
        "GPU allocation",
        "Allocated is not busy: the efficiency dashboard shows how many allocated GPUs are idle.",
        (
            Line(derived.GPUS.sum(), "configured", "text", dashed=True),
            Line(derived.GPUS_ALLOCATED.sum(), "allocated", "blue"),
            Line(_ON_OFFER, "free", "green"),
            Line(_CLOSED, "out of service", "red"),
        ),
        decimals=0,
    ),
    Graph(
        "Queue",
        "Pending jobs that rise while GPUs are free are held by limits, dependencies or their size.",
        (
            total_line(either.JOBS_RUNNING, "running", "blue"),
            total_line(either.JOBS_PENDING, "pending", "orange"),
            total_line(jobs.DEPENDENT, "pending on another job", "purple"),
            total_line(ctld.jobs.HELD, "pending and held", "yellow"),
        ),
        decimals=0,
    ),
    Graph(
        "Node states",
        "A node can count in two lines, such as idle and drained, so they do not add up to the total.",
        (
            total_line(either.NODES_ALLOCATED, "allocated", "blue"),
            total_line(either.NODES_MIXED, "mixed", "purple"),
            total_line(either.NODES_IDLE, "idle", "green"),
            Line(derived.DRAINED_COUNT.sum(), "drained", "orange"),
            total_line(either.NODES_DOWN, "down", "red"),
        ),
        decimals=0,
    ),
)

_PARTITION_GPUS = either.PARTITION_GPUS.per(*PARTITION)
_PARTITION_NODES = (
    nodes.STATE.per(*NODE, "partition").count(*PARTITION).otherwise(ctld.partitions.NODES.per(*PARTITION))
)
_SYNCERS_FREE = nodes.GPUS.per(*NODE) - nodes.GPUS_ALLOCATED.per(*NODE)
_PARTITION_FREE = derived.by_partition(_SYNCERS_FREE.unless(derived.WITHHELD))
_OWN_JOBS_GPUS = ctld.partitions.JOBS_GPUS.per(*PARTITION).only(_PARTITION_GPUS)
_PARTITIONS = Table(
    "Partitions",
    "A node can be in several partitions, so do not add the rows up. Only the syncer tells the free and allocated "
    "GPUs of a partition's nodes, and only slurmctld the GPUs of its own jobs. A dash under Running or Pending means "
    "no jobs.",
    (NAMESPACE, "partition"),
    (
        Column("Nodes", _PARTITION_NODES, width=80),
        Column("GPUs", _PARTITION_GPUS, width=80),
        Column("GPUs free", _PARTITION_FREE.or_zero(nodes.PARTITION_GPUS.per(*PARTITION))),
        *(
            Column(f"{name} allocated", allocated_share(allocated, configured, *PARTITION), bar=True, decimals=0)
            for name, allocated, configured in (
                ("GPUs", nodes.PARTITION_GPUS_ALLOCATED, nodes.PARTITION_GPUS),
                ("CPUs", either.PARTITION_CPUS_ALLOCATED, either.PARTITION_CPUS),
                ("Memory", either.PARTITION_MEMORY_ALLOCATED, either.PARTITION_MEMORY),
            )
        ),
        Column("Running", derived.jobs_by("running", "partition"), width=90),
        Column("Pending", derived.jobs_by("pending", "partition"), width=90),
        Column("Its jobs' GPUs", _OWN_JOBS_GPUS, width=120),
    ),
    limit=50,
    width=24,
)

_NODES = (
    Table(
        "Nodes with unallocated GPUs",
        f"The 25 with the most, of those that are not down, drained or reserved. {_NO_STATES}, so from it a node is "
        "listed only where the counts of states prove that. GPUs on a node with no CPUs left are stranded.",
        (NAMESPACE, "node"),
        (
            Column("GPUs", derived.GPUS_ON_OFFER > 0, width=70),
            Column("CPUs", either.CPUS_FREE.per(*NODE), width=70),
        ),
        limit=25,
        no_value="No node is known to offer a GPU",
    ),
    Graph(
        "Node flags",
        "Nodes that stay completing have a stuck process or epilog. Those not responding are marked down soon after.",
        (
            total_line(either.NODES_NOT_RESPONDING, "not responding", "red"),
            total_line(either.NODES_COMPLETING, "completing", "blue"),
            total_line(either.NODES_FAILING, "failing", "orange"),
            total_line(nodes.IN_ERROR, "error", "yellow"),
            total_line(either.NODES_IN_MAINTENANCE, "maintenance", "purple"),
            total_line(either.NODES_RESERVED, "reserved", "green"),
        ),
        decimals=0,
        width=12,
    ),
)

DASHBOARD = Dashboard(
    "slurm",
    "Slurm",
    "What Slurm has allocated, what waits, and which nodes are out of service.",
    (
        Row("", _HEADLINE),
        Row("What is wrong now", (common.alerts_table("slurm", width=14, height=8), _OUT_OF_SERVICE)),
        Row("Trends", _TRENDS),
        Row("Partitions", (_PARTITIONS,)),
        Row("Nodes in detail", _NODES, collapsed=True),
    ),
    variables=(SLURM_PICKER,),
)
