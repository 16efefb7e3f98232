"""A number that is drawn, declared or printed in a unit other than its own."""

from collections.abc import Iterator

from dashgen.checks.analysis import QueryFacts
from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext
from dashgen.checks.finding import Problem, Where
from dashgen.checks.grafana_units import SCALES, Scale, describe, unit_for
from dashgen.checks.label_uses import templates
from dashgen.checks.panel_unit import drawn_unit
from dashgen.checks.pieces import DocumentQuery
from dashgen.checks.shapes import text
from dashgen.promql.quantities import ONE, Quantities, Quantity, in_bytes, quantity_of, times_apart

GROSS = 10  # lint's errors start at a scale that is wrong by this many times
_FORMATTERS = {"humanizePercentage": SCALES["percentunit"], "humanizeDuration": SCALES["s"]}
# A mean power over an hour is an energy, and a count can stand for anything.
_INTERCHANGEABLE = {"power", "energy"}
_VAGUE = (ONE, "count", "count/time")


def _run(context: CheckContext) -> Iterator[Problem]:
    for query, facts in context.analysed():
        inferred = facts.values.of[facts.tree.root]
        for where, use, scale, quantities in _uses(query, inferred):
            for quantity in quantities:
                if found := _compare(quantity, scale, use):
                    reason, fix, gross = found
                    doubtful = context.linting and (not gross or _has_namesakes(quantity, context))
                    yield Problem(where, reason, fix, query.text, quantity.metric, doubtful)
                    break
        yield from _mixed(query, facts, context)


def _uses(query: DocumentQuery, inferred: Quantities) -> Iterator[tuple[Where, str, Scale, Quantities]]:
    if query.role == "alert":
        for where, name, template in templates(query):
            for function in template.value_formats:
                if function in _FORMATTERS:
                    yield where, f"{function} in {name} takes it", _FORMATTERS[function], inferred
    declared = query.where.document.declared.get(query.where.place)
    claimed = quantity_of(declared.unit, "") if declared and declared.unit and query.role == "panel" else ()
    holder, key = drawn_unit(query) or ({}, "")
    if scale := SCALES.get(text(holder, key)):
        yield query.where, "the panel draws it", scale, (*inferred, *claimed)
    elif claimed and declared and declared.unit:
        unit = declared.unit
        yield query.where, "it is declared", Scale(*in_bytes(unit.dimension, unit.factor), unit.name), inferred


def _compare(quantity: Quantity, scale: Scale, use: str) -> tuple[str, str, bool] | None:
    """The reason, the fix and whether the error is large; None if the two agree."""
    if scale.dimension in (quantity.dimension, quantity.rate_of):
        apart = times_apart(quantity.factor, scale.factor)
        if apart < 1.001:
            return None
        actual = describe(scale.dimension, quantity.factor) + (
            "" if scale.dimension == quantity.dimension else " a second"
        )
        size = f"{apart:,.0f} times" if apart >= 2 else f"{apart - 1:.1%}"
        wrong = f"{size} too {'large' if scale.factor > quantity.factor else 'small'}"
        change = f"multiply the query by {quantity.factor / scale.factor:.10g}"
        unit = unit_for(scale.dimension, quantity.factor) if "panel" in use else None
        fix = f"set the unit to {unit}, or {change}" if unit else change
        return f"the result is in {actual}, but {use} as {scale.name}: {wrong}", fix, apart >= GROSS
    dimensions = {quantity.dimension, scale.dimension}
    if quantity.converted or dimensions == _INTERCHANGEABLE or not dimensions.isdisjoint(_VAGUE):
        return None
    unit = unit_for(quantity.dimension, quantity.factor)
    reason = f"the result is in {describe(quantity.dimension, quantity.factor)}, but {use} as {scale.name}"
    return reason, f"use the unit {unit}" if unit else "use a unit of the same kind", False


def _mixed(query: DocumentQuery, facts: QueryFacts, context: CheckContext) -> Iterator[Problem]:
    for join in facts.joins:
        left, right = facts.values.of[join.left], facts.values.of[join.right]
        if not (join.filters or join.op in ("+", "-")) or not len(left) == len(right) == 1:
            continue
        one, other = left[0], right[0]
        comparable = one.dimension == other.dimension and not one.converted and not other.converted
        if comparable and times_apart(one.factor, other.factor) >= GROSS:
            sides = " with ".join(f"{q.metric} in {describe(q.dimension, q.factor)}" for q in (one, other))
            fix = f"multiply the left side by {one.factor / other.factor:.10g}"
            doubtful = context.linting and (_has_namesakes(one, context) or _has_namesakes(other, context))
            yield Problem(query.where, f"`{join.op}` mixes {sides}", fix, query.text, other.metric, doubtful)


def _has_namesakes(quantity: Quantity, context: CheckContext) -> bool:
    """Another exporter serves the same name, perhaps on another scale."""
    known = context.knowledge.metrics.get(quantity.metric)
    return known is not None and known.exposed.name in known.metric.exporter.lookalikes


CHECK = Check("unit", _run, in_lint="error")
