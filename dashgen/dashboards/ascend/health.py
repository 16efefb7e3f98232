"""Which chips are failing, and which are about to."""

from dashgen import Column, Dashboard, Graph, LabelColumn, Line, Row, Stat, Table, first_of
from dashgen.dashboards import common
from dashgen.dashboards.ascend import parts
from dashgen.dashboards.ascend.parts import MODEL, NPU, NPUS, worst
from dashgen.metrics.ascend import chip, codes, derived, history, memory
from dashgen.metrics.ascend.devices import HEALTH, INVENTORY
from dashgen.rules.ascend import thermal

_HOT = common.hot_levels(thermal.TEMPERATURE)
_NODES = chip.CHIP_COUNT.per("node")
_UNREADABLE = derived.live(chip.HEALTH.per_device().equals(-1))
_TROUBLES = {**derived.FAULTS, "unreadable": _UNREADABLE, "lost": derived.LOST}
_CODES = INVENTORY.described(history.CODES)
_FATAL = INVENTORY.described(history.codes_among(*codes.FATAL))

_HEADLINE = (
    common.faulty_count(NPUS),
    common.count_stat(
        "Lost",
        "Chips that have gone within the last day from a node whose other chips report.",
        derived.LOST,
        INVENTORY.info,
        "red",
    ),
    common.count_stat(
        "Unreadable",
        "Chips whose health the exporter cannot read. Before 26.1 they count as unhealthy.",
        _UNREADABLE,
        derived.DEVICES,
    ),
    common.count_stat(
        "Exporters down",
        "Exporters of any model that do not answer, or that answer and list no chip.",
        HEALTH.dead.otherwise(HEALTH.empty),
        HEALTH.targets,
        "red",
    ),
    common.count_stat(
        "Stale nodes",
        "Nodes of any model whose exporter answers with no current reading: a wrong clock, or a hung driver.",
        derived.STALE_NODES,
        _NODES,
    ),
    Stat("Hottest", "Temperature of the hottest chip.", NPUS.temperature(), levels=_HOT, decimals=0),
)

_NOW = (
    common.alerts_table("ascend"),
    Table(
        "Faulty and lost chips",
        "A row for each fault. Unhealthy is a driver alarm of any level. Heat and ports show among the alerts above.",
        ("node", NPU, "model", LabelColumn("fault", width=140)),
        (Column("Faults", first_of([q.with_label("fault", name) for name, q in _TROUBLES.items()]), hidden=True),),
        limit=100,
        no_value="No chip reports a fault",
    ),
    parts.codes_table((_FATAL + 1).otherwise(_CODES)),
)

_TRENDS = (
    Graph(
        "Chips reporting",
        "A step down is a lost chip, a dead exporter or a node that left.",
        (Line(NPUS.devices(), "chips"),),
    ),
    Graph(
        "Chips with a fault code",
        "Chips by code; one can have several. Many at once point to a shared cause.",
        (Line(_CODES.count("code", across_clusters=True), "{code}"),),
        stacked=True,
        no_value="No fault code reported",
    ),
    Graph(
        "Hottest chip and HBM",
        "The highest of all chips. The dashed line is the alert's threshold for the chip.",
        (Line(NPUS.temperature(), "chip"), Line(memory.HBM_TEMPERATURE.per_device().max(), "HBM")),
        levels=_HOT,
    ),
)

_HEAT = (
    worst(
        "Hottest chips",
        "One hot chip among cool neighbours has a bad heat sink; a whole hot node has bad airflow.",
        Column("Chip", chip.TEMPERATURE.per_device(), levels=_HOT),
        Column("HBM", memory.HBM_TEMPERATURE.per_device(), levels=common.hot_levels(thermal.HBM_TEMPERATURE)),
        Column("Clock", chip.CLOCK.per_device()),
        Column("Utilization", chip.UTILIZATION.per_device(), decimals=0),
    ),
)

_MEMORY = (
    parts.gravest(
        "ECC errors",
        "Since boot, and over the chip's life. Corrected errors are harmless unless they keep growing.",
        parts.UNCORRECTED,
        parts.UNCORRECTED_EVER,
        parts.CORRECTED,
        none="No chip reports an ECC error",
    ),
    parts.gravest(
        "Retired pages",
        "Over the chip's life. Huawei gives notice at 16 after uncorrected errors, and isolates the chip at 64.",
        parts.RETIRED_UNCORRECTED,
        parts.RETIRED_CORRECTED,
        none="No chip reports a retired page",
    ),
)

DASHBOARD = Dashboard(
    "ascend-health",
    "Ascend NPUs: health",
    "Which chips are failing, and which are about to.",
    (
        Row("", _HEADLINE),
        Row("What is wrong now", _NOW),
        Row("Trends", _TRENDS),
        Row("Heat", _HEAT, collapsed=True),
        Row("HBM errors (not on 310 and 310P)", _MEMORY, collapsed=True),
    ),
    variables=(MODEL,),
)
