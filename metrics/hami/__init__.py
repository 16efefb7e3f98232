"""HAMi's scheduler and vGPU monitor. It has no signals: the devices that it shares out are other exporters'."""

from dashgen import Catalog, metrics_in
from dashgen.metrics.hami import derived, devices, monitor, scheduler, scraping, unreleased
from dashgen.metrics.hami.exporter import EXPORTER

__all__ = ["CATALOG", "EXPORTER", "derived", "devices", "monitor", "scheduler", "unreleased"]

CATALOG = Catalog(
    EXPORTER,
    metrics_in(scheduler, monitor, unreleased),
    markers=(scheduler.MEMORY_LIMIT, scheduler.MEMORY_ALLOCATED, monitor.UTILIZATION, scheduler.BUILD),
    targets=(scraping.SCHEDULER, scraping.MONITOR),
    advice=scraping.ADVICE,
    inventory=devices.INVENTORY,
)
