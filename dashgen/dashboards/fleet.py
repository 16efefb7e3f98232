"""The whole fleet, and a plain node page for a catalog that brings none. Both are derived from signals alone."""

from dashgen import (
    Catalog,
    Column,
    Dashboard,
    Fleet,
    Graph,
    HelperSeries,
    Line,
    Note,
    Panel,
    Row,
    Table,
    Variable,
    accumulated,
    recorded_by_node,
    signals,
    units,
    with_gaps_bridged,
)
from dashgen.dashboards import common

_NAMES = {
    signals.UTILIZATION: "utilization",
    signals.MEMORY_USED: "memory use",
    signals.POWER: "power",
    signals.TEMPERATURE: "temperature",
}


def fleet_dashboard(fleet: Fleet, vendors_chosen: bool = False) -> Dashboard:
    """Unless the site has chosen its catalogs, most of these vendors are absent, and the page says nothing of them."""
    worst: list[Panel] = []
    if fleet.having(signals.TEMPERATURE):
        worst.append(common.hottest_nodes(fleet, width=12))
    if fleet.having(signals.UTILIZATION):
        worst.append(common.least_busy_nodes(fleet, width=12))
    return Dashboard(
        "fleet",
        "Accelerator fleet",
        "Every vendor's accelerators together: how busy they are, and what is wrong.",
        (
            Row("", (*common.overview_headline(fleet), *(_gaps(fleet) if vendors_chosen else ()))),
            Row("What is wrong now", (common.alerts_table(width=17), common.faulty_nodes(fleet, width=7))),
            Row("Trends by vendor", common.trends(fleet, by_vendor=True)),
            Row("Hottest and least busy nodes", tuple(worst), collapsed=True),
            Row(
                "By vendor, model and cluster",
                (
                    common.breakdown("By vendor", fleet, "vendor", height=6),
                    common.breakdown("By model", fleet, "vendor", "model", height=10),
                    common.breakdown("By cluster", fleet, "cluster", "vendor"),
                ),
                collapsed=True,
            ),
            Row("Energy", _energy(fleet), collapsed=True),
        ),
    )


def _gaps(fleet: Fleet) -> tuple[Panel, ...]:
    gaps = []
    for catalog in fleet.catalogs:
        if missing := [name for signal, name in _NAMES.items() if catalog not in fleet.having(signal)]:
            gaps.append(f"{catalog.exporter.title} report no {' or '.join(missing)}, so those figures leave them out.")
    return (Note("", " ".join(gaps), height=2),) if gaps else ()


def _energy(fleet: Fleet) -> tuple[Panel, ...]:
    if not fleet.having(signals.POWER):
        return ()
    power = with_gaps_bridged([_node_power(catalog) for catalog in fleet.having(signals.POWER)]).sum("catalog", "model")
    joules = accumulated("fleet:energy_joules", power, "What the boards drew since the last evaluation.").total()
    vendors = {catalog.name: catalog.vendor.replace("$", "$$") for catalog in fleet.having(signals.POWER)}
    energy = joules.label_from("vendor", "catalog", vendors).in_unit(units.WATT_HOURS)
    about = "Board power over the part of the time range in which the rules ran. Hosts and cooling are not included."
    return tuple(
        Table(title, about, by, (Column("Energy", energy.sum(*by, across_clusters=True)),), width=4 + 3 * len(by))
        for title, by in (
            ("Energy by vendor", ("vendor",)),
            ("Energy by model", ("vendor", "model")),
            ("Energy by cluster", ("cluster", "vendor")),
        )
    )


def _node_power(catalog: Catalog) -> HelperSeries:
    power = Fleet((catalog,)).power("node", "model")
    name = f"{catalog.name}_node:board_watts"
    return recorded_by_node(catalog.name, name, power.sum("node", "model"), "What each node's boards draw.")


def signal_node_page(catalog: Catalog) -> Dashboard:
    assert catalog.signals is not None
    graphs = tuple(
        Graph(
            f"{name.capitalize()} by device", "One line a device.", (Line(query, "{node} device {device}"),), width=12
        )
        for signal, name in _NAMES.items()
        if (query := catalog.signals.get(signal)) is not None
    )
    return Dashboard(
        f"{catalog.name}-node",
        f"{catalog.exporter.title}: node",
        "One node's devices.",
        (Row("", (*common.headline(Fleet((catalog,))), common.alerts_table(catalog.name))), Row("Devices", graphs)),
        variables=(Variable("node", catalog.signals.devices, include_all=False),),
        annotations=common.alert_marks(catalog.name),
        points=300,
    )
