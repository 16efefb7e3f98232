"""Panels that every catalog's dashboards share."""

from collections.abc import Callable
from dataclasses import replace
from itertools import cycle

from dashgen import (
    Alert,
    Annotation,
    Catalog,
    Column,
    Fleet,
    Graph,
    LabelColumn,
    Level,
    Line,
    Panel,
    Query,
    Signal,
    Stat,
    State,
    Table,
    firing_alerts,
    firing_or_withheld,
    signals,
)

BAD = (Level(1, "red"),)  # for counts that should be 0
SUSPECT = (Level(1, "orange"),)  # for counts that are worth a look above 0
DEVICE_STATES = {0: State("no fault", "green"), 1: State("unknown"), 2: State("faulty", "red"), 3: State("lost", "red")}
_VENDOR_COLORS = ("blue", "yellow", "purple", "super-light-blue", "dark-orange", "super-light-purple")
_FAULTY = (
    "Devices that are lost, have a warning or critical alert, or show a fault in their own metrics. "
    "An alert on a node's hardware counts for all its devices."
)
_SEVERITIES = {
    "critical": State("critical", "red"),
    "warning": State("warning", "orange"),
    "info": State("info", "blue"),
}


def headline(fleet: Fleet, too_hot: Alert | None = None) -> tuple[Panel, ...]:
    """For a node page: a stat for each signal that the devices have."""
    panels = list(_totals(fleet))
    if fleet.having(signals.TEMPERATURE):
        about = "Core temperature of the hottest device."
        panels.append(Stat("Hottest", about, fleet.temperature(), levels=hot_levels(too_hot), decimals=0))
    return (*panels, faulty_count(fleet))


def faulty_count(fleet: Fleet) -> Stat:
    """One count for each vendor, so that one vendor's 0 does not stand for another whose rules are not loaded."""
    query, legend = (fleet.faulty("vendor"), "{vendor}") if len(fleet.catalogs) > 1 else (fleet.faulty(), "")
    return Stat("Faulty", _FAULTY, query, legend, color="green", levels=BAD, width=4 if legend else None)


def count_stat(title: str, about: str, found: Query, among: Query, color: str = "orange", none: str = "") -> Stat:
    """Counts `found`. It shows 0 only if `among` has data, so that missing data never looks healthy."""
    count = found.count().or_zero(among.count())
    return Stat(title, about, count, color="green", levels=(Level(1, color),), no_value=none)


def device_states(catalog: Catalog, only_trouble: bool = False) -> list[Query]:
    """Codes of DEVICE_STATES, of which the first that a device has applies. A lost device has one too.

    The state is unknown while the device's exporter is silent, or its node has an alert that names no device.
    """
    inventory = catalog.inventory
    assert inventory is not None
    faulty = inventory.info.only(Fleet((catalog,)).faulty("node", "device", zeros=False), on=("node", "device"))
    watched = inventory.seen.unless(firing_or_withheld(catalog.name).having("device", "").max("node"))
    trouble = [inventory.lost * 0 + 3, faulty * 2]
    return trouble if only_trouble else [*trouble, watched * 0, inventory.info]


def overview_headline(fleet: Fleet, *catalogs: str) -> tuple[Panel, ...]:
    """The totals, the faulty devices and the alerts. Heat has a panel below, and would cost a second query here."""
    return (*_totals(fleet), faulty_count(fleet), *alert_counts(*catalogs))


def alert_counts(*catalogs: str) -> tuple[Panel, ...]:
    return tuple(
        Stat(
            title,
            f"{severity.capitalize()} alerts that fire now.",
            firing_alerts(*catalogs, severity=severity).count(),
            color=_SEVERITIES[severity].color,
            no_value="None",
        )
        for title, severity in (("Critical alerts", "critical"), ("Warnings", "warning"))
    )


def _totals(fleet: Fleet) -> tuple[Panel, ...]:
    panels: list[Panel] = [
        Stat("Devices", "Physical devices that report now. One that is divided or shared counts once.", fleet.devices())
    ]
    if fleet.having(signals.UTILIZATION):
        about = "Mean over devices, idle ones included. A device that reports in parts counts as the mean of its parts."
        panels.append(Stat("Utilization", about, fleet.utilization(), decimals=1))
    if fleet.having(signals.MEMORY_USED):
        about = "Device memory in use, as a share of all of it. Frameworks often claim more than they need."
        if len(fleet.having(signals.MEMORY_USED)) == 1:
            panels.append(Stat("Memory used", about, fleet.memory_share(), decimals=1))
        else:
            first, *more = _memory_shares(fleet, "vendor")
            panels.append(Stat("Memory used", about, first, "{vendor}", more=tuple(more), decimals=0, width=6))
            panels[0] = replace(panels[0], width=2)  # so that the line of stats still fits
    if fleet.having(signals.POWER):
        about = "Draw of the boards, each counted once. Hosts, and devices that report no power, are not included."
        panels.append(Stat("Power", about, fleet.power()))
    return tuple(panels)


def _memory_shares(fleet: Fleet, *by: str) -> list[Query]:
    """A query for each vendor. One for all of them would not fit in a URL."""
    catalogs = fleet.having(signals.MEMORY_USED)
    vendors = dict.fromkeys(catalog.vendor for catalog in catalogs)
    return [Fleet(tuple(c for c in catalogs if c.vendor == vendor)).memory_share(*by) for vendor in vendors]


