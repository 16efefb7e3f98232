"""Promise against use by namespace, pod and container, and quotas."""

from dashgen import Column, Dashboard, Graph, LabelColumn, Level, Line, Query, Row, Stat, Table, Variable
from dashgen.dashboards.hami import parts
from dashgen.metrics.hami import derived, scheduler
from dashgen.metrics.hami.derived import POD, QUOTA
from dashgen.rules.hami import capacity

_CONTAINER = (*POD, "container", "node", LabelColumn("device", "GPU", width=60))
_RESOURCE = LabelColumn("quota_name", "Resource")
_QUOTA_UNITS = "Memory is in MiB, and cores in percent of one device."

_HEADLINE = (
    Stat(
        "Pods", "Pods that hold part of a device.", derived.POD_MEMORY_PROMISED.max(*POD).count(), no_value="None seen"
    ),
    Stat("Memory promised", "To these pods, on all devices.", derived.POD_MEMORY_PROMISED.sum(), no_value="None seen"),
    Stat(
        "Memory used",
        "By these pods' containers, on NVIDIA GPUs.",
        derived.CONTAINER_MEMORY.sum(),
        no_value="None seen",
    ),
    Stat(
        "Memory unused",
        "Promised on monitored GPUs and not in use. Smaller requests would free it for other pods.",
        derived.memory_unused(),
        no_value="None seen",
    ),
    Stat(
        "Uncapped pods",
        "Pods that name no cores. They are booked at 0 and may take a whole GPU from their neighbours.",
        derived.POD_CORES_PROMISED.min(*POD).equals(0).count().or_zero(derived.POD_CORES_PROMISED.count()),
        no_value="None seen",
    ),
)


def _against_use(title: str, about: str, *by: str) -> Table:
    # The first column chooses the rows, so the longest query can do without the filter.
    unused = derived.memory_unused(*by).ignoring_variables("namespace")
    return Table(
        title,
        f"{about} 100% of cores is one whole GPU. A dash for use means that CUDA was never started, or that no "
        "monitor covers the device.",
        by,
        (
            Column("Memory promised", derived.POD_MEMORY_PROMISED.sum(*by)),
            Column("Memory used", derived.CONTAINER_MEMORY.sum(*by)),
            Column("Memory unused", unused),
            Column("Cores promised", derived.POD_CORES_PROMISED.sum(*by), decimals=0),
            Column("Cores used", derived.CONTAINER_UTILIZATION.sum(*by), decimals=0),
        ),
        limit=25,
        no_value=parts.NO_PODS,
        width=24,
        height=9,
    )


def _with_node(query: Query) -> Query:
    """Before 2.10 only the scheduler knows the node, and it may lack the GPU."""
    return derived.located(query).label_from("node", "node", {"": "unknown"})


_CONTAINERS = (
    Table(
        "Closest to their memory cap",
        "At the cap, the next allocation fails. Frameworks that preallocate sit near it and are fine.",
        _CONTAINER,
        (Column("Of cap", _with_node(derived.CAP_SHARE), levels=parts.NEAR_CAP, bar=True, decimals=0),),
        limit=25,
        no_value=parts.NO_USAGE,
        width=24,
    ),
    Table(
        "Longest without a kernel",
        "Containers by the time since their last GPU work. Hours mean a forgotten notebook or a hung job.",
        _CONTAINER,
        (Column("Last kernel", _with_node(derived.SINCE_LAST_KERNEL), levels=parts.LONG_IDLE),),
        limit=25,
        no_value=parts.NO_USAGE,
        width=24,
    ),
)

_QUOTAS = (
    Table(
        "Fullest quotas",
        f"Promises against each namespace's ResourceQuota. {_QUOTA_UNITS} A quota of 0 has no share.",
        ("namespace", _RESOURCE),
        (
            Column(
                "Of quota",
                derived.QUOTA_SHARE,
                levels=(Level(capacity.QUOTA_NEARLY_FULL, "orange"), Level(1.001, "red")),
                bar=True,
                decimals=0,
            ),
            Column("Held", derived.QUOTA_USED, width=90),
            Column("Quota", derived.QUOTA_LIMIT, width=90),
        ),
        limit=25,
        no_value="No quota is set, or HAMi is older than 2.10",
        width=13,
    ),
    Table(
        "Held by namespace",
        f"What counts against a quota, set or not. Before 2.10 only this table has the quota. {_QUOTA_UNITS}",
        ("namespace", _RESOURCE, LabelColumn("limit", "Quota", {"0": "none"}, width=90)),
        (Column("Held", scheduler.QUOTA_USED.per(*QUOTA, carry=("limit",)), width=90),),
        limit=100,
        width=11,
    ),
)


def _trend(title: str, about: str, query: Query, no_value: str) -> Graph:
    lines = (Line(query.sum("namespace").steady_top(10), "{namespace}"),)
    return Graph(title, about, lines, stacked=True, no_value=no_value, width=12)


_TRENDS = (
    _trend(
        "Memory promised by namespace",
        "The ten namespaces that were promised the most over the time range.",
        derived.POD_MEMORY_PROMISED,
        parts.NO_PODS,
    ),
    _trend(
        "Memory used by namespace",
        "The ten namespaces that used the most over the time range. Compare with their promises.",
        derived.CONTAINER_MEMORY,
        parts.NO_USAGE,
    ),
)

_PROMISES = (
    _against_use("By namespace", "The namespaces with the largest promises.", "namespace"),
    Table(
        "Pods with unused memory",
        "Promised on monitored GPUs and not in use. Lower these pods' requests first.",
        POD,
        (Column("Memory unused", derived.memory_unused(*POD)),),
        limit=25,
        no_value="The scheduler reports no pod on a monitored GPU",
        width=24,
    ),
    _against_use("Largest pods", "The pods with the largest promises.", *POD),
)

DASHBOARD = Dashboard(
    "hami-workloads",
    "HAMi GPU sharing: workloads",
    "Promise against use by namespace, pod and container, and quotas.",
    (
        Row("", _HEADLINE),
        Row("Promised and used", _PROMISES),
        Row("Containers", _CONTAINERS),
        Row("Quotas", _QUOTAS),
        Row("Trends", _TRENDS, collapsed=True),
    ),
    variables=(Variable("namespace", scheduler.POD_MEMORY),),
)
