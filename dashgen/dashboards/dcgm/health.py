"""Which GPUs are failing, and which are about to."""

from dataclasses import replace

from dashgen import Column, Dashboard, Graph, Level, Line, Row, Stat, Table, units
from dashgen.dashboards import common
from dashgen.dashboards.dcgm import parts
from dashgen.dashboards.dcgm.parts import FLAG, GPU, GPUS, MODEL, xid_states
from dashgen.metrics.dcgm import derived, health, inventory, usage, xid_history
from dashgen.metrics.dcgm.devices import INVENTORY
from dashgen.rules.dcgm import availability, links, memory, thermal

_WORST = 20
_RULES_RUN = GPUS.faulty()  # has a value only where the rules run


def _worst(title: str, about: str, *columns: Column, none: str = "", width: int = 12) -> Table:
    return Table(title, about, ("node", GPU), columns, limit=_WORST, no_value=none, width=width)


_HEADLINE = (
    common.faulty_count(GPUS),
    common.count_stat(
        "Lost", "GPUs that have gone from a node whose other GPUs report.", INVENTORY.lost, _RULES_RUN, "red"
    ),
    common.count_stat(
        "Exporters down",
        "Targets that should serve GPU metrics and do not answer.",
        availability.EXPORTER_DOWN.when,
        _RULES_RUN,
        "red",
    ),
    common.count_stat(
        "New XIDs",
        f"GPUs that reported a new XID of any kind in the last {xid_history.WINDOW}.",
        INVENTORY.info.only(xid_history.NEW),
        _RULES_RUN,
    ),
    Stat(
        "Hottest",
        "Core temperature of the hottest GPU.",
        GPUS.temperature(),
        levels=common.hot_levels(thermal.TEMPERATURE),
        decimals=0,
    ),
    common.count_stat(
        "Throttled",
        "GPUs slowed by heat or the power supply. Reaching the power cap does not count.",
        derived.THROTTLED,
        health.CLOCK_EVENTS.per_device().otherwise(health.CLOCK_EVENTS_IN_WINDOW.per_device()),
        none="Needs DCGM_EXP_CLOCK_EVENTS_COUNT",  # the bitmask's names stop some versions from starting
    ),
)

_NOW = (
    common.alerts_table("dcgm"),
    Table(
        "Faulty and lost GPUs",
        "The alerts above say why. A fatal XID stays, also behind a later code, until the exporter's record clears. "
        "A GPU with no alert has had uncorrected errors since its driver loaded.",
        ("node", GPU, *parts.IDENTITY, parts.FATAL_XID),
        (parts.STATE_IF_FAULTY, parts.HAS_FATAL_XID),
        limit=100,
        no_value="No GPU is faulty",
        width=24,
    ),
    Table(
        "Latest XID",
        "Each GPU's last code, however old. Red is fatal, blue a program's doing, and orange anything else.",
        ("node", GPU),
        (Column("XID", health.XID.per_device() > 0, states=xid_states, color="orange"),),
        limit=100,
        no_value="No XID reported",
        height=6,
    ),
)

_TRENDS = (
    Graph(
        "GPUs reporting",
        "A step down is a lost GPU, a dead exporter or a node that left.",
        (Line(GPUS.devices(), "GPUs"),),
    ),
    Graph(
        "GPUs with an XID",
        "GPUs by their latest code. A step up marks when it happened; many at once point to a shared cause.",
        (Line(derived.LATEST_XID.count("xid", across_clusters=True), "XID {xid}"),),
        stacked=True,
        no_value="No XID reported",
    ),
    Graph(
        "Hottest core and memory",
        "The highest of all GPUs. The dashed line is the alert's threshold for the core.",
        (Line(GPUS.temperature(), "core"), Line(usage.MEMORY_TEMPERATURE.per_device().max(), "memory")),
        levels=common.hot_levels(thermal.TEMPERATURE),
    ),
)

