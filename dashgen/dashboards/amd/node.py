"""One node, GPU by GPU."""

from dashgen import (
    Column,
    Dashboard,
    Graph,
    LabelColumn,
    Level,
    Line,
    Metric,
    Query,
    Row,
    State,
    Table,
    Variable,
    by_name,
    first_of,
    units,
)
from dashgen.dashboards import common
from dashgen.dashboards.amd.parts import ERROR_COLUMNS, GPU, GPUS
from dashgen.metrics.amd import CATALOG, derived, health, usage
from dashgen.metrics.amd.devices import INVENTORY, JOBS, PRESENT
from dashgen.metrics.amd.partitions import MODE, PARTITION, SERIAL, only_amd, whole
from dashgen.rules.amd import thermal

_LEGEND = "GPU {device}"
_HOT = common.hot_levels(thermal.TEMPERATURE)
_WINDOW = "$__rate_interval"
_PARTITION = LabelColumn(PARTITION, "Partition", width=90)
_HEALTH = {0: State("unhealthy", "red"), 1: State("passed", "text")}

# By serial number too, since another GPU may have the index of a lost one.
_STATE = Column(
    "State",
    first_of([each.max("node", "device", SERIAL) for each in common.device_states(CATALOG)]),
    states=common.DEVICE_STATES,
    width=90,
)


def _graph(title: str, about: str, source: Metric | Query, *levels: Level) -> Graph:
    query = whole(source).per_device() if isinstance(source, Metric) else source
    return Graph(title, about, (Line(query, _LEGEND),), levels=levels)


def _traffic(counter: Metric) -> Query:
    return whole(counter).device_rate("link_index").sum("node", "device")


def _by_block(title: str, counts: Metric) -> Column:
    found = (by_name("name", counts) > 0).label_from("block", "name", {".*_ecc_[a-z]+_(.+)": "$1"})
    return Column(title, found.max("node", "device", "block"))


_CHECKED = derived.UNHEALTHY.otherwise(whole(health.HEALTHY).per_device())
_GPUS = Table(
    "GPUs",
    "Compare the rows: on a node that runs one job they should look alike. A partitioned GPU has one row, under the "
    "index of its first partition. The health check is the exporter's own, and sees only errors.",
    (GPU, SERIAL),
    (
        _STATE,
        Column("Memory", PRESENT.per_device(carry=(SERIAL,)), width=100),
        Column("Utilization", derived.UTILIZATION, bar=True, decimals=0),
        Column("Memory used", derived.MEMORY_SHARE, bar=True, decimals=0),
        Column("Power", derived.POWER, decimals=0, width=90),
        Column("Temperature", derived.TEMPERATURE, levels=_HOT, decimals=0, width=120),
        Column("Health check", _CHECKED, states=_HEALTH, width=120),
    ),
    width=24,
    height=10,
)

_TRENDS = (
    _graph("Utilization by GPU", "One line apart from the others is a straggler, or waits for one.", usage.UTILIZATION),
    _graph("Memory used by GPU", "A steady climb ends in an out-of-memory error.", derived.MEMORY_SHARE),
    _graph("Power by GPU", "An MI250's even die reports the power of both.", derived.POWER),
    _graph(
        "Temperature by GPU",
        "The junction on the MI300 series, where the dashed line is the alert's threshold; the edge on the MI200.",
        derived.TEMPERATURE,
        *_HOT,
    ),
    _graph(
        "Compute clock",
        "The slowest die of each GPU. Low while idle is normal. Low while busy is throttling.",
        whole(usage.CLOCK).matching(clock_type="system|GPU_CLOCK_TYPE_SYSTEM").nonzero().per_device(merge="min"),
    ),
    _graph("Memory busy", "How busy the memory controllers are, not how full memory is.", usage.MEMORY_BUSY),
)

_WORKLOADS = (
    Table(
        "Partitions and pods",
        "Every index that the exporter lists. The first partition's memory is that of the whole GPU. The load is one "
        "moment's, and may read 0 on later partitions that work.",
        (LabelColumn("device", "Index", width=70), _PARTITION, LabelColumn(MODE, "Mode", width=70), "namespace", "pod"),
        (
            Column(
                "Memory used",
                usage.MEMORY_USED.per_holder(carry=(MODE,)).otherwise(
                    only_amd(usage.MEMORY_USED).per_part(carry=(MODE,)).unless(usage.MEMORY_USED.per_holder())
                ),
                width=120,
            ),
        ),
        width=14,
        height=10,
    ),
    Table(
        "Slurm jobs",
        "Who holds each GPU or partition. Needs AMD's Slurm prolog and epilog.",
        (GPU, _PARTITION, LabelColumn("job_id", "Job"), LabelColumn("job_user", "User")),
        (Column("Held", JOBS, hidden=True),),
        no_value="No Slurm job, or no prolog",
        width=10,
        height=10,
    ),
    Graph(
        "Load of the compute dies",
        "The mean over each index's dies at the moment of reading, so it jumps. It may read 0 on later partitions.",
        (Line(only_amd(usage.DIE_BUSY).per_device("xcc_index").avg("node", "device"), "index {device}"),),
        width=16,
    ),
    Table(
        "Indexes",
        "Whole GPUs and partitions together, as the exporter counts them. Repartitioning changes it.",
        ("node",),
        (Column("Indexes", usage.LOGICAL_GPUS.per("node")),),
        width=8,
    ),
)

