"""rate(), irate() or increase() of something that is no counter."""

from collections.abc import Iterator

from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext, problem
from dashgen.checks.finding import Problem
from dashgen.dsl.metric import Kind, MetricFacts
from dashgen.promql.flow import readings
from dashgen.promql.functions import FOR_COUNTERS


def _run(context: CheckContext) -> Iterator[Problem]:
    for query, facts in context.analysed():
        for call in facts.calls:
            if call.name not in FOR_COUNTERS:
                continue
            for selector in readings(call.args[0], aggregates=("sum", "max", "min", "avg")):
                for metric, exposed in context.knowledge.catalogued(selector):
                    if metric.kind not in (Kind.COUNTER, Kind.LABEL):
                        what, fix = _explain(metric)
                        yield problem(
                            query, f"{call.name}() needs a counter, and {exposed.name} {what}", fix, exposed.name
                        )


def _explain(metric: MetricFacts) -> tuple[str, str]:
    if metric.kind in (Kind.ENUM, Kind.BITMASK):
        return "is a code, not a counter, so this misses the event", "compare its value with the codes that matter"
    if metric.kind == Kind.INFO:
        return "is always 1", "count its series, or join on it for its labels"
    if metric.unit.dimension.endswith("/time"):
        return "is already a rate", "use it as it is, or smooth it with avg_over_time()"
    return (
        "is a level, whose every fall counts as a reset",
        "use it as it is, or take its change with delta() or deriv()",
    )


CHECK = Check("rate", _run, in_lint="error")
