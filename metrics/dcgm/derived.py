"""Queries that several fields make up, shared by the signals, alerts and dashboards."""

from collections.abc import Iterable

from dashgen import HOLD, Query, Selectable, Signals, first_of, held_rate, new_events, recorded
from dashgen.metrics.dcgm import devices, health, usage, xid_history
from dashgen.metrics.dcgm.devices import BUSY, INVENTORY, WHOLE_BUSY
from dashgen.metrics.dcgm.exporter import EXPORTER
from dashgen.units import COUNT, RATIO

GPU = devices.GPU
PART = (*GPU, *EXPORTER.part_key)
HARMFUL_CLOCK_EVENTS = "hw_slowdown|sw_thermal|hw_thermal|hw_power_brake"

DEVICES = devices.PRESENT.per(*GPU, merge="group")

UTILIZATION = WHOLE_BUSY.per_device().otherwise(
    usage.ENGINE_ACTIVE.excluding(GPU_I_ID="").per_device(),
    usage.ENGINE_ACTIVE.where(GPU_I_ID="").where_missing(usage.UTILIZATION).per(*GPU),
)
MEMORY_SHARE = 1 / (usage.MEMORY_FREE.per_device() / usage.MEMORY_USED.per_device() + 1)

PART_UTILIZATION = BUSY.per_part()
HOLDER_UTILIZATION = BUSY.per_holder()
HOLDERS = usage.MEMORY_USED.per_holder()
# The part of a GPU that a pod holds. MIG instances weigh the same, and so do the pods that share one.
_SHARERS = HOLDERS.count(*PART).ignoring_variables("namespace")
_PARTS = usage.MEMORY_USED.per_part().count(*GPU).ignoring_variables("namespace")
HOLDER_SHARE = ((HOLDERS * 0 + 1).as_unit(COUNT) / _SHARERS / _PARTS).as_unit(RATIO)
# The same from helper series, for panels that open with their page. Most pods hold whole GPUs, which need no series.
assert INVENTORY.holders is not None and INVENTORY.utilization is not None
RECORDED_HOLDERS, RECORDED_UTILIZATION = INVENTORY.holders, INVENTORY.utilization
_ON_INSTANCES = RECORDED_HOLDERS.having("GPU_I_ID", "", negate=True).as_unit(COUNT)
_INSTANCES = usage.MEMORY_USED.excluding(GPU_I_ID="").per_part().count(*GPU)
_OF_INSTANCES = _ON_INSTANCES / _ON_INSTANCES.count(*PART) / _INSTANCES
_FRACTIONS = recorded(
    "dcgm_gpu:holder_fraction",
    _OF_INSTANCES.otherwise(RECORDED_HOLDERS.as_unit(COUNT) / (RECORDED_HOLDERS.count(*PART) > 1)),
    "The part of a divided or shared GPU that each pod holds.",
    carry=("model", "node"),
).recorded_after(RECORDED_HOLDERS)
RECORDED_SHARE = _FRACTIONS.otherwise(RECORDED_HOLDERS).as_unit(RATIO)

LATEST_XID = xid_history.codes(health.XID)
NEW_XIDS = INVENTORY.described(xid_history.NEW * 0 + 1).as_unit(COUNT)
# Only extensions read these.
XID_WINDOW = xid_history.WINDOW
CHANGED_XIDS = RETURNED_XIDS = NEW_XIDS.only(LATEST_XID)  # the new codes that no later one has replaced


def _throttled(bitmask: Selectable, in_window: Selectable) -> Query:
    reasons = bitmask.per_device()
    return (
        (reasons % 16 >= 8)
        .named("Bit 8 is set: a hardware slowdown.")
        .otherwise(
            (reasons % 256 >= 32).named("Bit 32, 64 or 128 is set: a thermal slowdown or the power brake."),
            in_window.matching(clock_event=HARMFUL_CLOCK_EVENTS).per_device() > 0,
            health.CLOCK_EVENTS_TOTAL.matching(clock_event=HARMFUL_CLOCK_EVENTS).increase("5m").per_device() > 0,
        )
    )


