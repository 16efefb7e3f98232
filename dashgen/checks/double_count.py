"""A sum or count over series that repeat one reading."""

from collections.abc import Iterator

from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext, problem
from dashgen.checks.finding import Problem
from dashgen.checks.totals import totals
from dashgen.dsl.absence import Partitioned
from dashgen.dsl.metric import Kind, MetricFacts
from dashgen.expr.tree import Aggregate, Selector
from dashgen.promql.flow import readings
from dashgen.promql.functions import DIFFERENCES, KEEP_VALUES, PER_SECOND

_PER_SERIES = KEEP_VALUES | PER_SECOND | DIFFERENCES


def _run(context: CheckContext) -> Iterator[Problem]:
    workload = context.knowledge.stored_as("pod", "namespace")
    for query, facts in context.analysed():
        for node in facts.aggregates:
            # A sum by workload may count a shared device once for each workload on purpose.
            if node.op not in ("sum", "count") or node.without or not workload.isdisjoint(node.labels):
                continue
            for selector in readings(node.operand, functions=_PER_SERIES):
                for metric, exposed in context.knowledge.catalogued(selector):
                    exporter = metric.exporter
                    if not exporter.repeats or metric.parts:
                        continue
                    stored = context.knowledge.stored_as(*exporter.device_key)
                    if node.op == "sum" and metric.kind not in (Kind.GAUGE, Kind.COUNTER):
                        continue
                    if node.op == "count" and not stored.isdisjoint(node.labels):
                        continue  # it counts each device's series on purpose
                    if (context.linting or node.op == "count") and not (
                        _repeats_on_parts(metric, selector, node)
                        and query.role != "variable"
                        and node in totals(facts.tree.root, ratios=False)
                    ):
                        continue
                    key = ", ".join(label for label in exposed.labels if label in stored) or "..."
                    reason = f"{node.op}() of {exposed.name} can count one reading several times: {exporter.repeats}"
                    yield problem(query, reason.rstrip("."), f"take max by ({key}) before the {node.op}", exposed.name)


def _repeats_on_parts(metric: MetricFacts, selector: Selector, node: Aggregate) -> bool:
    """Whether any partitioned device inflates the result. Other repeats need a set-up that a query does not show."""
    parts = set(metric.exporter.part_key)
    named = (*node.labels, *(matcher.label for matcher in selector.matchers))
    return bool(parts) and parts.isdisjoint(named) and not isinstance(metric.absence, Partitioned)


CHECK = Check("double-count", _run, in_lint="warning", in_build="warning")
