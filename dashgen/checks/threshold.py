"""A threshold on the 0 to 1 scale for a number that runs to 100, or the reverse."""

from collections.abc import Iterator

from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext, problem
from dashgen.checks.finding import Problem
from dashgen.checks.shapes import mapping, mappings
from dashgen.expr.tree import COMPARISONS
from dashgen.promql.quantities import Quantity, times_apart

_EPSILON = 0.05  # below this, a threshold in percent is a way to say "not zero"
_FAR_ABOVE_ONE = 2


def _run(context: CheckContext) -> Iterator[Problem]:
    for query, facts in context.analysed():
        for node in facts.binaries:
            if node.op not in COMPARISONS:
                continue
            for side, other, above in ((node.left, node.right, ">"), (node.right, node.left, "<")):
                limit, quantities = facts.values.constants.get(other), facts.values.of[side]
                if limit is None or len(quantities) != 1 or not quantities[0].bounded:
                    continue
                if found := _judge(quantities[0], limit, node.op.startswith(above)):
                    reason, fix, doubtful = found
                    # The DSL converts thresholds itself, so half a percent in the settings is what the site wants.
                    if context.linting or not doubtful:
                        yield problem(query, reason, fix, quantities[0].metric, doubtful)
    if not context.linting:  # Grafana gives every new panel a red step at 80, and few people remove it
        yield from _panel_steps(context)


def _judge(quantity: Quantity, limit: float, above: bool) -> tuple[str, str, bool] | None:
    compared = f"the threshold is {limit:g}, but the scale of"
    value = f"this expression on {quantity.metric}" if quantity.converted else quantity.metric
    if times_apart(quantity.factor, 0.01) == 1 and _EPSILON <= limit < 1:
        # "Under half a percent" can be a test for idleness. "Over 0.8 percent" tests nothing.
        return f"{compared} {value} is 0 to 100", f"write {limit * 100:g}", not (above and limit > 0.5)
    if times_apart(quantity.factor, 1) == 1 and _FAR_ABOVE_ONE <= limit <= 100 and (above or limit < 100):
        return f"{compared} {value} is 0 to 1", f"write {limit / 100:g}", False
    return None


def _panel_steps(context: CheckContext) -> Iterator[Problem]:
    for query, facts in context.analysed("panel"):
        defaults = mapping(query.panel.model if query.panel else {}, "fieldConfig", "defaults")
        thresholds = mapping(defaults, "thresholds")
        summed = any(not quantity.bounded for quantity in facts.values.of[facts.tree.root])
        if defaults.get("unit") != "percentunit" or thresholds.get("mode") == "percentage" or not query.panel:
            continue
        for step in mappings(thresholds, "steps"):
            limit = step.get("value")
            if isinstance(limit, int | float) and (10 if summed else _FAR_ABOVE_ONE) <= limit <= 100:
                reason = f"a threshold step is at {limit:g}, but the panel's scale is 0 to 1"
                yield Problem(query.panel.where, reason, f"write {limit / 100:g}")


CHECK = Check("threshold", _run, in_lint="error")
