"""A label that the metric does not have."""

from collections.abc import Iterator

from dashgen.checks.analysis import QueryFacts
from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext
from dashgen.checks.finding import Problem, Where
from dashgen.checks.label_uses import label_uses
from dashgen.checks.near_miss import near_miss
from dashgen.checks.pieces import DocumentQuery
from dashgen.dsl.suggest import nearest
from dashgen.promql.labels import Labels
from dashgen.promql.selector import LABEL_NAME

_SHORT = 3
_Use = tuple[str, str, Labels]  # the label, what names it, and the labels available there


def _run(context: CheckContext) -> Iterator[Problem]:
    reported: set[tuple[int, str]] = set()
    for query, facts in context.analysed():
        # A wrong label is often copied to every query, so lint names it once for each document.
        scope = id(query.where.document if context.linting else query)
        for where, (label, user, labels) in _unexpected(query, facts, context):
            if context.linting and label in labels.possible and not _meant_label(label, labels):
                continue  # any site may add any label
            if (scope, label) not in reported and LABEL_NAME.fullmatch(label):
                reported.add((scope, label))
                yield Problem(where, *_explain(label, user, labels), query.text, label)


def _unexpected(query: DocumentQuery, facts: QueryFacts, context: CheckContext) -> Iterator[tuple[Where, _Use]]:
    for use in _in_query(facts, context):
        yield query.where, use
    result = facts.result
    if query.listed_label and query.listed_label not in result.expected:
        yield query.where, (query.listed_label, "label_values()", result)
    for label, where, user in label_uses(query):
        if label in result.possible and label not in result.expected:  # dropped-label reports the others
            yield where, (label, user, result)


def _in_query(facts: QueryFacts, context: CheckContext) -> Iterator[_Use]:
    for selector in facts.selectors:
        stored = context.knowledge.stored_labels(selector)
        for label in stored.expected.lacks([matcher.label for matcher in selector.matchers]):
            yield label, f"the selector of {selector.names[0]}", stored
    for aggregate in facts.aggregates:
        operand = facts.labels[aggregate.operand]
        for label in () if aggregate.without else operand.expected.lacks(aggregate.labels):
            if label not in facts.labels[aggregate].expected:  # count_values adds one
                yield label, "by()", operand
    for join in facts.joins:
        left, right = facts.labels[join.left], facts.labels[join.right]
        matching = join.matching
        if matching.on and join.op != "or":  # an `or` may name what only its other branches have
            for label in right.expected.lacks(left.expected.lacks(matching.labels)):
                yield label, "on()", left.plus(right)
        one = right if matching.group == "left" else left
        for label in one.expected.lacks(matching.include) if matching.include else ():
            yield label, f"group_{matching.group}()", one


def _meant_label(label: str, labels: Labels) -> str | None:
    """The known label that this one misspells. Short names, such as uid and uuid, are close by chance."""
    known = () if labels.expected.inverted else sorted(labels.expected.names)
    return near_miss(label, (name for name in known if len(label) > _SHORT or name.lower() == label.lower()))


def _explain(label: str, user: str, labels: Labels) -> tuple[str, str]:
    if label not in labels.possible:
        return f"{user} names the label {label}, which is already gone there", f"keep {label} in the inner by() or on()"
    close = _meant_label(label, labels) or nearest(
        label, () if labels.expected.inverted else labels.expected.names, 0.75
    )
    fix = f"did you mean {close}?" if close else "if your site adds it, list it under keep_labels in dashgen.yaml"
    return f"{user} names the label {label}, which the metric is not known to have", fix


CHECK = Check("unknown-label", _run, in_lint="warning")
