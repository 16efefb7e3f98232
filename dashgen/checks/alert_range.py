"""A rule whose result is a range vector. Prometheus loads it, and then every evaluation fails."""

from collections.abc import Iterator

from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext, problem
from dashgen.checks.finding import Problem


def _run(context: CheckContext) -> Iterator[Problem]:
    for query, facts in context.analysed("alert", "record"):
        kind = {"matrix": "a range vector", "string": "a string"}.get(facts.tree.root.type)
        if kind and query.surely_promql:
            reason = f"the result is {kind}, so the rule fails at every evaluation"
            yield problem(query, reason, "reduce it to an instant vector, with a function such as max_over_time()")


CHECK = Check("alert-range", _run, in_lint="error")
