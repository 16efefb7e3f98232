"""An alert that fires for every series, whatever its value."""

from collections.abc import Iterator

from dashgen.checks.analysis import QueryFacts
from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext, problem
from dashgen.checks.finding import Problem
from dashgen.dsl.exporter import TARGET_LABELS
from dashgen.expr.tree import Binary, Call, Expr, Selector, children
from dashgen.promql.functions import ABSENCE


def _run(context: CheckContext) -> Iterator[Problem]:
    for query, facts in context.analysed("alert"):
        # With no selector it is a heartbeat such as vector(1). alert-range reports a range vector.
        if facts.selectors and facts.tree.root.type == "vector" and _always_fires(facts, context):
            uses_bool = any(node.returns_bool for node in facts.binaries)
            fix = (
                "remove `bool`, which keeps the series that fail the test"
                if uses_bool
                else "compare it with a threshold"
            )
            yield problem(query, "the alert has no condition, so it fires whenever the metric exists", fix)


def _always_fires(facts: QueryFacts, context: CheckContext) -> bool:
    always: dict[Expr, bool] = {}
    for node in facts.tree.nodes:
        if isinstance(node, Selector):
            always[node] = _always_present(node, context)
        elif isinstance(node, Binary) and node.op == "or":
            always[node] = always[node.left] or always[node.right]
        elif isinstance(node, Binary) and node.op == "and":  # the presence of the right side can be the condition
            is_bool = isinstance(node.right, Binary) and node.right.returns_bool
            always[node] = is_bool and always[node.left] and always[node.right]
        elif isinstance(node, Binary) and (node.filters or node.op == "unless"):
            always[node] = False
        else:
            absence = isinstance(node, Call) and node.name in ABSENCE
            always[node] = not absence and all(always[child] for child in children(node))
    return always[facts.tree.root]


def _always_present(selector: Selector, context: CheckContext) -> bool:
    if len(selector.names) != 1 or ":" in selector.names[0] or selector.names[0].startswith("ALERTS"):
        return False  # a rule's result may have been filtered already
    scope = {*TARGET_LABELS, context.site.cluster_label}
    for metric, _ in context.knowledge.catalogued(selector):
        if metric.absent_when:
            return False
        scope.update(matcher.label for matcher in context.site.catalog(metric.exporter.name).selector)
    return all(matcher.label in scope for matcher in selector.matchers)  # state="down" is a condition


CHECK = Check("alert-condition", _run, in_lint="warning")