def trends(fleet: Fleet, too_hot: Alert | None = None, by_vendor: bool = False) -> tuple[Panel, ...]:
    """A graph for each signal that the fleet has: one line, or one for each vendor, in the same colour throughout."""

    def graph(title: str, about: str, signal: Signal, total: Callable[[Fleet], Query], alone: str) -> list[Graph]:
        if not fleet.having(signal):
            return []
        colors = dict(zip(fleet.catalogs, cycle(_VENDOR_COLORS)))
        apart = tuple(Line(total(Fleet((c,))), c.vendor, colors[c]) for c in fleet.having(signal))
        levels = hot_levels(too_hot) if signal is signals.TEMPERATURE else ()
        return [Graph(title, about, apart if by_vendor else (Line(total(fleet), alone),), levels=levels, width=6)]

    busy = "Mean over devices. A sudden drop is a large job that ended, crashed or stalled."
    full = "Device memory in use. If it stays up while utilization falls, jobs are hung or waiting."
    draw = "Draw of all boards. It follows real work more closely than utilization does."
    heat = "The hottest device at each moment." + (" The dashed line is the alert's threshold." if too_hot else "")
    return (
        *graph("Utilization over time", busy, signals.UTILIZATION, Fleet.utilization, "mean"),
        *graph("Memory used over time", full, signals.MEMORY_USED, Fleet.memory_used, "used"),
        *graph("Power over time", draw, signals.POWER, Fleet.power, "total"),
        *graph("Temperature over time", heat, signals.TEMPERATURE, Fleet.temperature, "hottest"),
    )


def hot_levels(too_hot: Alert | None) -> tuple[Level, ...]:
    return (Level(too_hot, "orange"),) if too_hot else ()


def alerts_table(*catalogs: str, width: int = 24, height: int = 8) -> Table:
    """What is wrong now, worst first: critical and warning alerts, and then info, up to 50."""
    critical, warning, info = (firing_alerts(*catalogs, severity=severity) for severity in _SEVERITIES)
    return Table(
        "Alerts firing",
        "The 50 worst alerts that fire now. Each has a runbook of its name.",
        (
            LabelColumn("severity", states=_SEVERITIES, width=90),
            LabelColumn("alertname", "Alert", width=310),
            "node",
            "device",
            "namespace",
            "pod",
            LabelColumn("instance", "Target"),
        ),
        (Column("Rank", (critical + 2).otherwise(warning + 1, info), hidden=True),),
        limit=50,
        no_value="No alert fires",
        width=width,
        height=height,
    )


def alert_marks(catalog: str) -> tuple[Annotation, ...]:
    """For node pages: shades the graphs while a warning or critical alert fires."""
    return (Annotation("Alerts", firing_alerts(catalog, severity="critical|warning"), "{alertname} {node} {device}"),)


def _nodes(fleet: Fleet) -> tuple[str, ...]:
    """The catalog says which vendor's node page a row links to."""
    return ("catalog", "node") if len(fleet.catalogs) > 1 else ("node",)


def faulty_nodes(fleet: Fleet, width: int = 8, height: int = 8) -> Table:
    return Table(
        "Nodes with faulty devices",
        f"{_FAULTY} Open a node to see the fault.",
        ("node",),
        (Column("Faulty", fleet.faulty(*_nodes(fleet), zeros=False), levels=BAD, width=80),),
        limit=50,
        no_value="None",
        width=width,
        height=height,
    )


def hottest_nodes(fleet: Fleet, too_hot: Alert | None = None, width: int = 8) -> Table:
    return Table(
        "Hottest nodes",
        "The ten nodes with the hottest device now.",
        ("node",),
        (Column("Hottest", fleet.temperature(*_nodes(fleet)), levels=hot_levels(too_hot), decimals=0, width=90),),
        limit=10,
        width=width,
        height=12,
    )


def least_busy_nodes(fleet: Fleet, width: int = 8) -> Table:
    return Table(
        "Least busy nodes",
        "The ten nodes with the lowest mean utilization now: free, drained or stalled.",
        ("node",),
        (Column("Utilization", fleet.utilization(*_nodes(fleet)), bar=True, decimals=0),),
        limit=10,
        lowest=True,
        width=width,
        height=12,
    )


def breakdown(title: str, fleet: Fleet, *by: str, height: int = 8) -> Table:
    """The signals by vendor, model or cluster."""
    columns = [Column("Devices", fleet.devices(*by), width=110)]
    if fleet.having(signals.UTILIZATION):
        columns.append(Column("Utilization", fleet.utilization(*by), bar=True, decimals=0))
    if fleet.having(signals.MEMORY_USED):
        first, *more = _memory_shares(fleet, *by) if "vendor" in by else [fleet.memory_share(*by)]
        columns.append(Column("Memory used", first, more=tuple(more), bar=True, decimals=0))
    if fleet.having(signals.POWER):
        columns.append(Column("Power", fleet.power(*by), width=110))
    if fleet.having(signals.TEMPERATURE):
        columns.append(Column("Hottest", fleet.temperature(*by), decimals=0, width=110))
    columns.append(Column("Faulty", fleet.faulty(*by), color="green", levels=BAD, width=110))
    about = "The headline numbers, split up. A dash means that these devices report no such signal."
    return Table(title, about, by, tuple(columns), width=24, height=height)
