"""Queries on the ports that need no rules."""

from dashgen import Query, Selectable
from dashgen.metrics.fabric import port
from dashgen.metrics.fabric.hosts import ADAPTERS, COLLECTOR, NAMES, PORT, on_nodes
from dashgen.units import BITS_PER_SECOND

DEGRADED_WITHIN = "6h"

IS_ACTIVE = port.STATE.per_device().equals(port.ACTIVE)


def in_bits(bytes_per_second: Query) -> Query:
    """Links are sold, and spoken of, in bits."""
    return (bytes_per_second * 8).as_unit(BITS_PER_SECOND)


ACTIVE_RATE = port.RATE.per_device().only(IS_ACTIVE)  # the placeholder of a down port may be above its real rate


def traffic(counter: Selectable) -> Query:
    return in_bits(counter.rate().per_device())


ACTIVE_PORTS = on_nodes(IS_ACTIVE.only(ADAPTERS))
WORKING = COLLECTOR.nonzero().per("instance")

_BEST = on_nodes(ACTIVE_RATE.only(ADAPTERS)).over_time("max", DEGRADED_WITHIN, "5m")
_MINUS_NOW = 0 - on_nodes(ACTIVE_RATE)
# A sum, unlike a difference, keeps the ports that have no rate now, and reads the past just once.
_SHORTFALL = _BEST.otherwise(_MINUS_NOW.with_label("term", "now")).sum(*PORT)
BELOW_BEST = _SHORTFALL > 0  # lately active, and now inactive, missing or slower
DEGRADED_PORTS = BELOW_BEST.only(NAMES.only(WORKING), on=("node",))
