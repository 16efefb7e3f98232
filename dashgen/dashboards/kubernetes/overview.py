"""All accelerators that Kubernetes can hand out: who holds them, who waits, and where there is room."""

from dashgen import Column, Dashboard, Graph, LabelColumn, Level, Line, Row, Table
from dashgen.dashboards import common
from dashgen.dashboards.kubernetes import parts
from dashgen.metrics.kubernetes import derived
from dashgen.metrics.kubernetes.derived import POD
from dashgen.rules.kubernetes import capacity

_NO_HOLDER = "No pod holds an accelerator"
_NO_WAITING = "No pod waits for an accelerator"

_WRONG = (
    common.alerts_table("kubernetes"),
    Table(
        "Nodes that offer too few",
        "Nodes whose device plugin has withdrawn accelerators, or that offer none any more.",
        ("node",),
        (
            Column(
                "Unhealthy",
                (derived.UNHEALTHY.sum("node") > 0).otherwise(derived.ALLOCATABLE.sum("node").equals(0)),
                levels=parts.ANY,
                width=110,
            ),
            Column("Allocatable", derived.ALLOCATABLE.sum("node"), color="red", levels=(Level(1, "text"),), width=110),
        ),
        limit=50,
        no_value="No node is seen to withhold any",
        height=6,
    ),
    Table(
        "Closed nodes",
        "Accelerator nodes that take no new pods, the largest first.",
        ("node",),
        (
            Column("Allocatable", derived.ALLOCATABLE.sum("node").only(derived.CLOSED), width=110),
            Column("State", parts.STATE, states=parts.STATES, width=110),
        ),
        limit=50,
        no_value="None is seen cordoned or not ready",
        height=6,
    ),
)

_TRENDS = (
    Graph(
        "Allocatable and requested",
        "The gap is free or stranded. A step down in the dashed line is a lost device, plugin or node.",
        parts.USE_LINES,
        no_value=parts.NO_ACCELERATORS,
        width=12,
    ),
    Graph(
        "Pending by resource",
        "What pods without a node ask for. A queue beside free accelerators means that they do not fit.",
        (Line(derived.WAITING.sum("resource"), "{resource}"),),
        no_value=_NO_WAITING,
        width=12,
    ),
)

_ROOM = (
    Table(
        "By resource",
        "A pod fits only on one node, so the most free on a node, not the total, says whether it can be placed.",
        (parts.RESOURCE,),
        (
            *parts.RESOURCE_COLUMNS,
            Column("Most free on a node", derived.FREE.max("resource")),
            Column("Stranded", derived.STRANDED.sum("resource"), levels=parts.ANY),
            Column("Pending", derived.WAITING.sum("resource")),
        ),
        no_value=parts.NO_ACCELERATORS,
        width=24,
    ),
    Table(
        "Nodes with room",
        "The 25 open nodes with the most free accelerators.",
        ("node", parts.RESOURCE),
        (Column("Free", derived.FREE > 0, width=80),),
        limit=25,
        no_value="No accelerator is seen free",
    ),
    Table(
        "By namespace",
        "The 25 namespaces that hold the most of a resource.",
        ("namespace", parts.RESOURCE),
        (Column("Requested", derived.HELD.sum("namespace", "resource"), width=110),),
        limit=25,
        no_value=_NO_HOLDER,
    ),
)

_WAITING = (
    Table(
        "Waiting pods",
        "The 25 pods that have waited longest for a node. They may lack something other than accelerators.",
        ("namespace", LabelColumn("pod", links_to_job=False), parts.RESOURCE),  # a pod that waits holds no device
        (
            Column(
                "Waited",
                derived.WAITED.max(*POD, "resource"),
                levels=(Level(capacity.PODS_WAITING, "orange"),),
                width=100,
            ),
            Column("Asks for", derived.WAITING.max(*POD, "resource"), width=90),
        ),
        limit=25,
        no_value=_NO_WAITING,
        width=14,
    ),
    Table(
        "Pending by namespace",
        "The 25 namespaces whose waiting pods ask for the most.",
        ("namespace", parts.RESOURCE),
        (Column("Pending", derived.WAITING.sum("namespace", "resource"), width=90),),
        limit=25,
        no_value=_NO_WAITING,
        width=10,
    ),
)

DASHBOARD = Dashboard(
    "kubernetes",
    "Kubernetes allocation",
    "The accelerators that nodes offer, that pods hold, and that pods wait for.",
    (
        Row("", (parts.ALLOCATABLE, parts.REQUESTED, parts.PENDING, parts.FREE, parts.STRANDED, parts.UNHEALTHY)),
        Row("What is wrong now", _WRONG),
        Row("Trends", _TRENDS),
        Row("Who holds what, and where there is room", _ROOM),
        Row("Who waits", _WAITING),
    ),
)