_HEAT = (
    Graph(
        "Throttled by heat",
        "The share of time, by cause. The dashed line is the alert's threshold.",
        tuple(
            Line(derived.throttled_share(cause, _WINDOW), f"{_LEGEND} {name}")
            for name, cause in derived.THERMAL_CAUSES.items()
        ),
        levels=(Level(thermal.THROTTLED, "orange"),),
        no_value="Not throttled, or not reported",
    ),
    Graph(
        "At the power limit",
        "The share of time at the power limit, which is normal under full load.",
        (Line(derived.throttled_share(health.POWER_LIMITED, _WINDOW), _LEGEND),),
        no_value="Never at the limit, or not reported",
    ),
    _graph(
        "Memory temperature",
        "The dashed line is the alert's threshold.",
        whole(usage.MEMORY_TEMPERATURE).nonzero().per_device(),
        *common.hot_levels(thermal.MEMORY_TEMPERATURE),
    ),
)

_LINKS = (
    _graph("XGMI in", "From other GPUs, over all links.", _traffic(usage.XGMI_RECEIVED)),
    _graph(
        "XGMI out", "To other GPUs. None during a multi-GPU job means that it uses PCIe.", _traffic(usage.XGMI_SENT)
    ),
    _graph("PCIe traffic", "AMD documents it in Mb/s, which is unconfirmed: compare GPUs only.", usage.PCIE_TRAFFIC),
    Table(
        "PCIe links",
        "A busy GPU should run at the rate of its peers. A count that keeps rising is a marginal link.",
        (GPU,),
        (
            Column("Rate", whole(usage.PCIE_SPEED).per_device()),
            Column("Highest rate", whole(usage.PCIE_MAX_SPEED).per_device()),
            Column("Replays", whole(health.PCIE_REPLAYS).per_device()),
            Column("Replays in 1 h", whole(health.PCIE_REPLAYS).growth("1h"), levels=common.SUSPECT),
            Column("Recoveries", whole(health.PCIE_RECOVERIES).per_device()),
            Column("Recoveries in 1 h", whole(health.PCIE_RECOVERIES).growth("1h"), levels=common.SUSPECT),
        ),
        width=24,
        height=10,
    ),
)

_ERRORS = (
    Table("ECC errors", "Counts since the driver loaded.", (GPU,), ERROR_COLUMNS, width=8, height=10),
    Table(
        "ECC errors by block",
        "Where the errors were: umc is the memory, gfx the compute engine, and xgmi_wafl the links to other GPUs.",
        (GPU, "block"),
        (
            _by_block("Uncorrected", health.BLOCK_UNCORRECTED),
            _by_block("Deferred", health.BLOCK_DEFERRED),
            _by_block("Corrected", health.BLOCK_CORRECTED),
        ),
        no_value="No block reports an error",
        width=10,
        height=10,
    ),
    Table(
        "Latest error record",
        "However old it is. Look the AFID up in AMD document 70122.",
        (GPU, "severity"),
        (Column("AFID", only_amd(health.ERROR_RECORD).per_device("severity", "afid_index")),),
        no_value="No record, or an exporter before 1.4.2",
        width=6,
        height=10,
    ),
)

_DETAILS = (SERIAL, "card_series", "driver")
_INVENTORY = Table(
    "Inventory",
    "What a support ticket asks for. Energy counts from when the driver loaded.",
    (GPU, "model", LabelColumn("card_series", "Name"), SERIAL, "driver"),
    (
        Column("Memory", PRESENT.per_device(carry=_DETAILS)),
        Column("Energy", whole(usage.ENERGY).nonzero().per_device().in_unit(units.WATT_HOURS)),
    ),
    width=24,
    height=10,
)

_NODES = PRESENT.per("node", merge="group").otherwise(INVENTORY.info.max("node"))  # dead ones too

DASHBOARD = Dashboard(
    "amd-node",
    "AMD GPUs: node",
    "One node, GPU by GPU.",
    (
        Row("", common.headline(GPUS, thermal.TEMPERATURE)),
        Row("Now", (common.alerts_table("amd", height=6), _GPUS)),
        Row("Trends", _TRENDS),
        Row("Partitions and workloads", _WORKLOADS, collapsed=True),
        Row("Heat and power", _HEAT, collapsed=True),
        Row("Links", _LINKS, collapsed=True),
        Row("Errors and inventory", (*_ERRORS, _INVENTORY), collapsed=True),
    ),
    variables=(Variable("node", _NODES, include_all=False),),
    annotations=common.alert_marks("amd"),
    points=300,
)
