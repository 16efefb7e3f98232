"""Alerts on InfiniBand, RoCE and EFA ports."""

from dashgen.rules.fabric import availability, links

ALERTS = (
    *(links.DOWN, links.SLOW, links.FLAPPING, links.SYMBOL_ERRORS, links.INTEGRITY_ERRORS),
    *(availability.ALL_PORTS_LOST, availability.EXPORTER_DOWN, availability.HELPERS_MISSING),
)
