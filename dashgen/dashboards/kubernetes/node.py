"""One node: what it offers, and which pods hold it."""

from dashgen import Column, Dashboard, Graph, LabelColumn, Line, Row, Stat, Table, Timeline, Variable
from dashgen.dashboards import common
from dashgen.dashboards.kubernetes import parts
from dashgen.metrics.kubernetes import derived, nodes
from dashgen.metrics.kubernetes.derived import POD
from dashgen.metrics.kubernetes.resources import counted

_STATE = parts.STATE.or_zero(nodes.CORDONED.per("node")).max()

_NOW = (
    common.alerts_table("kubernetes", height=5),
    Table(
        "Resources",
        "Allocatable below capacity means unhealthy devices. A resource that the node no longer offers stays at 0.",
        (parts.RESOURCE,),
        parts.RESOURCE_COLUMNS,
        no_value=parts.NO_ACCELERATORS,
        height=5,
    ),
    Table(
        "Pods",
        "The unfinished pods that hold accelerators here. NeuronCores count as their share of a device.",
        (*POD, parts.RESOURCE),
        (Column("Requested", derived.HELD.sum(*POD, "resource"), width=100),),
        no_value="No pod holds an accelerator",
        width=24,
    ),
)

_OVER_TIME = (
    Graph(
        "Offered and requested",
        "When the device plugin stops, allocatable falls to 0 at once, and capacity five minutes later.",
        (Line(derived.CAPACITY.sum(), "capacity", "purple"), *parts.USE_LINES),
        no_value=parts.NO_ACCELERATORS,
        width=12,
    ),
    Timeline("State over time", "Only an open node takes new pods.", (Line(_STATE, "state"),), states=parts.STATES),
)

_DETAIL = (
    Table(
        "Taints",
        "A pod must tolerate these to be placed here. One for accelerators is usual.",
        ("key", "value", "effect"),
        (Column("Set", nodes.TAINT.per("key", "value", "effect"), hidden=True),),
        no_value="No taint",
        height=5,
    ),
    Table(
        "Machine",
        "As the kubelet reports it.",
        (LabelColumn("internal_ip", "Address"), LabelColumn("kubelet_version", "Kubelet"), "kernel_version"),
        (Column("Known", nodes.INFO.per("internal_ip", "kubelet_version", "kernel_version"), hidden=True),),
        height=5,
    ),
)

DASHBOARD = Dashboard(
    "kubernetes-node",
    "Kubernetes allocation: node",
    "One node: what it offers, and which pods hold it.",
    (
        Row(
            "",
            (
                Stat("State", "Only an open node takes new pods.", _STATE, states=parts.STATES),
                *(parts.ALLOCATABLE, parts.REQUESTED, parts.FREE, parts.STRANDED, parts.UNHEALTHY),
            ),
        ),
        Row("Now", _NOW),
        Row("Over time", _OVER_TIME),
        Row("Taints and machine", _DETAIL, collapsed=True),
    ),
    variables=(Variable("node", counted(nodes.CAPACITY), include_all=False),),
    annotations=common.alert_marks("kubernetes"),
)
