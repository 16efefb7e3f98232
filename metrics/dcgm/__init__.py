"""NVIDIA dcgm-exporter."""

from dashgen import Catalog, metrics_in
from dashgen.metrics.dcgm import derived, devices, health, inventory, scraping, usage, xid
from dashgen.metrics.dcgm.exporter import EXPORTER

__all__ = ["CATALOG", "EXPORTER", "derived", "devices", "health", "inventory", "usage", "xid"]

CATALOG = Catalog(
    EXPORTER,
    metrics_in(usage, health, inventory),
    markers=(usage.SM_CLOCK, usage.MEMORY_USED, usage.UTILIZATION, usage.TEMPERATURE),
    signals=derived.SIGNALS,
    targets=(scraping.TARGET,),
    advice=scraping.ADVICE,
    inventory=devices.INVENTORY,
)
