"""A legend or annotation that prints a label which the query has removed."""

from collections.abc import Iterator

from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext
from dashgen.checks.finding import Problem
from dashgen.checks.label_uses import label_uses


def _run(context: CheckContext) -> Iterator[Problem]:
    for query, facts in context.analysed():
        for label, where, user in label_uses(query):
            if label not in facts.result.possible:
                reason = f"{user} prints the label {label}, which the query's result does not have"
                fix = f"keep {label} in each by() and on(), or take it out of {user}"
                yield Problem(where, reason, fix, query.text)


CHECK = Check("dropped-label", _run, in_lint="error")
