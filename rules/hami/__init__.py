"""Alerts on HAMi's scheduler, its monitors and what they share out."""

from dashgen.rules.hami import availability, capacity

ALERTS = (
    *(availability.SCHEDULER_DOWN, availability.EXPORTER_DOWN, availability.MONITOR_EMPTY),
    *(availability.NODE_UNREGISTERED, availability.DEVICE_LOST, availability.USAGE_MISSING),
    availability.HELPERS_MISSING,
    *(capacity.MEMORY_FULL, capacity.CORES_FULL, capacity.QUOTA_NEARLY_FULL, capacity.QUOTA_EXCEEDED),
    *(capacity.NEAR_MEMORY_CAP, capacity.HELD_BUT_IDLE),
)