THROTTLED = _throttled(health.CLOCK_EVENTS, health.CLOCK_EVENTS_IN_WINDOW)
# A GPU at its limit slows, cools and speeds up again, and each clear sample would restart an alert's timer.
# The harmless bits that come and go (1 and 4) are below the harmful ones, so the highest mask keeps a harmful bit.
LATELY_THROTTLED = _throttled(
    health.CLOCK_EVENTS.over_time("max", "4m"), health.CLOCK_EVENTS_IN_WINDOW.over_time("last", "3m")
)

# Each GPU generation counts link errors in fields of its own. A GPU's value is the highest of them.
_CRC = (health.NVLINK_FLIT_CRC_ERRORS, health.NVLINK_DATA_CRC_ERRORS, health.NVLINK_DL_CRC_ERRORS)
_RETRIES = (
    *(health.NVLINK_REPLAYS, health.NVLINK_RECOVERIES),
    *(health.NVLINK_DL_REPLAYS, health.NVLINK_DL_RECOVERIES, health.NVLINK_RECOVERY_EVENTS),
)


def _by_field(queries: Iterable[Query]) -> Query:
    return first_of([query.with_label("field", str(index)) for index, query in enumerate(queries)])


NVLINK_CRC_RATE = _by_field(metric.device_rate() for metric in _CRC).max(*GPU)
_HELD_CRC_RATES = (
    held_rate(f"dcgm_gpu:nvlink_{kind}_crc_rate", metric, f"{metric.help.rstrip('.')}, a second.")
    for kind, metric in zip(("flit", "data", "link"), _CRC, strict=True)
)
HELD_NVLINK_CRC_RATE = recorded(
    "dcgm_gpu:nvlink_crc_rate", _by_field(_HELD_CRC_RATES).max(*GPU), "The highest of those rates.", carry=()
)
_ALL_RETRIES = _by_field(metric.per_device() for metric in _RETRIES).sum(*GPU)
_NVLINK_RETRIES = recorded("dcgm_gpu:nvlink_retries", _ALL_RETRIES, "NVLink replays and recoveries so far.", carry=())


def nvlink_retries_by_uuid(window: str) -> Query:
    """Measured between the highest of several samples: up to DCGM 4.4.1 a starting exporter may report a false 0."""
    return _NVLINK_RETRIES.past("max", HOLD) - _NVLINK_RETRIES.past("max", HOLD, offset=window)


def nvlink_retries(window: str) -> Query:
    """The same with each GPU's node, index and model, for extensions."""
    return INVENTORY.described(nvlink_retries_by_uuid(window))


def latest_nonzero(name: str, field: Selectable, about: str) -> Query:
    """A helper series for the few GPUs whose last reading is above 0."""
    return recorded(f"dcgm_gpu:{name}", field.latest().nonzero().per_device(), about, carry=())


def manager_not_ready(state: Query) -> Query:
    """Fabric Manager's other states are ready, or say that it cannot tell."""
    return ((state > 0).differs_from(3) < 5).named("The states 1 (not started), 2 (starting) and 4 (failed).")


def fabric_unhealthy(state: Query) -> Query:
    """2 unhealthy, and 3 reduced capacity."""
    return state >= 2


ECC_WINDOW = "25m"
NEW_ECC_ERRORS = recorded(
    "dcgm_gpu:new_ecc_errors",
    new_events("dcgm_gpu:ecc_errors", health.ECC_UNCORRECTED, ECC_WINDOW, "Uncorrected ECC errors."),
    "New uncorrected ECC errors, for GPUs that have had one lately.",
    carry=(),
)
REMAP_FAILED = latest_nonzero("row_remap_failed", health.REMAP_FAILED, "GPUs whose row remap has failed.")
SRAM_ERRORS = latest_nonzero("sram_errors", health.SRAM_THRESHOLD_PASSED, "GPUs that have too many SRAM errors.")
LASTING_FAULTS = first_of([xid_history.FATAL.max(*GPU), REMAP_FAILED, SRAM_ERRORS])

FAULTS = {
    "fatal XID": INVENTORY.described(xid_history.FATAL.max(*GPU)),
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
    faulty=INVENTORY.described(LASTING_FAULTS).otherwise(FAULTS["uncorrected ECC"]),
)
