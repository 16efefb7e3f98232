"""Which devices, schedulers and monitors there are, and where the two endpoints disagree."""

from dataclasses import replace

from dashgen import (
    LOOKBACK,
    RULER_OUTAGE,
    TARGET_KEY,
    DeviceInventory,
    ExporterHealth,
    HelperSeries,
    Query,
    current_time,
    held,
    last_seen,
    newer_than,
    recorded,
    remembered,
    up,
)
from dashgen.metrics.hami import monitor, scheduler, unreleased
from dashgen.metrics.hami.derived import DEVICE, MONITORED, SLICE, labelled
from dashgen.units import NONE

# Longer than a gap in the data with failed scrapes around it, and shorter than the 15 minutes that the alerts wait.
LATELY = "12m"
_LAG_SECONDS = 180  # more than the two endpoints' scrapes can be apart

SCHEDULERS = ExporterHealth(
    "hami_scheduler", scheduler.MEMORY_LIMIT.per(*TARGET_KEY, merge="group"), trust_selector=False
)
MONITORS = ExporterHealth("hami_monitor", monitor.UTILIZATION.per(*TARGET_KEY, carry=("node",), merge="group"))

INVENTORY = DeviceInventory(
    "hami_device",
    scheduler.OVERVIEW.per_device().otherwise(scheduler.MEMORY_LIMIT.per_device()),  # up to 2.8 the limit has no model
    holders=replace(scheduler.POD_MEMORY.per(*SLICE, "container_index"), carry=()),  # the bytes promised
)
assert INVENTORY.holders is not None
MEMORY_PROMISED = recorded(
    "hami_device:memory_promised", scheduler.MEMORY_ALLOCATED.per_device(), "Bytes promised to pods.", carry=()
).recorded_after(INVENTORY.holders)
LAST_MEASURED = last_seen(
    "hami_device:last_measured",
    replace(monitor.UTILIZATION.per(*DEVICE, carry=("instance",), merge="group"), carry=("instance", "node", "device")),
    "When a monitor last reported each GPU.",
)
_MEASURED = newer_than(LAST_MEASURED, LATELY)
_LISTED = (newer_than(INVENTORY.last_seen, LATELY) >= INVENTORY.last_seen.max()).named("In the scheduler's last list.")


def containers_where(name: str, condition: Query, about: str) -> Query:
    """The containers that meet the condition, with their node and device, also while either endpoint is silent.

    Only they get a helper series. A ruler may see that one late, so it counts for two more minutes, and a monitor
    that comes back is believed only after as long.
    """
    now = recorded(f"hami_container:{name}_now", condition, about, carry=()).past("last", "2m")
    reporting = MONITORED.only(monitor.UTILIZATION.offset("2m").per(*DEVICE))
    lasting = held(f"hami_container:{name}", now, reporting, f"{about} They stay while their monitor is silent.")
    return labelled(lasting, INVENTORY.info.otherwise(LAST_MEASURED), "node", "device")


_FOLLOWERS = unreleased.LEADER.per(*TARGET_KEY).equals(0).as_unit(NONE)
_LISTING = SCHEDULERS.serving.unless(_FOLLOWERS).as_unit(NONE)
# Where the GPU nodes are scaled to zero, a scheduler serves nothing but its version, as a monitor without NVML does.
_ANSWERING = SCHEDULERS.targets.only(up().equals(1)).max(*TARGET_KEY)
_ONLY_VERSION = (
    scheduler.BUILD.or_else(unreleased.LEADER)
    .per(*TARGET_KEY, merge="group")
    .as_unit(NONE)
    .unless(MONITORS.targets, on=TARGET_KEY)
)
SCHEDULER_WORKING = recorded(
    "hami_scheduler:working",
    _LISTING.otherwise(_ANSWERING.otherwise(_ONLY_VERSION).unless(_FOLLOWERS).unless(_MEASURED, on=())).count(),
    "Schedulers that list devices, or that answer while there is no GPU to list.",
)


def _last_leader(own: HelperSeries) -> Query:
    """One series a cluster, so that an outage is one alert whatever becomes of the pods and their targets."""
    past = own.past("last", RULER_OUTAGE)
    now, never_led = (current_time(each).top(1).max(carry=("instance",)) for each in (_LISTING, _FOLLOWERS))
    return now.otherwise(newer_than(past, LOOKBACK), past.only(SCHEDULERS.dead, on=()), never_led).top(1)


LAST_SCHEDULER = remembered(
    "hami_scheduler:last_listed",
    _LISTING.max(carry=("instance",)),
    _last_leader,
    "The scheduler that last listed devices, and when.",
)

DEAD_TARGETS = MONITORS.dead.unless(SCHEDULERS.targets.latest(), on=("instance",)).otherwise(
    SCHEDULERS.dead.only(SCHEDULER_WORKING.past("last", LATELY), on=())
)


def _unregistered() -> Query:
    unlisted = _MEASURED.unless(LAST_MEASURED.only(_LISTED), on=("instance",)).only(
        newer_than(INVENTORY.last_seen.max(), LATELY), on=()
    )
    # Before 2.10 a monitor does not know its node. The scheduler may have known it, or else the address must do.
    named = labelled(unlisted, INVENTORY.last_seen.otherwise(LAST_MEASURED), "node")
    return named.label_from("node", ("node", "instance"), {":(.+)": "$1"}).count("node")


UNREGISTERED = recorded("hami_node:unregistered", _unregistered(), "GPUs of nodes that the scheduler does not list.")


def _unmeasured() -> Query:
    behind = LAST_MEASURED < _LISTED - _LAG_SECONDS
    working = LAST_MEASURED.max("instance") - _LAG_SECONDS
    # A monitor that has never served cannot be traced to its node, so it may be any silent node's.
    stuck = MONITORS.targets.equals(0).only(MONITORS.targets.past("last", "15m", offset="7m"))
    silent = behind.unless(MONITORS.dead.otherwise(MONITORS.empty), on=("instance",)).unless(stuck, on=())
    missing = (LAST_MEASURED < working).otherwise(silent.named("The whole node, unless its monitor has an alert."))
    return _LISTED.only(missing).count("node")


UNMEASURED = recorded("hami_node:unmeasured", _unmeasured(), "Listed GPUs that a monitor has stopped reporting.")
