"""AMD's device-metrics-exporter."""

from dashgen import Catalog, metrics_in
from dashgen.metrics.amd import derived, devices, health, partitions, scraping, unshown, usage
from dashgen.metrics.amd.exporter import EXPORTER

__all__ = ["CATALOG", "EXPORTER", "derived", "devices", "health", "partitions", "unshown", "usage"]

CATALOG = Catalog(
    EXPORTER,
    metrics_in(usage, health, unshown),
    markers=(usage.MEMORY_TOTAL, usage.UTILIZATION),
    signals=derived.SIGNALS,
    targets=(scraping.TARGET,),
    advice=scraping.ADVICE,
    inventory=devices.INVENTORY,
)
