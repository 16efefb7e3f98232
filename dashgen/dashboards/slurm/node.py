"""One Slurm node: its state, its jobs and, where their exporter runs, its GPUs."""

from dashgen import (
    Column,
    Dashboard,
    Graph,
    LabelColumn,
    Line,
    Row,
    Stat,
    State,
    Table,
    Timeline,
    Variable,
    firing_alerts,
)
from dashgen.dashboards import common
from dashgen.dashboards.slurm.parts import JOB_ID, SLURM_PICKER, allocated_share
from dashgen.metrics.joins import slurm_gpus
from dashgen.metrics.slurm import derived, either, jobs, nodes
from dashgen.metrics.slurm.derived import JOB, NODE

_CPUS = allocated_share(either.CPUS_ALLOCATED, either.CPUS, *NODE)
_MEMORY = allocated_share(either.MEMORY_ALLOCATED, either.MEMORY, *NODE)
_UNKNOWN = derived.maybe_closed(derived.NODES_WITHOUT_STATE) * 0 + 1
_CONDITION = (derived.DOWN * 4).otherwise(
    derived.DRAINED * 3, derived.CLOSED * 2, nodes.STATE.per(*NODE) * 0, _UNKNOWN, derived.NODES_WITHOUT_STATE * 0
)
_CONDITIONS = {
    0: State("in service", "green"),
    1: State("ask sinfo", "text"),
    2: State("closed", "orange"),
    3: State("drained", "orange"),
    4: State("down", "red"),
}

_HEADLINE = (
    Stat(
        "Condition",
        "Closed means failing or in maintenance. slurmctld gives no node's state, so from it "
        "the node is shown in service only where the counts of states prove it.",
        _CONDITION.max(),
        states=_CONDITIONS,
    ),
    Stat("GPUs", "GPUs that Slurm knows on the node.", derived.GPUS.sum(), no_value="None reported"),
    Stat("GPUs allocated", "GPUs that jobs hold, whether or not they use them.", derived.GPUS_ALLOCATED.sum()),
    Stat("CPUs allocated", "The share that jobs hold.", _CPUS.avg(), decimals=0),
    Stat("Memory allocated", "The share of host memory that jobs hold.", _MEMORY.avg(), decimals=0),
)

_ON_NODE = (*JOB, "node")
_JOB_CPUS = jobs.CPUS.per(*_ON_NODE, carry=("user", "account"))
_JOBS = Table(
    "Jobs",
    "What each job holds on this node.",
    (JOB_ID, "user", "account"),
    (Column("GPUs", derived.JOB_GPUS, width=70), Column("CPUs", _JOB_CPUS, width=70)),
    no_value="No job is reported; only the SUNK syncer lists single jobs",
)

# The picker holds a Slurm node's name, which the joins have in `pod`.
_UTILIZATION = (
    slurm_gpus.of_any_vendor(lambda gpus: gpus.utilization.avg("node", "device").with_label("catalog", gpus.catalog))
    .narrowed(pod="$node")
    .ignoring_variables("node")
)
_VENDORS_ALERTS = firing_alerts(*(gpus.catalog for gpus in slurm_gpus.VENDORS)).ignoring_variables("node")
_HOST_AND_GPU = (LabelColumn("node", "Host"), LabelColumn("device", "GPU", width=60))
_GPUS = Table(
    "GPU utilization",
    "For all GPUs of the node, allocated or not. The host links to their own page.",
    _HOST_AND_GPU,
    (Column("Utilization", _UTILIZATION, bar=True, decimals=0),),
    link="{catalog}-node",
    no_value="No GPU matches this node",
)

_HOST_ALERTS = Table(
    "GPU alerts on its host",
    "These name the host instead of the Slurm node. Needs dashgen's rules in this Prometheus.",
    (LabelColumn("severity", width=90), LabelColumn("alertname", "Alert", width=250), *_HOST_AND_GPU),
    (Column("Firing", _VENDORS_ALERTS.only(_UTILIZATION.max("node")), hidden=True),),
    link="{catalog}-node",
    no_value="None firing, or no GPU matches this node",
    width=12,
    height=7,
)

_HISTORY = (
    Timeline(
        "States",
        "A lane for each state or flag that the node has had.",
        (Line(nodes.STATE.per(*NODE, "state"), "{state}"),),
        states={1: State(" ", "blue")},
        no_value="Only the SUNK syncer gives a node's states",
    ),
    Graph(
        "Allocation",
        "The shares that jobs hold. GPUs are stranded when CPUs or memory run out first.",
        (
            Line(allocated_share(either.GPUS_ALLOCATED, either.GPUS, *NODE).avg(), "GPUs"),
            Line(_CPUS.avg(), "CPUs"),
            Line(_MEMORY.avg(), "memory"),
        ),
        width=12,
    ),
)

DASHBOARD = Dashboard(
    "slurm-node",
    "Slurm: node",
    "One Slurm node: what jobs hold of it, and how busy its GPUs are.",
    (
        Row("", _HEADLINE),
        Row("Now", (common.alerts_table("slurm", width=12, height=7), _HOST_ALERTS, _JOBS, _GPUS)),
        Row("History", _HISTORY),
    ),
    variables=(SLURM_PICKER, Variable("node", derived.NODES, include_all=False)),
    annotations=common.alert_marks("slurm"),
    points=120,
)
