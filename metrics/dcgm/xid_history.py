"""What each GPU's XID gauge has shown. It holds only the latest code, and keeps that for ever."""

from dashgen import RULER_OUTAGE, HelperSeries, Query, Selectable, Site, current_time, newer_than, recorded, remembered
from dashgen.metrics.dcgm import health, xid
from dashgen.metrics.dcgm.devices import GPU, INVENTORY
from dashgen.units import NONE

WINDOW = "30m"  # how long an XID counts as new
_FIRST_SIGHT_SECONDS = 120  # a code that shows this soon after its GPU is first seen is an old one


def codes(gauge: Selectable) -> Query:
    """Each GPU's codes as the label `xid`. From 3.3.6 each code is a series of its own; before, only a value."""
    return gauge.nonzero().per_device("err_code").value_as("xid", replacing=("err_code",))


def classed(codes: HelperSeries, *classes: str, negate: bool = False) -> Query:
    """The series whose code is, or is not, of one of these classes at the site."""

    def at(site: Site) -> Query:
        chosen = tuple(code for name in classes for code in xid.of_class(name, site))
        return codes.having("xid", xid.any_of(chosen), negate)

    return codes.depending(lambda context: at(context.site))


_COUNTED = health.XIDS_IN_WINDOW.over_time("max", "5m").nonzero().per_device("xid")
_TOTAL = health.XIDS_TOTAL.over_time("last", "5m").per_device("xid")

# Small steps, since the next scrape may already show another code.
_SHOWN = codes(health.XID).over_time("present", "6m", step="15s").otherwise(_COUNTED, _TOTAL)
_LATELY = recorded("dcgm_xid:shown", _SHOWN.as_unit(NONE), "The XID codes of the last 6 minutes.", carry=())

# A starting exporter may report a false 0, so only one that has run for a while can clear a code.
_STEADY = INVENTORY.seen.only(INVENTORY.seen.past("last", "3m", offset="3m"))


def _since(own: HelperSeries) -> Query:
    past = own.past("last", RULER_OUTAGE) > 0
    cleared = past.unless(_LATELY).only(_STEADY) * 0
    return cleared.named("0 marks the end.").otherwise(past.only(INVENTORY.info), current_time(_LATELY))


_SINCE = remembered("dcgm_xid:since", _LATELY, _since, "Since when each code has been shown.")


def _fatal(own: HelperSeries) -> Query:
    past = own.past("last", RULER_OUTAGE) > 0
    standing = past.only(_SINCE.past("last", RULER_OUTAGE) > 0, on=GPU).unless(INVENTORY.replaced)
    first = classed(_LATELY, "fatal").top(1, *GPU).unless(standing, on=GPU)
    ended = (past * 0).named("0 marks the end.")
    return standing.otherwise(first.named("One code a GPU: those that follow are the same incident."), ended)


FATAL = remembered("dcgm_xid:fatal", _LATELY, _fatal, "Fatal codes, until the GPU shows no code at all.") > 0

_CAME_WITH_ITS_GPU = _SINCE <= INVENTORY.arrived.max(*GPU) + _FIRST_SIGHT_SECONDS
_APPEARED = (newer_than(_SINCE, WINDOW) > INVENTORY.watched_since + _FIRST_SIGHT_SECONDS).unless(_CAME_WITH_ITS_GPU)
_REPEATED = health.XIDS_IN_WINDOW.over_time("max", "25m").nonzero().per_device("xid").as_unit(NONE)
_GROWN = health.XIDS_TOTAL.latest().per_device("xid") > health.XIDS_TOTAL.latest().offset(WINDOW).per_device("xid")
NEW = recorded(
    "dcgm_xid:new",
    _APPEARED.otherwise(_REPEATED.otherwise(_GROWN).named("The exporter's own counts also see a repeat.")),
    "Codes that have appeared lately, on a GPU that was watched before.",
    carry=(),
)
