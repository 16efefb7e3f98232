"""Every port at a glance, and the worst of them."""

from dashgen import Column, Dashboard, Graph, Line, Metric, Query, Row, Table, first_of, units
from dashgen.dashboards import common
from dashgen.dashboards.fabric import parts
from dashgen.metrics.fabric import derived, port
from dashgen.metrics.fabric.hosts import ADAPTERS, on_nodes

_PLACE = ("node", *parts.PORT_COLUMNS)


def _total(readings: Query) -> Query:
    return readings.only(ADAPTERS).sum()


def _worst(title: str, about: str, column: str, readings: Query, none: str, *, bar: bool = False) -> Table:
    """The name is looked up for the chosen ports alone."""
    chosen = on_nodes((readings > 0).only(ADAPTERS).top(10))
    return Table(
        title, about, _PLACE, (Column(column, chosen, bar=bar, decimals=0),), limit=10, no_value=none, height=12
    )


def _risen(title: str, counter: Metric) -> Table:
    about = f"The ten ports with the most in the last hour. {counter.help}"
    return _worst(f"Most {title.lower()}", about, title, counter.growth("1h"), "None in the last hour")


_FAULTY = Table(
    "Ports with a fault",
    "The 50 worst: lost, down, slow, or with an alert on their errors. A port is remembered for a day.",
    _PLACE,
    (parts.VERDICT_IF_FAULTY,),
    limit=50,
    no_value="None",
    width=9,
)

_TRENDS = (
    Graph(
        "Ports active over time",
        "A step down of one is a cable, of a node's worth a reboot, and of many a switch.",
        (Line(derived.IS_ACTIVE.only(ADAPTERS).count(), "active"),),
        decimals=0,
    ),
    Graph(
        "Traffic",
        "Totals over all ports. EFA reports none.",
        (Line(_total(derived.traffic(port.SENT)), "sent"), Line(_total(derived.traffic(port.RECEIVED)), "received")),
    ),
    Graph(
        "Waiting to send",
        "Ticks a second with data but no credit. It follows the load; a rise at equal traffic is congestion.",
        (Line(_total(port.WAITS.rate().per_device()), "all ports"),),
    ),
)

_FULL = first_of(
    [
        (counter.per_device() >= top).with_label("counter", counter.name.removeprefix("node_infiniband_"))
        for counter, top in port.FULL_AT.items()
    ]
)
_ERRORS = (
    *(_risen(title, counter) for title, counter in parts.ERRORS.items()),
    Table(
        "Full counters",
        "An error counter stops at its top, and then hides new errors. Clear it with perfquery -R.",
        (*_PLACE, "counter"),
        (Column("Count", on_nodes(_FULL), hidden=True),),
        limit=50,
        no_value="None",
        height=12,
    ),
)

_LOAD = (
    _worst(
        "Busiest ports",
        "The ten that send the most, as a share of their rate.",
        "Sending",
        (port.SENT.rate().per_device() / derived.ACTIVE_RATE).as_unit(units.RATIO),
        "No traffic, or only EFA",
        bar=True,
    ),
    _worst(
        "Most waiting",
        "The ten that wait the most ticks a second for credit. The congestion is at their switch or beyond it.",
        "Waits",
        port.WAITS.rate().per_device(),
        "None",
    ),
)

_FIRMWARE = Table(
    "Adapters and firmware",
    "A small group is often a node that missed a rollout. EFA reports none of the three.",
    parts.KIND_COLUMNS,
    (
        Column(
            "Adapters",
            port.ADAPTER.per("instance", "device", *parts.KIND).only(ADAPTERS).count(*parts.KIND, across_clusters=True),
        ),
    ),
    limit=50,
    width=24,
)

_HEADLINE = (*parts.port_counts(derived.ACTIVE_PORTS, derived.DEGRADED_PORTS), *common.alert_counts("fabric"))

DASHBOARD = Dashboard(
    "fabric",
    "Network fabric",
    "Which InfiniBand, RoCE and EFA ports are down, slow, faulty or congested.",
    (
        Row("", _HEADLINE),
        Row("What is wrong now", (common.alerts_table("fabric", width=15), _FAULTY)),
        Row("Trends", _TRENDS),
        Row("Ports with the most errors", _ERRORS, collapsed=True),
        Row("Busiest and most congested ports", _LOAD, collapsed=True),
        Row("Firmware", (_FIRMWARE,), collapsed=True),
    ),
)
