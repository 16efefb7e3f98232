"""A join that cannot match, because only one side has a label that it compares."""

from collections.abc import Iterator

from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext, problem
from dashgen.checks.finding import Problem
from dashgen.expr.tree import Binary
from dashgen.promql.labels import NO_LABELS, Labels
from dashgen.promql.tree import ANY_LABEL


def _run(context: CheckContext) -> Iterator[Problem]:
    for query, facts in context.analysed():
        for join in facts.joins:
            if join.op == "or" or ANY_LABEL in join.matching.labels:
                continue
            if join.op == "unless" and join.matching.on and facts.labels[join.right] == NO_LABELS:
                continue  # `unless on (a) vector(1)` keeps the series that have the label a
            left, right = facts.labels[join.left], facts.labels[join.right]
            for side, mine, other in (("left", left, right), ("right", right, left)):
                labels = _one_sided(join, mine, other)
                if context.linting:  # the site may add a label to both sides, and on() says that it does
                    own = () if join.matching.on else [x for _, known in facts.catalogued for x in known.exposed.labels]
                    labels = [label for label in labels if label not in other.possible or label in own]
                if labels:
                    reason = (
                        f"`{join.op}` cannot match a series that has {', '.join(labels[:6])}: only its {side} side can"
                    )
                    fix = "aggregate both sides by the same labels, or name the shared ones in on()"
                    yield problem(query, reason, fix, f" {join.op} ")
                    break


def _one_sided(join: Binary, mine: Labels, other: Labels) -> list[str]:
    compared = (
        mine.usual.intersection(join.matching.labels)
        if join.matching.on
        else mine.usual.difference(join.matching.labels)
    )
    return sorted(other.expected.lacks(compared))


CHECK = Check("join", _run, in_lint="warning")