_MEMORY = (
    _worst(
        "Remapped rows",
        "Rows replaced over each GPU's life. A few are no fault; a failed remap is, and a pending one needs a reset.",
        Column(
            "Uncorrected",
            health.ROWS_REMAPPED_UNCORRECTED.per_device(),
            levels=(*common.SUSPECT, Level(memory.REMAPPED_ROWS, "red")),
        ),
        Column("Corrected", health.ROWS_REMAPPED_CORRECTED.per_device()),
        Column("Failed", health.REMAP_FAILED.per_device(), states=FLAG),
        Column("Pending", health.REMAP_PENDING.per_device(), states=FLAG),
    ),
    _worst(
        "ECC errors",
        "Since the driver loaded. Corrected errors are harmless unless they keep growing.",
        Column("Uncorrected", health.ECC_UNCORRECTED.per_device(), levels=common.BAD),
        Column("Corrected", health.ECC_CORRECTED.per_device()),
    ),
    _worst(
        "Retired pages",
        "Over the life of GPUs from before Ampere. The table of retired pages is full at 63.",
        Column("Uncorrected", health.PAGES_RETIRED_UNCORRECTED.per_device(), levels=common.SUSPECT),
        Column("Corrected", health.PAGES_RETIRED_CORRECTED.per_device()),
        Column("Pending", health.RETIREMENT_PENDING.per_device(), states=FLAG),
    ),
    _worst(
        "DCGM's verdict",
        "The worst result among DCGM's own health watches.",
        Column("Health", health.HEALTH.per_device(), color="green", levels=(Level(10, "orange"), Level(20, "red"))),
    ),
    _worst(
        "Recovery requested",
        "GPUs with an error that the driver cannot clear by itself, and what it says will.",
        replace(parts.ADVICE, query=parts.ADVICE.query > 0),
        none=f"No request, or {health.RECOVERY_ACTION.name} is not collected",
    ),
)

_LINKS = (
    _worst(
        "PCIe replays",
        "Retransmissions a minute. Fewer lanes than the slot has also point to a bad contact.",
        Column(
            "Replays",
            health.PCIE_REPLAYS.device_rate().in_unit(units.PER_MINUTE),
            levels=(Level(links.PCIE_REPLAYS, "orange"),),
            decimals=1,
        ),
        Column("Lanes", inventory.PCIE_WIDTH.per_device()),
    ),
    _worst("NVLink CRC errors", "Damaged packets a second. Any steady rate is a marginal link.", parts.CRC_ERRORS),
    _worst(
        "Failed NVLink recoveries",
        "Times that an NVLink 5 link went down and did not come back, since the driver loaded.",
        parts.FAILED_RECOVERIES,
    ),
    _worst(
        "Fabric Manager not ready",
        "CUDA cannot start on these GPUs. It is normal for a few minutes after a boot.",
        replace(parts.FABRIC_MANAGER, query=derived.manager_not_ready(parts.FABRIC_MANAGER.query)),
        none=f"None, or {health.FABRIC_MANAGER.name} is not collected",
    ),
    _worst(
        "Fabric unhealthy",
        "GPUs whose NVLink fabric is unhealthy or has lost capacity. Many nodes of a rack point to a switch tray.",
        replace(parts.FABRIC_HEALTH, query=derived.fabric_unhealthy(parts.FABRIC_HEALTH.query)),
        none=f"None, or {health.FABRIC_HEALTH.name} is not collected",
    ),
)

_HEAT = (
    _worst(
        "Hottest GPUs",
        "One hot GPU among cool neighbours has a bad heat sink; a whole hot node has bad airflow.",
        Column("Core", usage.TEMPERATURE.per_device(), levels=common.hot_levels(thermal.TEMPERATURE)),
        Column("Memory", usage.MEMORY_TEMPERATURE.per_device(), levels=common.hot_levels(thermal.MEMORY_TEMPERATURE)),
        Column("SM clock", usage.SM_CLOCK.per_device()),
    ),
    _worst(
        "Time throttled",
        "The share of time that each GPU is slowed. By power is normal under full load; by heat is not.",
        Column("By heat", health.THERMAL_THROTTLED.rate().per_device(), levels=(Level(0.01, "orange"),), decimals=0),
        Column("By power", health.POWER_THROTTLED.rate().per_device(), decimals=0),
    ),
)

DASHBOARD = Dashboard(
    "dcgm-health",
    "NVIDIA GPUs: health",
    "Which GPUs are failing, and which are about to.",
    (
        Row("", _HEADLINE),
        Row("What is wrong now", _NOW),
        Row("Trends", _TRENDS),
        Row("Heat and throttling", _HEAT, collapsed=True),
        Row("Memory and recovery", _MEMORY, collapsed=True),
        Row("Links and fabric", _LINKS, collapsed=True),
    ),
    variables=(MODEL,),
)
