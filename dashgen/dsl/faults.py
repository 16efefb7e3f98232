"""Which of a catalog's devices are faulty, by everything that can page: their metrics, their loss and their alerts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from dashgen.dsl.catalog import Catalog
from dashgen.dsl.helper_series import HelperSeries, recorded
from dashgen.dsl.lowered import Context
from dashgen.dsl.query import Labels, Query, first_of
from dashgen.dsl.stored import stored_series
from dashgen.dsl.units import COUNT
from dashgen.dsl.withheld import with_withheld, withheld
from dashgen.expr.text import simplest_matcher
from dashgen.expr.tree import Matcher

_PLACE = ("node", "device")


@cache  # a helper series is declared once
def flagged_devices(catalog: Catalog) -> HelperSeries | None:
    """1 for each node and device whose own metrics show a fault. None if the catalog has no such signal."""
    if catalog.signals is None or catalog.signals.faulty is None:
        return None
    own = catalog.signals.faulty.aggregate("group", _PLACE)
    return recorded(f"{catalog.name}:flagged", own, "Devices whose own metrics show a fault.", carry=()).in_fleet_file()


@cache
def faulty_devices(catalog: Catalog) -> HelperSeries:
    """1 for each faulty device, and 0 without a `device` for each node that reports and has no alert.

    So its sum is 0 only where the rules run and have something to judge by.
    """
    assert catalog.signals is not None
    inventory = catalog.inventory
    reporting = inventory.seen if inventory else catalog.signals.devices
    known = inventory.info if inventory else reporting
    model = tuple(label for label in known.labels if label == "model")

    signs = [_alerts(catalog, _PLACE, Matcher("device", "!=", ""))]
    if inventory:
        signs.append(inventory.lost.max(*_PLACE))
    if (flagged := flagged_devices(catalog)) is not None:
        signs.append(flagged)
    whole_nodes = _alerts(catalog, ("node",), Matcher("device", "=", ""), hardware_only=True)
    faulty = first_of(
        [
            known.only(first_of(signs), on=_PLACE),
            known.only(whole_nodes, on=("node",)).named("An alert on a node's hardware counts for all its devices."),
        ]
    ).aggregate("group", (*_PLACE, *model))
    if not inventory:  # a device that has gone is then known only by its alert
        faulty = faulty.otherwise(signs[0].unless(known, on=_PLACE))
    calm = reporting.aggregate("group", ("node", *model)).unless(_alerts(catalog, ("node",))) * 0
    about = "1 for each device that has a fault, is lost or has an alert, and 0 for each node without alerts."
    return recorded(f"{catalog.name}:faulty", faulty.otherwise(calm).as_unit(COUNT), about, carry=()).in_fleet_file()


def hardware_alerts(catalogs: Sequence[Catalog], also: Labels = ()) -> Query:
    """The warnings (1) and critical alerts (2) that make a device faulty, or without a `device` a whole node.

    Those that the settings hold back count as warnings. `also` names further labels to keep.
    """
    names = [catalog.name for catalog in catalogs]
    key = ("catalog", *_PLACE, "alertname", *also)

    def on_hardware(context: Context) -> list[Matcher]:
        others = [name for catalog in names for name in context.not_hardware.get(catalog, ())]
        return [Matcher("node", "!=", ""), *[simplest_matcher("alertname", "!~", "|".join(others))] * bool(others)]

    def raised(severity: str) -> Query:
        ours = (Matcher("alertstate", "=", "firing"), simplest_matcher("catalog", "=~", "|".join(names)))
        graded = Matcher("severity", "=", severity)
        return stored_series("ALERTS", key, matchers=lambda context: [*ours, graded, *on_hardware(context)])

    firing = (raised("critical") + 1).otherwise(raised("warning"))

    def choose(context: Context) -> Query:
        held = [
            withheld(context, name, key, on_hardware).with_label("catalog", name)
            for name in names
            if name in context.due_times
        ]
        return first_of([firing, *held])

    return replace(firing.depending(choose), exporters=tuple(catalog.exporter for catalog in catalogs))


def _alerts(catalog: Catalog, key: tuple[str, ...], *more: Matcher, hardware_only: bool = False) -> Query:
    def chosen(context: Context) -> list[Matcher]:
        others = context.not_hardware.get(catalog.name, ()) if hardware_only else ()
        return [*more, *([simplest_matcher("alertname", "!~", "|".join(others))] if others else [])]

    def matchers(context: Context) -> list[Matcher]:
        return [
            Matcher("alertstate", "=", "firing"),
            Matcher("catalog", "=", catalog.name),
            Matcher("severity", "!=", "info"),
            *chosen(context),
        ]

    return with_withheld(stored_series("ALERTS", key, unit=COUNT, matchers=matchers), catalog.name, chosen)
