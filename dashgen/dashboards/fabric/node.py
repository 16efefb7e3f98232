"""One node, port by port."""

from dashgen import Column, Dashboard, Graph, Level, Line, Metric, Query, Row, State, Table, Timeline, Variable, units
from dashgen.dashboards import common
from dashgen.dashboards.fabric import parts
from dashgen.metrics.fabric import derived, history, port
from dashgen.metrics.fabric.hosts import ADAPTERS, NAMES, on_nodes

_LEGEND = "{device}/{port}"
_COLORS = {1: "text", 2: "orange", 3: "orange", port.ACTIVE: "blue", 5: "orange"}

# The node's name may be in no stored label, so the picker cannot filter selectors. A hidden one for its address does.
_NODES = NAMES.only(port.STATE.per("instance")).max("node").otherwise(history.BEST_RATE.max("node"))  # dead ones too


def _of_the_node(named: Query) -> Query:
    """Another cluster may have a node at the same address."""
    return named.having("node", "$node").ignoring_variables("node")


def _here(readings: Query) -> Query:
    return _of_the_node(on_nodes(readings))


def _graph(title: str, about: str, readings: Query) -> Graph:
    return Graph(title, about, (Line(_here(readings.only(ADAPTERS)), _LEGEND),))


def _count(title: str, counter: Metric) -> Column:
    full = Level(port.FULL_AT[counter], "red")
    return Column(title, _here(counter.per_device().only(ADAPTERS)), unit=units.NONE, levels=(full,))


_PORTS = Table(
    "Ports",
    "Unused ports are normal. Init with the link up waits for a subnet manager. Virtual functions get no verdict where "
    "the host has physical ones.",
    parts.PORT_COLUMNS,
    (
        parts.VERDICT,
        Column("State", _here(port.STATE.per_device()), states=port.STATE.states),
        Column("Link", _here(port.PHYSICAL_STATE.per_device()), states=port.PHYSICAL_STATE.states),
        Column("Rate", _here(derived.in_bits(derived.ACTIVE_RATE))),
        parts.BEST_RATE,
        Column("Sending", _here(derived.traffic(port.SENT))),
        Column("Receiving", _here(derived.traffic(port.RECEIVED))),
    ),
    width=24,
    height=11,
)

_TRENDS = (
    _graph("Sent", "The ports of a node that runs one job should look alike.", derived.traffic(port.SENT)),
    _graph("Received", "EFA reports no traffic.", derived.traffic(port.RECEIVED)),
    _graph(
        "Link rate",
        "A step down is a link that retrained. A gap is one that is not active.",
        derived.in_bits(derived.ACTIVE_RATE),
    ),
    Timeline(
        "State over time",
        "A short loss falls between scrapes, and shows only under Link losses.",
        (Line(_here(port.STATE.per_device().only(ADAPTERS)), _LEGEND),),
        states={code: State(text, _COLORS[code]) for code, text in port.STATE.states.items()},
        width=24,
    ),
)

_ERRORS = (
    Table(
        "Error counters",
        "Counts since boot or the last reset; old errors are no fault. A red counter is full, and hides new errors.",
        parts.PORT_COLUMNS,
        (
            *(_count(title, counter) for title, counter in parts.ERRORS.items()),
            _count("Integrity errors", port.INTEGRITY_ERRORS),
            _count("Overruns", port.OVERRUNS),
        ),
        no_value="No counters, as on EFA",
        width=24,
        height=11,
    ),
    *(
        _graph(title, f"A minute. {counter.help}", counter.rate().per_device().in_unit(units.PER_MINUTE))
        for title, counter in parts.ERRORS.items()
    ),
    _graph("Timeouts", "Acknowledgements a second that did not come in time.", port.ACK_TIMEOUTS.rate().per_device()),
)

_CONGESTION = (
    _graph(
        "Waiting to send", "Ticks a second with data but no credit. Compare the ports.", port.WAITS.rate().per_device()
    ),
    _graph(
        "Congestion notices",
        "Notices a second that made a RoCE port slow down. They follow the load.",
        port.SLOWED_BY_CONGESTION.rate().per_device(),
    ),
)

_ADAPTERS = Table(
    "Adapters",
    "What a support ticket asks for. EFA reports none of it.",
    (parts.ADAPTER, *parts.KIND_COLUMNS),
    (Column("Listed", _here(port.ADAPTER.per("instance", "device", *parts.KIND)), hidden=True),),
    width=24,
    height=11,
)

_COUNTS = parts.port_counts(
    _of_the_node(derived.ACTIVE_PORTS), _of_the_node(derived.BELOW_BEST).only(derived.WORKING, on=())
)

DASHBOARD = Dashboard(
    "fabric-node",
    "Network fabric: node",
    "One node, port by port.",
    (
        Row("", (*_COUNTS, *common.alert_counts("fabric"))),
        Row("Now", (common.alerts_table("fabric", height=6), _PORTS)),
        Row("Trends", _TRENDS),
        Row("Errors", _ERRORS, collapsed=True),
        Row("Congestion", _CONGESTION, collapsed=True),
        Row("Firmware", (_ADAPTERS,), collapsed=True),
    ),
    variables=(
        Variable("node", _NODES, include_all=False),
        Variable("instance", _of_the_node(NAMES).otherwise(history.HOSTS), hidden=True),
    ),
    annotations=common.alert_marks("fabric"),
    points=300,
)
