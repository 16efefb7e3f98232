"""Slurm at a glance: capacity, what is out of service, and the queue."""

from dashgen import Column, Dashboard, Graph, Level, Line, Row, Stat, Table
from dashgen.dashboards import common
from dashgen.dashboards.slurm.parts import NAMESPACE, SLURM_NODE, SLURM_PICKER, allocated_share, total, total_line
from dashgen.metrics.slurm import derived, jobs, nodes
from dashgen.metrics.slurm.derived import NODE, PARTITION

_ON_OFFER = derived.GPUS_ON_OFFER.sum().or_zero(derived.GPUS.sum())
_CLOSED = derived.GPUS_UNALLOCATED.only(derived.CLOSED).sum().or_zero(derived.GPUS.sum())

_HEADLINE = (
    Stat("GPUs", "GPUs that Slurm knows, in any state. A node in several partitions counts once.", derived.GPUS.sum()),
    Stat("GPUs allocated", "GPUs that jobs hold, whether or not they use them.", derived.GPUS_ALLOCATED.sum()),
    Stat("GPUs free", "Unallocated GPUs on nodes that are not down, drained or reserved.", _ON_OFFER),
    Stat("Jobs running", "Jobs that run now.", derived.RUNNING.sum()),
    Stat("Jobs pending", "Jobs that wait, for any reason.", derived.PENDING.sum()),
    Stat("Nodes", "Nodes that Slurm knows, with or without GPUs.", derived.NODES.count()),
    Stat("Nodes down", "Nodes that Slurm has marked down.", total(nodes.DOWN), color="green", levels=common.BAD),
    Stat(
        "Nodes drained",
        "Nodes closed to new jobs. A rollout drains nodes for a short while.",
        total(nodes.DRAINED),
        color="green",
        levels=(Level(1, "orange"),),
    ),
)

_OUT_OF_SERVICE = Table(
    "Nodes out of service",
    "Up to 50 states that keep new jobs off a node, a row for each. `sinfo -R` gives the reasons.",
    (NAMESPACE, SLURM_NODE, "state"),
    (Column("Listed", derived.CLOSED_STATES, hidden=True),),
    limit=50,
    no_value="No node is reported down or drained",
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
            total_line(jobs.RUNNING, "running", "blue"),
            total_line(jobs.PENDING, "pending", "orange"),
            total_line(jobs.DEPENDENT, "pending on another job", "purple"),
        ),
        decimals=0,
    ),
    Graph(
        "Node states",
        "A node can count in two lines, such as idle and drained, so they do not add up to the total.",
        (
            total_line(nodes.ALLOCATED, "allocated", "blue"),
            total_line(nodes.MIXED, "mixed", "purple"),
            total_line(nodes.IDLE, "idle", "green"),
            total_line(nodes.DRAINED, "drained", "orange"),
            total_line(nodes.DOWN, "down", "red"),
        ),
        decimals=0,
    ),
)

_PARTITIONS = Table(
    "Partitions",
    "A node can be in several partitions, so do not add the rows up. A dash under Running or Pending means no jobs.",
    (NAMESPACE, "partition"),
    (
        Column("Nodes", nodes.STATE.per(*NODE, "partition").count(*PARTITION), width=80),
        Column("GPUs", nodes.PARTITION_GPUS.per(*PARTITION), width=80),
        Column("GPUs free", derived.by_partition(derived.GPUS_ON_OFFER).or_zero(nodes.PARTITION_GPUS.per(*PARTITION))),
        *(
            Column(f"{name} allocated", allocated_share(allocated, configured, *PARTITION), bar=True, decimals=0)
            for name, allocated, configured in (
                ("GPUs", nodes.PARTITION_GPUS_ALLOCATED, nodes.PARTITION_GPUS),
                ("CPUs", nodes.PARTITION_CPUS_ALLOCATED, nodes.PARTITION_CPUS),
                ("Memory", nodes.PARTITION_MEMORY_ALLOCATED, nodes.PARTITION_MEMORY),
            )
        ),
        Column("Running", derived.RUNNING_BY_OWNER.sum(*PARTITION), width=90),
        Column("Pending", derived.PENDING_BY_OWNER.sum(*PARTITION), width=90),
    ),
    limit=50,
    width=24,
)

_NODES = (
    Table(
        "Nodes with unallocated GPUs",
        "The 25 with the most, by the syncer's own count, which may include drained nodes. GPUs that stay free on a "
        "node with no CPUs left are stranded.",
        (NAMESPACE, "node"),
        (
            Column("GPUs", nodes.GPUS_FREE.per(*NODE) > 0, width=70),
            Column("CPUs", nodes.CPUS_FREE.per(*NODE), width=70),
        ),
        limit=25,
        no_value="No unallocated GPU is reported",
    ),
    Graph(
        "Node flags",
        "Nodes that stay completing have a stuck process or epilog. Those not responding are marked down soon after.",
        (
            total_line(nodes.NOT_RESPONDING, "not responding", "red"),
            total_line(nodes.COMPLETING, "completing", "blue"),
            total_line(nodes.FAILING, "failing", "orange"),
            total_line(nodes.IN_ERROR, "error", "yellow"),
            total_line(nodes.IN_MAINTENANCE, "maintenance", "purple"),
            total_line(nodes.RESERVED, "reserved", "green"),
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
