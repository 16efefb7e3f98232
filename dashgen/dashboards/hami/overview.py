"""All devices that HAMi shares out: what is promised, what is used and what is left."""

from dashgen import Column, Dashboard, Graph, LabelColumn, Level, Line, Query, Row, Table
from dashgen.dashboards import common
from dashgen.dashboards.hami import parts
from dashgen.metrics.hami import derived, scheduler

_SHARING = Graph(
    "Devices by sharing",
    "Devices by the number of containers on them. With none free, a pod that needs a whole device waits.",
    (
        Line(parts.devices_where(derived.SHARERS > 1), "shared", "purple"),
        Line(parts.devices_where(derived.SHARERS.equals(1)), "one container", "blue"),
        Line(parts.devices_where(derived.SHARERS < 1), "free", "green"),
    ),
    stacked=True,
    decimals=0,
)


def _share_by_model(part: Query, limit: Query) -> Query:
    return derived.share(derived.with_model(part), derived.with_model(limit), "model")


_MODELS = Table(
    "Room by model",
    "A pod fits only on one device, so the largest free block, not the total, says whether it can be placed.",
    ("model",),
    (
        Column("Devices", derived.with_model(derived.MEMORY_LIMIT).count("model")),
        Column(
            "Memory allocated",
            _share_by_model(derived.MEMORY_PROMISED, derived.MEMORY_LIMIT),
            levels=parts.MEMORY_FULL,
            bar=True,
            decimals=0,
        ),
        Column(
            "Cores allocated",
            _share_by_model(derived.CORES_PROMISED, derived.CORE_LIMIT),
            levels=parts.CORES_FULL,
            bar=True,
            decimals=0,
        ),
        Column("Largest free block", derived.with_model(derived.MEMORY_LIMIT - derived.MEMORY_PROMISED).max("model")),
        Column("Most sharers", derived.with_model(derived.SHARERS).max("model")),
    ),
    width=24,
    height=7,
)

_NODES = (
    Table(
        "Fullest nodes",
        "The ten nodes with the most of their memory promised.",
        ("node",),
        (
            Column("Memory allocated", parts.memory_allocated("node"), bar=True, decimals=0),
            Column("Cores allocated", parts.cores_allocated("node"), bar=True, decimals=0),
        ),
        limit=10,
        height=10,
    ),
    Table(
        "Nodes with unused promises",
        "The ten nodes with the most memory promised and not in use. Open one to see whose it is.",
        ("node",),
        (
            Column("Unused", (derived.MEMORY_PROMISED - derived.MEMORY_USED).apply("clamp_min", 0).sum("node")),
            Column("Promised", derived.MEMORY_PROMISED.sum("node")),
            Column("Utilization", derived.UTILIZATION.avg("node"), decimals=0),
        ),
        limit=10,
        no_value=parts.NO_MONITOR,
        height=10,
    ),
)

# Other vendors may count cores instead of percent, so a figure over 100 proves nothing for them.
_PROMISED, _LIMIT = derived.measured(derived.CORES_PROMISED), derived.measured(derived.CORE_LIMIT)
_OVER_ONE_GPU = (Level(1.001, "orange"),)

_OVERSUBSCRIPTION = (
    Table(
        "Most promised GPUs",
        "Over 100%, more compute is promised than the GPU has, and its pods slow each other when all are busy. "
        "HAMi does not report memory scaling: see the efficiency dashboard, which has the physical size from DCGM.",
        ("node", LabelColumn("device", "GPU", width=70)),
        (
            Column("Cores promised", _PROMISED, levels=_OVER_ONE_GPU, decimals=0),
            Column("Core limit", derived.CORE_LIMIT, decimals=0),
            Column("Utilization", derived.UTILIZATION, decimals=0),
            Column("Containers", derived.SHARERS),
        ),
        limit=25,
        no_value=parts.NO_MONITOR,
        width=14,
    ),
    Graph(
        "Oversubscribed GPUs",
        "GPUs whose core limit is scaled beyond one GPU, and those on which more than one GPU's worth is promised.",
        (
            Line((_LIMIT > 1).count().or_zero(_LIMIT.count()), "limit scaled", "blue"),
            Line((_PROMISED > 1).count().or_zero(_LIMIT.count()), "oversubscribed", "orange"),
        ),
        decimals=0,
        no_value=parts.NO_MONITOR,
        width=10,
    ),
)

_VERSIONS = Table(
    "Versions",
    "Schedulers and monitors by version, from 2.8. A small group is often a node that missed an upgrade.",
    ("version",),
    (Column("Pods", scheduler.BUILD.per("instance", "version").count("version")),),
    limit=50,
    width=24,
)

DASHBOARD = Dashboard(
    "hami",
    "HAMi GPU sharing",
    "What HAMi has promised, how much of it is used, and where there is room.",
    (
        Row("", parts.HEADLINE),
        Row("What is wrong now", (common.alerts_table("hami"),)),
        Row("Trends", (parts.MEMORY_TREND, parts.COMPUTE_TREND, _SHARING)),
        Row("Capacity", (_MODELS, *_NODES)),
        Row("Oversubscription", _OVERSUBSCRIPTION, collapsed=True),
        Row("Versions", (_VERSIONS,), collapsed=True),
    ),
)
