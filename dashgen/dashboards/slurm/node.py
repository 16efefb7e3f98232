"""One Slurm node: its state, its jobs and, where DCGM runs, its GPUs."""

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
from dashgen.metrics.joins.slurmd import as_pod
from dashgen.metrics.slurm import derived, jobs, nodes
from dashgen.metrics.slurm.derived import JOB, NODE

_CPUS = allocated_share(nodes.CPUS_ALLOCATED, nodes.CPUS, *NODE)
_MEMORY = allocated_share(nodes.MEMORY_ALLOCATED, nodes.MEMORY, *NODE)
_CONDITION = (derived.DOWN * 3).otherwise(derived.DRAINED * 2, derived.CLOSED, derived.NODES * 0)
_CONDITIONS = {
    0: State("in service", "green"),
    1: State("closed", "orange"),
    2: State("drained", "orange"),
    3: State("down", "red"),
}

_HEADLINE = (
    Stat("Condition", "Closed means failing or in maintenance.", _CONDITION.max(), states=_CONDITIONS),
    Stat("GPUs", "GPUs that Slurm knows on the node.", derived.GPUS.sum()),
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
    no_value="No job is reported on this node",
)

# The picker holds a Slurm node's name, which to DCGM is a pod and not a node.
_UTILIZATION = slurm_gpus.UTILIZATION.narrowed(pod="$node").ignoring_variables("node").only(as_pod(derived.NODES))
_HOST_AND_GPU = (LabelColumn("node", "Host"), LabelColumn("device", "GPU", width=60))
_GPUS = Table(
    "GPU utilization",
    "From DCGM, for all GPUs of the node, allocated or not. The host links to their own page.",
    _HOST_AND_GPU,
    (Column("Utilization", _UTILIZATION.avg("node", "device"), bar=True, decimals=0),),
    link="dcgm-node",
    no_value="DCGM reports no GPU in this node's pod",
)

_HOST_ALERTS = Table(
    "GPU alerts on its host",
    "These name the host instead of the Slurm node. Needs dashgen's rules in this Prometheus.",
    (LabelColumn("severity", width=90), LabelColumn("alertname", "Alert", width=250), *_HOST_AND_GPU),
    (Column("Firing", firing_alerts("dcgm").ignoring_variables("node").only(_UTILIZATION.max("node")), hidden=True),),
    link="dcgm-node",
    no_value="None firing, rules not loaded, or DCGM does not report this node's pod",
    width=12,
    height=7,
)

_HISTORY = (
    Timeline(
        "States",
        "A lane for each state or flag that the node has had.",
        (Line(nodes.STATE.per(*NODE, "state"), "{state}"),),
        states={1: State(" ", "blue")},
    ),
    Graph(
        "Allocation",
        "The shares that jobs hold. GPUs are stranded when CPUs or memory run out first.",
        (
            Line(allocated_share(nodes.GPUS_ALLOCATED, nodes.GPUS, *NODE), "GPUs {node}"),
            Line(_CPUS, "CPUs {node}"),
            Line(_MEMORY, "memory {node}"),
        ),
        width=12,
    ),
)

DASHBOARD = Dashboard(
    "slurm-node",
    "Slurm: node",
    "One Slurm node, which is the slurmd pod of the same name.",
    (
        Row("", _HEADLINE),
        Row("Now", (common.alerts_table("slurm", width=12, height=7), _HOST_ALERTS, _JOBS, _GPUS)),
        Row("History", _HISTORY),
    ),
    variables=(SLURM_PICKER, Variable("node", nodes.STATE, include_all=False)),
    annotations=common.alert_marks("slurm"),
    points=120,
)
