"""A query that merges clusters, so that nodes of the same name in two of them become one."""

from collections.abc import Iterator

from dashgen.checks.context import Context, Facts, problem
from dashgen.checks.finding import Check, Problem
from dashgen.checks.pieces import Query
from dashgen.promql.functions import ABSENCE
from dashgen.promql.labels import NO_LABELS
from dashgen.promql.tree import ANY_LABEL


def _run(context: Context) -> Iterator[Problem]:
    cluster = context.site.cluster_label
    local = context.knowledge.stored_as("node")
    for query, facts in context.analysed("panel", "annotation", "alert", "record"):
        declared = query.where.declared
        if not facts.catalogued or (declared and declared.across_clusters):
            continue
        if context.linting and not query.is_rule and not {cluster, "cluster"} & context.variables_beside(query):
            continue  # a dashboard for one cluster
        if culprit := _culprit(query, facts, cluster, local, context.linting):
            reason = f"{culprit} the label {cluster}, so series of different clusters are mixed"
            yield problem(query, reason, f"add {cluster} to each by() and on()")


def _culprit(query: Query, facts: Facts, cluster: str, local: frozenset[str], linting: bool) -> str:
    for join in facts.joins:
        sides = (facts.labels[join.left], facts.labels[join.right])
        with_total = NO_LABELS in sides
        compared = (cluster in join.labels) == join.on or ANY_LABEL in join.labels
        if not compared and not with_total and any(cluster in side.possible for side in sides):
            return f"`{join.op}` does not match on"
    for node in facts.aggregates:
        drops = cluster in facts.labels[node.operand].possible and cluster not in facts.labels[node].possible
        if drops and (node.without or not local.isdisjoint(node.labels)):
            return f"{node.op}() drops"
    result = facts.result
    if cluster in result.possible or any(call.name in ABSENCE for call in facts.calls):
        return ""
    # Lint cannot know whether a breakdown such as `by (model)` is meant to span clusters.
    return "the result lacks" if query.is_rule or (result != NO_LABELS and not linting) else ""


CHECK = Check("dropped-cluster", _run, in_lint="warning")
