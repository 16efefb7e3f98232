"""What the HAMi dashboards share."""

from dashgen import Graph, Level, Line, Query, Stat, units
from dashgen.dashboards import common
from dashgen.metrics.hami import derived, devices
from dashgen.rules.hami import capacity

NO_PODS = "The scheduler reports no pod on a device"
NO_USAGE = "No container has started CUDA, or the monitor is not scraped"
NO_MONITOR = "Needs the vGPU monitor"
NEAR_CAP = (Level(capacity.NEAR_MEMORY_CAP, "orange"),)
LONG_IDLE = (Level(capacity.HELD_BUT_IDLE, "orange"),)
MEMORY_FULL = (Level(capacity.MEMORY_FULL, "orange"),)
CORES_FULL = (Level(capacity.CORES_FULL, "orange"),)


def memory_allocated(*by: str) -> Query:
    return derived.share(derived.MEMORY_PROMISED, derived.MEMORY_LIMIT, *by)


def cores_allocated(*by: str) -> Query:
    return derived.share(derived.CORES_PROMISED, derived.CORE_LIMIT, *by)


def devices_where(condition: Query) -> Query:
    return condition.count().or_zero(derived.SHARERS.count())


_KNOWN = devices.INVENTORY.info

HEADLINE = (
    Stat("Devices", "Physical devices of all vendors that the scheduler can give out.", derived.MEMORY_LIMIT.count()),
    Stat(
        "Memory allocated",
        "Memory promised to pods, as a share of the schedulable limit. Memory scaling is part of that limit.",
        memory_allocated(),
        levels=MEMORY_FULL,
        decimals=1,
    ),
    Stat(
        "Cores allocated",
        "Compute promised to pods, as a share of the schedulable limit. A pod that names no cores counts as 0.",
        cores_allocated(),
        levels=CORES_FULL,
        decimals=1,
    ),
    Stat(
        "Memory in use",
        "Memory really in use on the monitored GPUs, as a share of their schedulable limit. Under memory scaling "
        "the GPUs are fuller than this.",
        derived.share(derived.MEMORY_USED, derived.MEMORY_LIMIT.only(derived.MEMORY_USED)),
        decimals=1,
        no_value=NO_MONITOR,
    ),
    Stat(
        "GPU utilization",
        "Mean over the monitored GPUs, idle ones included. This is real work, not a promise.",
        derived.UTILIZATION.avg(),
        decimals=1,
        no_value=NO_MONITOR,
    ),
    Stat(
        "Lost devices",
        "Devices that the scheduler has dropped from a node that it still lists.",
        _KNOWN.only(devices.INVENTORY.lost).count().or_zero(_KNOWN.count()).ignoring_variables("device_uuid"),
        levels=common.BAD,
    ),
    Stat("Shared devices", "Devices with two or more containers.", devices_where(derived.SHARERS > 1)),
    Stat("Free devices", "Devices with no container: room for a whole-card pod.", devices_where(derived.SHARERS < 1)),
)

MEMORY_TREND = Graph(
    "Memory promised and used",
    "The gap between promised and used could go to other pods. Only NVIDIA GPUs report use, so with other vendors "
    "the gap looks wider than it is.",
    (
        Line(derived.MEMORY_LIMIT.sum(), "schedulable", "text", dashed=True),
        Line(derived.MEMORY_PROMISED.sum(), "promised", "blue"),
        Line(derived.MEMORY_USED.sum(), "used", "green"),
    ),
)

COMPUTE_TREND = Graph(
    "Compute promised and used",
    "Means over the monitored GPUs, where 100% is one whole GPU. Use above the promise comes from pods that name "
    "no cores and so have no cap.",
    (
        Line(derived.measured(derived.CORES_PROMISED).avg(), "promised", "blue"),
        Line(derived.UTILIZATION.avg(), "used", "green"),
    ),
    unit=units.RATIO,
    no_value=NO_MONITOR,
)
