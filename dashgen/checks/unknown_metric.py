"""A metric name that no exporter serves."""

from collections.abc import Iterator
from typing import NamedTuple

from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext, problem
from dashgen.checks.finding import Problem
from dashgen.checks.near_miss import differs_by_plural, near_miss
from dashgen.dsl.metric import Kind
from dashgen.dsl.suggest import nearest

_BUILT_IN_SERIES = {"up", "ALERTS", "ALERTS_FOR_STATE"}


class _Verdict(NamedTuple):
    reason: str
    fix: str
    doubtful: bool = False


def _run(context: CheckContext) -> Iterator[Problem]:
    recorded = set(context.knowledge.recorded)
    lookalikes = {name for exporter in context.knowledge.exporters for name in exporter.lookalikes}
    verdicts: dict[str, _Verdict | None] = dict.fromkeys(recorded | lookalikes | _BUILT_IN_SERIES)
    for query, facts in context.analysed():
        for name in (name for selector in facts.selectors for name in selector.names):
            if name not in verdicts:
                verdicts[name] = _judge(name, context, sorted(recorded) if ":" in name and not context.linting else [])
            if verdict := verdicts[name]:
                yield problem(query, verdict.reason, verdict.fix, name, verdict.doubtful)


def _judge(name: str, context: CheckContext, recorded: list[str]) -> _Verdict | None:
    metrics = context.knowledge.metrics
    if name in metrics:
        if metrics[name].metric.kind != Kind.LABEL:
            return None
        return _Verdict(f"{name} is a label on other metrics, and has no series", "read it as a label", context.linting)
    if meant := near_miss(name, recorded if ":" in name else metrics):
        if context.linting and context.knowledge.in_doubt(meant) and differs_by_plural(name, meant):
            return None  # exporters of one thing differ in just this way
        doubtful = context.linting and _may_be_real(name, meant, context)
        return _Verdict(f"there is no metric {name}", f"did you mean {meant}?", doubtful)
    vendor = next((exporter for exporter in context.knowledge.exporters if name.startswith(exporter.prefixes)), None)
    if context.linting or vendor is None or ":" in name:
        return None
    close = nearest(name, metrics, 0.8)
    fix = f"did you mean {close}? If not, declare it" if close else "declare it"
    return _Verdict(f"{name} is not in the {vendor.name} catalog", f"{fix} in a catalog of your own")


def _may_be_real(name: str, meant: str, context: CheckContext) -> bool:
    metric = context.knowledge.metrics[meant].metric
    own_prefixes = (*metric.exporter.prefixes, f"{metric.exporter.name}_")
    generic = metric.only_with is not None and not meant.startswith(own_prefixes)
    other_names = set(metric.exporter.lookalikes) - context.knowledge.metrics.keys()
    has_rivals = bool(other_names) and differs_by_plural(name, meant)
    lowered = name == meant.lower()  # as some agents store it
    return generic or has_rivals or lowered


CHECK = Check("unknown-metric", _run, in_lint="error")
