"""Recording rules: each signal by device, then by node, then by cluster."""

from dataclasses import replace

from dashgen.dsl import signals
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.document import Declared, Json, Place, RuleDocument
from dashgen.dsl.fleet import LEVEL_LABELS, Fleet
from dashgen.dsl.lowered import Context
from dashgen.dsl.query import Query
from dashgen.dsl.signals import Signal


def render_recording(fleet: Fleet, context: Context) -> RuleDocument:
    """One group a signal: its rules run in order, so every level shows the same moment."""
    site, context = context.site, replace(context, in_rule=True)
    groups: list[Json] = []
    declared: dict[Place, Declared] = {}
    for signal in signals.ALL_SIGNALS:
        group = site.uid(f"recording-{signal.field.replace('_', '-')}")
        rules: list[Json] = []
        for name, query, labels in _levels(fleet, signal):
            lowered = query.render(context)
            declared["rule", group, len(rules)] = Declared(query.origin, query.unit, query.metrics, expr=lowered.expr)
            rules.append({"record": name, "expr": lowered.text, **({"labels": labels} if labels else {})})
        if rules:
            groups.append({"name": group, "rules": rules})
    return RuleDocument("recording", groups, declared)


def _levels(fleet: Fleet, signal: Signal) -> list[tuple[str, Query, dict[str, str]]]:
    levels = [
        (signal.recorded("device"), _per_device(catalog, signal), {"catalog": catalog.name, "vendor": catalog.vendor})
        for catalog in fleet.having(signal)
    ]
    if not levels:
        return []
    for operation in signal.rollups:
        by_node = fleet.recorded(signal, "device", "max", LEVEL_LABELS["node"], operation)
        levels.append((signal.recorded("node", operation), by_node, {}))
    for operation in signal.rollups:
        by = LEVEL_LABELS["cluster"]
        if operation == "avg":  # a mean of the nodes' means would weigh small nodes too much
            by_cluster = fleet.recorded(signal, "device", "max", by, "avg")
        else:
            by_cluster = fleet.recorded(signal, "node", operation, by, "max" if operation == "max" else "sum")
        levels.append((signal.recorded("cluster", operation), by_cluster, {}))
    return levels


def _per_device(catalog: Catalog, signal: Signal) -> Query:
    assert catalog.signals is not None
    query = catalog.signals.get(signal)
    assert query is not None
    by = tuple(label for label in ("node", "device", "model") if label in query.labels)
    if signal is signals.DEVICES:
        return query.aggregate("group", by)
    if signal is signals.FAULTY:
        return query.aggregate("group", by).or_zero(_per_device(catalog, signals.DEVICES))
    return query.max(*by)
