"""Queries that several metrics make up, shared by the signals, alerts and dashboards."""

from dashgen import Metric, Query, Signals
from dashgen.metrics.amd import health, usage
from dashgen.metrics.amd.devices import PRESENT
from dashgen.metrics.amd.partitions import GPU, SERIAL, later_partitions, on_their_gpu, whole

DEVICES = PRESENT.per(*GPU, merge="group")
UTILIZATION = whole(usage.UTILIZATION).per_device()
MEMORY_USED = whole(usage.MEMORY_USED).per_device()
MEMORY_SHARE = MEMORY_USED / PRESENT.per_device()


def _without_zeros(metric: Metric) -> Query:
    """Up to 1.3.1, a reading that the hardware lacks is 0. Zeros are rare, so it is cheaper to drop them last."""
    return whole(metric).per_device() > 0


POWER = _without_zeros(usage.POWER)
TEMPERATURE = _without_zeros(usage.JUNCTION_TEMPERATURE).otherwise(_without_zeros(usage.EDGE_TEMPERATURE))

UNHEALTHY = (
    whole(health.HEALTHY)
    .per_device(merge="min")
    .equals(0)
    .otherwise(
        on_their_gpu(later_partitions(health.HEALTHY).per("node", SERIAL, carry=("model",), merge="min").equals(0))
    )
)

THERMAL_CAUSES = {
    "die": health.DIE_HOT,
    "memory": health.MEMORY_HOT,
    "regulator": health.REGULATOR_HOT,
    "processor": health.PROCESSOR_HOT,
}


def throttled_share(cause: Metric, window: str) -> Query:
    """The share of time that each throttled GPU was throttled.

    Each new pod or process starts new series. Summing both sides over them keeps the share exact.
    """
    ticks = health.TICKS.rate(window).per_device(merge="sum")
    return cause.rate(window).nonzero().per_device(merge="sum") / ticks


SIGNALS = Signals(
    devices=DEVICES,
    utilization=UTILIZATION,
    memory_used=MEMORY_USED,
    memory_free=whole(usage.MEMORY_FREE).per_device(),
    power=POWER,
    temperature=TEMPERATURE,
    faulty=UNHEALTHY,  # an uncorrected ECC error makes a GPU unhealthy too
)
