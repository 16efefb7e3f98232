"""A sum or mean of codes. Codes 31 and 48 add up to 79, which is another fault."""

from collections.abc import Iterator

from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext, problem
from dashgen.checks.finding import Problem
from dashgen.checks.totals import totals
from dashgen.dsl.metric import Kind, MetricFacts
from dashgen.expr.tree import Binary
from dashgen.promql.flow import readings


def _run(context: CheckContext) -> Iterator[Problem]:
    for query, facts in context.analysed("panel", "alert", "record"):
        if not any(_is_code(known.metric) for _, known in facts.catalogued):
            continue
        for node in totals(facts.tree.root):
            one_code = isinstance(node.operand, Binary) and node.operand.op == "=="
            if node.op not in ("sum", "avg") or node.without or one_code:
                continue
            for selector in readings(node.operand):
                for metric, exposed in context.knowledge.catalogued(selector):
                    device = context.knowledge.stored_as("device", *metric.exporter.device_key)
                    named = (*node.labels, *(matcher.label for matcher in selector.matchers if matcher.op == "="))
                    if _is_code(metric) and device.isdisjoint(named):  # one device has one code
                        reason = f"{exposed.name} is a code, so its {node.op}() is neither a code nor a count"
                        fix = "count the series that have a code, or list the codes with count_values()"
                        yield problem(query, reason, fix, exposed.name)


def _is_code(metric: MetricFacts) -> bool:
    """A sum of flags is a count, and their mean a share."""
    return metric.kind == Kind.BITMASK or (metric.kind == Kind.ENUM and not metric.states.keys() <= {0, 1})


CHECK = Check("code-sum", _run, in_lint="warning", in_build="warning")
