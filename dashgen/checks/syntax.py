"""A query that Prometheus refuses."""

from collections.abc import Iterator

from dashgen.checks.context import Context, problem
from dashgen.checks.finding import Check, Problem
from dashgen.promql.strings import VARIABLE_PATTERN


def _run(context: Context) -> Iterator[Problem]:
    for query, error in context.unreadable.items():
        if not context.linting:
            yield problem(query, f"the query cannot be read: {error.reason}", "correct or simplify the query")
        elif error.certain and query.surely_promql and not _is_template(query.text):
            # Grafana never sends a hidden query.
            hidden = query.model.get("hide") is True and query.role == "panel"
            yield problem(query, f"the query is not valid PromQL: {error.reason}", "correct the query", doubtful=hidden)
        elif not error.certain and not VARIABLE_PATTERN.search(query.text):
            yield problem(query, f"the query was not checked: {error.reason}", "split the query", doubtful=True)
    for query, facts in context.analysed():
        if facts.tree.newer and not context.linting:
            reason = f"Prometheus 2.42 does not accept {facts.tree.newer[0]}"
            yield problem(query, reason, "write the query without it")
        if query.is_rule and facts.tree.variables:
            variable = facts.tree.variables[0]
            if "__" in variable or not context.linting:  # any other may be for envsubst or Flux to fill in
                yield problem(query, f"only Grafana fills in {variable}", "write a fixed value in a rule", variable)


def _is_template(query: str) -> bool:
    """Helm, Jinja, Terraform or jsonnet has yet to fill it in."""
    return any(mark in query for mark in ("{{", "{%", "%(", "%{", "<%", "$("))


CHECK = Check("syntax", _run, in_lint="error")
