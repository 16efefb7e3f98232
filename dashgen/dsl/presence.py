"""What has stopped reporting, from one marker metric. ExporterHealth and DeviceInventory offer more."""

import hashlib
from functools import cache

from dashgen.dsl.exporter_health import TARGET_KEY, ExporterHealth
from dashgen.dsl.inventory import DeviceInventory
from dashgen.dsl.query import Labels, Query
from dashgen.dsl.series import Metric


def dead_targets(marker: Metric, carry: Labels = (), trust_selector: bool = True) -> Query:
    """Scrape targets that fail and lately served `marker`. See ExporterHealth."""
    return _health(marker, tuple(carry), trust_selector).dead


@cache
def lost_devices(marker: Metric) -> Query:
    """Devices that lately served `marker` and no longer do, while their exporter still answers.

    A replaced device is not lost. Where a node has lost all its devices, each of them is in the result.
    """
    health = _health(marker, ("node",), True)
    devices = marker.per(*marker.exporter.device_key, carry=TARGET_KEY, merge="group")
    inventory = DeviceInventory(_name(marker, "device"), devices, health)
    return inventory.lost.otherwise(inventory.info.only(health.empty, on=("node",)))


@cache
def _health(marker: Metric, carry: Labels, trust_selector: bool) -> ExporterHealth:
    serving = marker.per(*TARGET_KEY, carry=carry, merge="group")
    return ExporterHealth(_name(marker, "exporter", carry, trust_selector), serving, trust_selector)


def _name(marker: Metric, kind: str, *options: object) -> str:
    """The same for the same arguments, and unlike any name that a catalog chooses."""
    digest = hashlib.sha256(repr((marker.name, options)).encode()).hexdigest()[:6]
    return f"{marker.exporter.name}_{kind}_{digest}"
