"""Queries that several fields make up, shared by the signals, alerts and dashboards."""

from dashgen import Query, Selectable, Signals, first_of
from dashgen.metrics.dcgm import health, usage, xid
from dashgen.metrics.dcgm.exporter import EXPORTER
from dashgen.units import COUNT, RATIO

GPU = EXPORTER.device_key
PART = (*GPU, *EXPORTER.part_key)
XID_WINDOW = "30m"  # how long an XID counts as new
HARMFUL_CLOCK_EVENTS = "hw_slowdown|sw_thermal|hw_thermal|hw_power_brake"

# A GPU under MIG with no instance has a clock but no memory series; a short counters file may lack the clock.
DEVICES = usage.SM_CLOCK.per(*GPU, merge="group").otherwise(usage.MEMORY_USED.per(*GPU, merge="group"))

_MIG_BUSY = usage.ENGINE_ACTIVE.excluding(GPU_I_ID="")
UTILIZATION = usage.UTILIZATION.per_device().otherwise(_MIG_BUSY.per_device())
MEMORY_SHARE = 1 / (usage.MEMORY_FREE.per_device() / usage.MEMORY_USED.per_device() + 1)

PART_UTILIZATION = usage.UTILIZATION.per_part().otherwise(_MIG_BUSY.per_part())
HOLDER_UTILIZATION = usage.UTILIZATION.per_holder().otherwise(_MIG_BUSY.per_holder())
HOLDERS = usage.MEMORY_USED.per_holder()
# The part of a GPU that a pod holds. MIG instances weigh the same, and so do the pods that share one.
_SHARERS = HOLDERS.count(*PART).ignoring_variables("namespace")
_PARTS = usage.MEMORY_USED.per_part().count(*GPU).ignoring_variables("namespace")
HOLDER_SHARE = ((HOLDERS * 0 + 1).as_unit(COUNT) / _SHARERS / _PARTS).as_unit(RATIO)


def _codes(gauge: Selectable) -> Query:
    """Each GPU's codes as the label `xid`. From 3.3.6 each code is a series of its own; before, only a value."""
    return gauge.nonzero().per_device("err_code").value_as("xid", replacing=("err_code",))


LATEST_XID = _codes(health.XID)


def _new_xids() -> Query:
    """The gauge keeps its code for ever, so a code is new only if it did not stand there a window ago."""
    coded = _codes(health.XID.excluding(err_code="").over_time("max", XID_WINDOW))
    plain = _codes(health.XID.where(err_code="")).over_time("present", XID_WINDOW, step="30s")
    # If the GPU was not scraped then, use its last reading before the gap, or every gap would page again.
    before_gap = _codes(health.XID.over_time("last", "90m").offset(XID_WINDOW))
    scraped_then = usage.SM_CLOCK.offset(XID_WINDOW).per_device()
    standing = _codes(health.XID.offset(XID_WINDOW)).otherwise(before_gap.unless(scraped_then))
    # The exporter's own counts, where they are on, also see a repeat of the standing code.
    counted = health.XIDS_IN_WINDOW.over_time("max", "25m").per_device("xid") > 0
    total = health.XIDS_TOTAL.per_device("xid")
    grown = total.unless(total <= health.XIDS_TOTAL.over_time("last", "2h").offset(XID_WINDOW).per_device("xid"))
    return coded.otherwise(plain).unless(standing).otherwise(counted, grown)


def _returned_xids() -> Query:
    """Codes that stand now but were away for part of the window: a reboot cleared them, and the GPU failed again."""
    coded = health.XID.excluding(err_code="").excluding(err_code="0")
    with_code = coded.over_time("count", XID_WINDOW).per_part("err_code", merge="sum")
    scrapes = usage.SM_CLOCK.over_time("count", XID_WINDOW).per_part(merge="sum")
    away = (with_code - scrapes < -1).max(*GPU, "err_code")  # a starting exporter may miss one sample
    plain = health.XID.where(err_code="")
    away = away.unless(plain.offset(XID_WINDOW).per_device())  # an upgrade gives an old code its first `err_code`
    cleared = plain.over_time("min", XID_WINDOW).per_device("err_code").equals(0)
    standing = health.XID.nonzero().per_device("err_code")
    return standing.only(away.otherwise(cleared)).value_as("xid", replacing=("err_code",))


NEW_XIDS = _new_xids()
RETURNED_XIDS = _returned_xids()
# Costs a third of NEW_XIDS. It can miss a code that a later one hides, and repeat one after a gap in the data.
CHANGED_XIDS = LATEST_XID.unless(_codes(health.XID.offset(XID_WINDOW)))


def _throttled(bitmask: Selectable) -> Query:
    reasons = bitmask.per_device()
    return (reasons % 16 >= 8).otherwise(
        reasons % 256 >= 32,  # any of the bits 32, 64 and 128
        health.CLOCK_EVENTS_IN_WINDOW.matching(clock_event=HARMFUL_CLOCK_EVENTS).per_device() > 0,
        health.CLOCK_EVENTS_TOTAL.matching(clock_event=HARMFUL_CLOCK_EVENTS).increase("5m").per_device() > 0,
    )


THROTTLED = _throttled(health.CLOCK_EVENTS)
# A GPU at its limit slows, cools and speeds up again, and each clear sample would restart an alert's timer.
# The harmless bits that come and go (1 and 4) are below the harmful ones, so the highest mask keeps a harmful bit.
LATELY_THROTTLED = _throttled(health.CLOCK_EVENTS.over_time("max", "4m"))

# Each GPU generation counts link errors in fields of its own. A GPU's value is the highest of them.
_CRC = (health.NVLINK_FLIT_CRC_ERRORS, health.NVLINK_DATA_CRC_ERRORS, health.NVLINK_DL_CRC_ERRORS)
_RETRIES = (
    *(health.NVLINK_REPLAYS, health.NVLINK_RECOVERIES),
    *(health.NVLINK_DL_REPLAYS, health.NVLINK_DL_RECOVERIES, health.NVLINK_RECOVERY_EVENTS),
)


def _highest(queries: list[Query]) -> Query:
    return first_of([query.with_label("field", str(index)) for index, query in enumerate(queries)]).max(*GPU)


NVLINK_CRC_RATE = _highest([metric.device_rate() for metric in _CRC])


def nvlink_retries(window: str) -> Query:
    """Measured from the highest of several samples: up to DCGM 4.4.1 a starting exporter may report a false 0."""
    return _highest([m.per_device() - m.over_time("max", "5m").offset(window).per_device() for m in _RETRIES])


FAULTS = {
    "fatal XID": LATEST_XID.having("xid", xid.any_of(xid.FATAL)).max(*GPU),
    "row remap failed": health.REMAP_FAILED.nonzero().per_device(),
    "uncorrected ECC": health.ECC_UNCORRECTED.nonzero().per_device(),
    "SRAM errors": health.SRAM_THRESHOLD_PASSED.nonzero().per_device(),
}

SIGNALS = Signals(
    devices=DEVICES,
    utilization=UTILIZATION,
    memory_used=usage.MEMORY_USED.per_device(),
    memory_free=usage.MEMORY_FREE.per_device(),
    power=usage.POWER.per_device(),
    temperature=usage.TEMPERATURE.per_device(),
    faulty=first_of(list(FAULTS.values())),
)
