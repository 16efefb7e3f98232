"""Alerts on what Kubernetes offers and hands out."""

from dashgen.rules.kubernetes import capacity, offers

ALERTS = (
    *(offers.UNHEALTHY, offers.NONE_OFFERED, offers.EXPORTER_DOWN, offers.HELPERS_MISSING),
    *(capacity.PODS_WAITING, capacity.FRAGMENTED, capacity.STRANDED),
)
