"""What each port has done before. Nothing says which ports are cabled, or how fast they should be, but their past."""

from dashgen import (
    HOLD,
    RULER_OUTAGE,
    TARGET_KEY,
    ExporterHealth,
    HelperSeries,
    Query,
    held,
    last_seen,
    newer_than,
    recorded,
    remembered,
    up,
)
from dashgen.metrics.fabric import port
from dashgen.metrics.fabric.derived import in_bits
from dashgen.metrics.fabric.hosts import ADAPTERS, BOARD, NAMES, PORT, on_nodes
from dashgen.units import COUNT

ERROR_WINDOW = "1h"

HOSTS = last_seen("fabric_host:last_seen", NAMES, "When each node_exporter last answered, and its node's name.")
_NAMES = (HOSTS * 0 + 1).top(1, "instance")
_SCRAPED = up("instance").over_time("last", HOLD, "5m")  # through a gap in the data
# Not a node whose address has passed to another, nor one that has left the fleet.
_NODES = newer_than(HOSTS, RULER_OUTAGE).otherwise(HOSTS.only(_SCRAPED)).max("node")


def _by_port(name: str, readings: Query, about: str) -> HelperSeries:
    """With the board too, so that another kind of adapter under the same name inherits nothing."""
    counted = (readings * ADAPTERS.top(1, "instance", "device")).max(*readings.key, BOARD).as_unit(readings.unit)
    return recorded(name, on_nodes(counted, _NAMES), about)


_STATE = port.STATE.per_device()
RATE = _by_port(
    "fabric_port:rate",
    in_bits(port.RATE.per_device().only(_STATE >= port.ACTIVE).or_zero(_STATE)),
    "Each port's rate in bits a second, or 0 if it is not active.",
)


def _best_rate(own: HelperSeries) -> Query:
    at_best = last_seen("fabric_port:last_at_best", RATE >= own, "When each port last had its best rate.")
    # Forgetting needs a fresh sample of the series itself, so a pause of the rules forgets nothing.
    known = own >= 0
    other_machine = RATE.max("node").unless(own.only(RATE), on=("node",))
    forgotten = known.unless(_NODES.unless(other_machine)) * 0 - 1
    past = (own.past("last", RULER_OUTAGE) >= 0).only(at_best.past("last", RULER_OUTAGE))
    about = "-1 forgets a node that has left the fleet, or has none of the adapters that it had."
    return forgotten.named(about).otherwise(RATE > own, past, RATE)


BEST_RATE = remembered("fabric_port:best_rate", RATE, _best_rate, "Each port's best rate of the last day.")

_LISTING = RATE.max("node")
_IN_USE = (BEST_RATE > 0).max(*PORT)
DOWN = held(
    "fabric_port:down",
    _IN_USE.only(_LISTING).unless(RATE > 0, on=PORT),
    _LISTING,
    "Ports that were active and now are not, or have gone, on a node that lists others.",
)
SLOW = held("fabric_port:slow", ((RATE > 0) < BEST_RATE).max(*PORT), _LISTING, "Ports below their best rate.")


COUNTS = {
    "link losses": _by_port("fabric_port:link_losses", port.LINK_LOSSES.per_device(), "Link losses so far."),
    "symbol errors": _by_port("fabric_port:symbol_errors", port.SYMBOL_ERRORS.per_device(), "Symbol errors so far."),
    "integrity errors": _by_port(
        "fabric_port:integrity_errors",
        port.INTEGRITY_ERRORS.per_device() + port.OVERRUNS.per_device(),
        "Link integrity errors and buffer overruns so far.",
    ),
}


def _risen_lately(count: HelperSeries) -> Query:
    """How far a counter has risen. increase() would count what a reboot leaves in it, and lose a restart's share."""
    return (count.latest() - count.over_time("min", ERROR_WINDOW, "5m")).max(*PORT).as_unit(COUNT)


def risen(count: HelperSeries, window: str) -> Query:
    """The same over a short window, for a graph."""
    return (count.past("last", window) - count.past("min", window)).max(*PORT).as_unit(COUNT)


LINK_LOSSES, SYMBOL_ERRORS, INTEGRITY_ERRORS = map(_risen_lately, COUNTS.values())

LISTED = port.STATE.per(*TARGET_KEY, merge="group")
# node_exporter also runs on hosts without ports, so a selector cannot say which targets are ours.
HEALTH = ExporterHealth("fabric_exporter", LISTED * _NAMES, trust_selector=False)
TARGETS_IN_USE = held(
    "fabric_host:in_use", _NAMES.only(_IN_USE, on=("node",)), HOSTS, "Targets whose node has used a port.", carry=()
)
