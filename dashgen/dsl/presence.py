"""Conditions about what has stopped reporting: exporters and devices."""

from dashgen.dsl.lowered import Context
from dashgen.dsl.query import Labels, Query
from dashgen.dsl.series import Metric
from dashgen.dsl.stored import stored_series, up
from dashgen.dsl.units import NONE

LOOKBACK = "7h"  # how long something that has gone is still missed
TARGET_KEY = ("job", "instance")

_NAMES_TARGETS = ("job", "service", "container", "app", "app_kubernetes_io_name")


def dead_targets(marker: Metric, carry: Labels = (), trust_selector: bool = True) -> Query:
    """Scrape targets that fail and lately served `marker`.

    A selector that names the exporter's targets also finds one that never answered. Where it covers targets of
    several kinds, pass `trust_selector=False` for all but one kind, so that a dead target is still one alert.
    """
    name = marker.exporter.name
    seen = marker.over_time("present", LOOKBACK).per(*TARGET_KEY, carry=carry).only(up().equals(0)).as_unit(NONE)
    selected = stored_series("up", TARGET_KEY, matchers=lambda context: context.site.catalog(name).selector)
    either_way = seen.otherwise(selected.equals(0))

    def choose(context: Context) -> Query:
        selector = context.site.catalog(name).selector
        names_targets = any(m.label in _NAMES_TARGETS and "!" not in m.op for m in selector)
        return either_way if trust_selector and names_targets else seen

    return seen.depending(choose).top(1, "instance")  # once, even if two jobs scrape it


def lost_devices(marker: Metric) -> Query:
    """Devices that lately served `marker` and no longer do, while their exporter still answers.

    A replaced device is not lost: its slot on the node has to be empty too.
    """
    key = marker.exporter.device_key
    past = marker.over_time("present", LOOKBACK)
    now = marker.per(*key, carry=TARGET_KEY)
    gone = past.per(*key, carry=TARGET_KEY).unless(now)
    if set(key) != {"node", "device"}:
        gone = gone.only(past.per(*key).unless(now, on=("node", "device")), on=("node",))
    # A restarted exporter has a new address, so the node's other devices vouch for it. With none left, `up` does.
    silent_nodes = past.per(*TARGET_KEY, "node").only(up().equals(1).unless(marker.per(*TARGET_KEY)))
    return gone.only(marker.per("node").otherwise(silent_nodes.max("node")), on=("node",)).as_unit(NONE)
