"""A sum over series that repeat one reading."""

from collections.abc import Iterator

from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext, problem
from dashgen.checks.finding import Problem
from dashgen.dsl.metric import Kind
from dashgen.promql.flow import readings
from dashgen.promql.functions import DIFFERENCES, KEEP_VALUES, PER_SECOND

_PER_SERIES = KEEP_VALUES | PER_SECOND | DIFFERENCES


def _run(context: CheckContext) -> Iterator[Problem]:
    workload = context.knowledge.stored_as("pod", "namespace")
    for query, facts in context.analysed():
        for node in facts.aggregates:
            # A sum by workload may count a shared device once for each workload on purpose.
            if node.op != "sum" or node.without or not workload.isdisjoint(node.labels):
                continue
            for selector in readings(node.operand, functions=_PER_SERIES):
                for metric, exposed in context.knowledge.catalogued(selector):
                    exporter = metric.exporter
                    if exporter.repeats and not metric.parts and metric.kind in (Kind.GAUGE, Kind.COUNTER):
                        stored = context.knowledge.stored_as(*exporter.device_key)
                        key = ", ".join(label for label in exposed.labels if label in stored) or "..."
                        reason = f"sum() of {exposed.name} can count one reading several times: {exporter.repeats}"
                        yield problem(query, reason.rstrip("."), f"take max by ({key}) before the sum", exposed.name)


CHECK = Check("double-count", _run, in_lint="warning", in_build="warning")
