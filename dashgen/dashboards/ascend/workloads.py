"""Who holds the chips and vNPUs, and whether they use them."""

from dashgen import Column, Dashboard, Graph, LabelColumn, Level, Line, Row, Stat, Table, Variable
from dashgen.dashboards.ascend.parts import MODEL, NPU
from dashgen.metrics.ascend import derived, workload
from dashgen.metrics.ascend.derived import CHIP, POD
from dashgen.rules.ascend.availability import ALLOCATED_BUT_IDLE

_BUSY = derived.HELD_UTILIZATION
_USED, _SIZE = derived.held(workload.HELD_MEMORY_USED), derived.held(workload.HELD_MEMORY_SIZE)
_VIRTUAL = derived.virtual(workload.VNPU_UTILIZATION)
_NO_HOLDER = "No pod holds a whole chip, or the exporter has lost the kubelet"
_IDLE = (Level(ALLOCATED_BUT_IDLE, "text"),)

_HEADLINE = (
    Stat(
        "Chips held",
        "Chips that a pod holds whole. If there are none after a kubelet restart, restart the exporter.",
        _BUSY.max(*CHIP).count(),
        no_value="None seen",
    ),
    Stat("Their utilization", "Mean over the held chips.", _BUSY.max(*CHIP).avg(), decimals=1, no_value="None seen"),
    Stat(
        "vNPUs held",
        "Parts of 310P chips that pods hold.",
        _VIRTUAL.max(*CHIP, "v_dev_id").count(),
        no_value="None seen",
    ),
    Stat(
        "vNPU utilization",
        "Mean over the held vNPUs, each weighing the same.",
        _VIRTUAL.avg(),
        decimals=1,
        no_value="None seen",
    ),
)

_HOLDERS = (
    Table(
        "Namespaces",
        "The 50 that hold the most whole chips now. Many chips at low utilization are the first place to save.",
        ("namespace",),
        (
            Column("Chips", _BUSY.count("namespace"), width=70),
            Column("Utilization", _BUSY.avg("namespace"), bar=True, decimals=0),
            Column("Memory", _USED.sum("namespace") / _SIZE.sum("namespace"), bar=True, decimals=0),
        ),
        limit=50,
        no_value=_NO_HOLDER,
        width=10,
        height=10,
    ),
    Table(
        "Least busy pods",
        "The 50 with the lowest mean utilization now. Much memory at no utilization is a hung or waiting job.",
        (*POD, "node"),
        (
            Column("Utilization", _BUSY.avg(*POD, "node"), color="orange", levels=_IDLE, decimals=0, width=95),
            Column("Chips", _BUSY.count(*POD, "node"), width=70),
            Column("Memory", _USED.sum(*POD, "node"), width=90),
        ),
        limit=50,
        lowest=True,
        no_value=_NO_HOLDER,
        width=14,
        height=10,
    ),
)

_TRENDS = (
    Graph(
        "Chips by namespace",
        "Whole chips held by the ten namespaces that held the most over the time range.",
        (Line(_BUSY.count("namespace").steady_top(10), "{namespace}"),),
        stacked=True,
        no_value=_NO_HOLDER,
        width=12,
    ),
    Graph(
        "Utilization of held chips",
        "The mean over chips that a pod holds whole. What is missing to 100% is allocated but unused.",
        (Line(_BUSY.max(*CHIP).avg(), "mean"),),
        no_value=_NO_HOLDER,
        width=12,
    ),
)

_VNPUS = Table(
    "Least busy vNPUs",
    "The 50 least busy, each against its own size. A pod that has left stays here for up to 5 minutes.",
    (*POD, "node", NPU, LabelColumn("v_dev_id", "vNPU", width=70), LabelColumn("aicore_count", "AI Cores", width=90)),
    (
        Column("Utilization", _VIRTUAL, color="orange", levels=_IDLE, decimals=0, width=95),
        Column(
            "Memory used",
            derived.virtual(workload.VNPU_MEMORY_USED) / derived.virtual(workload.VNPU_MEMORY_SIZE),
            bar=True,
            decimals=0,
        ),
    ),
    limit=50,
    lowest=True,
    no_value="No pod holds a vNPU",
    width=24,
)

DASHBOARD = Dashboard(
    "ascend-workloads",
    "Ascend NPUs: workloads",
    "Who holds the chips and vNPUs, and whether they use them.",
    (Row("", _HEADLINE), Row("Whole chips", (*_HOLDERS, *_TRENDS)), Row("vNPUs (310P)", (_VNPUS,))),
    variables=(
        MODEL,
        Variable(
            "namespace",
            workload.HELD_UTILIZATION.excluding(pod="")
            .per("namespace")
            .otherwise(workload.VNPU_UTILIZATION.per("namespace")),
        ),
    ),
)
