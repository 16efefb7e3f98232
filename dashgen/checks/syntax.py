"""A query that Prometheus refuses."""

import re
from collections.abc import Iterator

from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext, problem
from dashgen.checks.finding import Problem
from dashgen.promql.metricsql import looks_like_metricsql
from dashgen.promql.strings import VARIABLE_PATTERN

_RANGE_MIX_UP = re.compile(r"type matrix .* got vector|type vector .* got matrix")
_FORMAT = re.compile(r"%\(\w+\)[sd]")


def _run(context: CheckContext) -> Iterator[Problem]:
    yield from _lint_unreadable(context) if context.linting else _build_unreadable(context)
    for query, facts in context.analysed():
        if facts.tree.newer and not context.linting:
            reason = f"Prometheus 2.42 does not accept {facts.tree.newer[0]}"
            yield problem(query, reason, "write the query without it")
        if any(call.name == "holt_winters" for call in facts.calls):
            fix = "there it is double_exponential_smoothing(), behind a feature flag; or use avg_over_time()"
            yield problem(query, "Prometheus 3 has removed holt_winters()", fix, "holt_winters", doubtful=True)
        if query.is_rule and facts.tree.variables:
            variable = facts.tree.variables[0]
            if "__" in variable or not context.linting:  # any other may be for envsubst or Flux to fill in
                yield problem(query, f"only Grafana fills in {variable}", "write a fixed value in a rule", variable)


def _build_unreadable(context: CheckContext) -> Iterator[Problem]:
    for query, error in context.unreadable.items():
        yield problem(query, f"the query cannot be read: {error.reason}", "correct or simplify the query")


def _lint_unreadable(context: CheckContext) -> Iterator[Problem]:
    # One query that only VictoriaMetrics accepts shows which server the whole document was written for.
    metricsql = {id(query.where.document): query for query in context.unreadable if looks_like_metricsql(query.text)}
    for query, error in context.unreadable.items():
        if not query.surely_promql or _is_template(query.text):
            continue
        if witness := metricsql.get(id(query.where.document)):
            if witness is query:
                reason = "this is MetricsQL, so queries here that are not valid PromQL were not checked"
                yield problem(query, reason, "nothing, if the server is VictoriaMetrics", doubtful=True)
        elif error.certain:
            hidden = query.model.get("hide") is True and query.role == "panel"  # Grafana never sends it
            reason = f"the query is not valid PromQL: {error.reason}"
            if not _RANGE_MIX_UP.search(error.reason):
                yield problem(query, reason, "correct the query", doubtful=hidden)
                continue
            fix = "add or remove the range, unless this is MetricsQL: VictoriaMetrics converts between the two"
            yield problem(query, reason, fix, doubtful=hidden)
        elif not VARIABLE_PATTERN.search(query.text):
            yield problem(query, f"the query was not checked: {error.reason}", "split the query", doubtful=True)


def _is_template(query: str) -> bool:
    """Whether the query still holds a placeholder of Helm, Jinja, Terraform or jsonnet."""
    return any(mark in query for mark in ("{{", "{%", "%{", "<%", "$(")) or bool(_FORMAT.search(query))


CHECK = Check("syntax", _run, in_lint="error")
