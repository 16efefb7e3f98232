"""What the fabric's dashboards share."""

from dashgen import Column, LabelColumn, Panel, Query, Stat, State, firing_or_withheld, first_of, units
from dashgen.dashboards import common
from dashgen.metrics.fabric import derived, history, port
from dashgen.metrics.fabric.hosts import PORT

ADAPTER = LabelColumn("device", "Adapter", width=130)
PORT_COLUMNS = (ADAPTER, LabelColumn("port", width=60))
KIND = ("hca_type", "board_id", "firmware_version")
KIND_COLUMNS = tuple(map(LabelColumn, KIND, ("Type", "Board", "Firmware")))
ERRORS = {
    "Link losses": port.LINK_LOSSES,
    "Recoveries": port.RECOVERIES,
    "Symbol errors": port.SYMBOL_ERRORS,
    "Bad packets": port.RECEIVE_ERRORS,
    "Discards": port.DISCARDS,
}

_UNUSED, _NO_FAULT, _UNKNOWN, _ERRORS, _SLOW, _DOWN, _LOST = range(7)  # the worst ranks highest
STATES = {
    _UNUSED: State("unused", "text"),
    _NO_FAULT: State("no fault", "green"),
    _UNKNOWN: State("unknown", "text"),
    _ERRORS: State("errors", "orange"),
    _SLOW: State("slow", "orange"),
    _DOWN: State("down", "red"),
    _LOST: State("lost", "red"),
}
_RATE = history.RATE.max(*PORT)
# The best rate of the present adapter, where the port has had several.
_BEST = history.BEST_RATE.only(history.RATE).max(*PORT).otherwise(history.BEST_RATE.max(*PORT))
_ALERTED = _BEST.only(firing_or_withheld("fabric", also=("port",)), on=PORT)
_TROUBLE = {
    _LOST: history.DOWN.unless(_RATE).only(_RATE, on=("node",)),
    _DOWN: history.DOWN,
    _SLOW: history.SLOW,
    _ERRORS: _ALERTED,
}


def _state(choices: dict[int, Query]) -> Column:
    codes = first_of([ports.as_unit(units.NONE) * 0 + code for code, ports in choices.items()])
    return Column("Verdict", codes, states=STATES, width=90)


# These keep a row for a port whose own series have gone.
VERDICT_IF_FAULTY = _state(_TROUBLE)
VERDICT = _state({**_TROUBLE, _NO_FAULT: _RATE > 0, _UNUSED: _BEST.equals(0), _UNKNOWN: _BEST > 0})
RATE = Column("Rate", _RATE > 0, width=100)
BEST_RATE = Column("Best rate", _BEST > 0, width=100)


def port_counts(active_ports: Query, degraded_ports: Query) -> tuple[Panel, ...]:
    """Both show 0, not no data, where a collector works."""
    active, degraded = (
        ports.count().or_zero(derived.WORKING.count()).ignoring_variables("node")
        for ports in (active_ports, degraded_ports)
    )
    return (
        Stat(
            "Ports active", "Ports in the state Active. Virtual functions count only where there is no other.", active
        ),
        Stat(
            "Ports degraded",
            f"Ports that were active within {derived.DEGRADED_WITHIN} and are now inactive, missing or slower than "
            "their best rate of that time. A node whose exporter or collector fails is in neither count.",
            degraded,
            color="green",
            levels=common.BAD,
        ),
    )
