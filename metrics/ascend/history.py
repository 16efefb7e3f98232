"""What the alerts remember of a chip: its codes, its memory errors, and what its port and counters used to read."""

from dashgen import (
    RULER_OUTAGE,
    HelperSeries,
    Metric,
    Query,
    by_name,
    held,
    last_seen,
    recorded,
    remembered,
    value_as_hex,
)
from dashgen.metrics.ascend import chip, memory, port
from dashgen.metrics.ascend.codes import FaultCode
from dashgen.metrics.ascend.devices import ANSWERING, INVENTORY, KEY, SERIAL, lasting
from dashgen.metrics.ascend.exporter import PORT_LABELS

WINDOW = "10m"


def risen(counter: Metric) -> Query:
    """Each chip's growth over WINDOW. Unlike increase(), it reads two samples and survives a change of pod."""
    return counter.per_device(SERIAL) - counter.offset(WINDOW).per_device(SERIAL)


def each_risen(*counters: Metric) -> Query:
    """As `risen`, with each name in the label `kind`. A failed read, which is -1, is left out."""
    now, before = (by_name("kind", *counters, more=(SERIAL,), offset=offset) >= 0 for offset in ("", WINDOW))
    return now - before


def stays_off(state: Metric, *more: str) -> Query:
    """0 throughout 5 minutes, so that the last samples of a node that shuts down raise nothing."""
    return state.over_time("max", "5m").per_device(SERIAL, *more).equals(0)


def _was_on(name: str, state: Metric, about: str, *more: str) -> Query:
    """Only what has stopped reading 1 is remembered, so a healthy chip adds no series."""
    now, before = (each.per_device(SERIAL, *more).equals(1) for each in (state, state.offset("5m")))
    ended = before.unless(now)
    return last_seen(f"ascend_chip:{name}", ended.max(*ended.key), about)


_SLOTS = by_name("slot", chip.FIRST_CODE, chip.FURTHER_CODES, more=(SERIAL,)) > 0
_HELD_SLOTS = held(
    "ascend_chip:code_slots", _SLOTS, chip.HEALTH.per("node").only(ANSWERING), "The driver's fault codes.", carry=()
)
CODES = recorded(
    "ascend_chip:codes",
    value_as_hex(
        _HELD_SLOTS,
        "code",
        replacing=("slot",),
        between=lambda digits: recorded("ascend_chip:code_digits", digits, "Two decimal digits for each hex digit."),
    ),
    "A series for each fault code.",
)


def codes_among(*chosen: FaultCode, negate: bool = False) -> Query:
    return CODES.having("code", "|".join(code.hex for code in chosen), negate=negate)


_UNCORRECTED = memory.UNCORRECTED.nonzero().per_device(SERIAL)


def _until_cleared(own: HelperSeries) -> Query:
    return _UNCORRECTED.only((risen(memory.UNCORRECTED) > 0).otherwise(own.past("last", RULER_OUTAGE)))


_UNREPAIRED = remembered(
    "ascend_chip:ecc_unrepaired", _UNCORRECTED, _until_cleared, "Uncorrected errors that were seen to happen.", carry=()
)
UNCORRECTED = INVENTORY.described(_UNREPAIRED.latest())

# A port that was never up is not cabled. The link-up counter covers this boot, and the helper series a reboot.
_WAS_UP = _was_on("last_up", port.LINK, "When ports that stopped being up last were.", *PORT_LABELS)
_DOWN = stays_off(port.LINK, *PORT_LABELS)
LINKS_DOWN = lasting(
    "link_down",
    _DOWN.only(port.LINK_UPS.nonzero().per_device(SERIAL)).otherwise(_DOWN.only(_WAS_UP)),
    port.LINK.per_device(SERIAL),
    "Ports that are down and were up before.",
)
MODULES_GONE = lasting(
    "module_gone",
    port.MODULE.per_device(SERIAL)
    .equals(0)
    .only(_was_on("last_fitted", port.MODULE, "When optical modules that went were last there.")),
    port.MODULE.per_device(SERIAL),
    "Ports that had an optical module and have none.",
)

# Only ports that flap have this series, so that a day of it is cheap. A port's first link-up is no flap.
_UPS = port.LINK_UPS.per_device(SERIAL)
_BEFORE_FLAP = recorded(
    "ascend_chip:link_ups_before",
    port.LINK_UPS.offset(WINDOW).nonzero().per_device(SERIAL) < _UPS,
    "The earlier count of ports that have just come up again.",
    carry=(),
)
FLAPS = recorded(
    "ascend_chip:flaps",
    (_UPS - _BEFORE_FLAP.past("min", "24h")).only(_BEFORE_FLAP, on=KEY),
    "How often those ports have come up within a day.",
)
