"""A query that merges clusters, so that nodes of the same name in two of them become one."""

from collections.abc import Iterator

from dashgen.checks.analysis import QueryFacts
from dashgen.checks.check import Check
from dashgen.checks.cluster_use import cluster_labels_by_document, reads_one_cluster
from dashgen.checks.context import CheckContext, problem
from dashgen.checks.finding import Problem
from dashgen.checks.pieces import DocumentQuery
from dashgen.expr.tree import Expr
from dashgen.promql.functions import ABSENCE
from dashgen.promql.labels import NO_LABELS
from dashgen.promql.tree import ANY_LABEL


def _run(context: CheckContext) -> Iterator[Problem]:
    used = cluster_labels_by_document(context) if context.linting else {}
    local = context.knowledge.stored_as("node")
    for query, facts in context.analysed("panel", "annotation", "alert", "record"):
        declared = query.where.declared
        if not facts.catalogued or (declared and declared.across_clusters):
            continue
        cluster = context.site.cluster_label
        cluster_labels = {cluster, "cluster"}  # results carry the site's label under the neutral name
        if context.linting:
            own = used[id(query.where.document)]
            if not own or reads_one_cluster(query, facts, own):
                continue
            cluster, cluster_labels = cluster if cluster in own else min(own), cluster_labels | own
        if culprit := _culprit(query, facts, cluster_labels, local, context.linting):
            reason = f"{culprit} the label {cluster}, so series of different clusters are mixed"
            yield problem(query, reason, f"add {cluster} to each by() and on()")


def _culprit(
    query: DocumentQuery, facts: QueryFacts, cluster_labels: set[str], local: frozenset[str], linting: bool
) -> str:
    def has_cluster(node: Expr) -> bool:
        return len(facts.labels[node].possible.lacks(cluster_labels)) < len(cluster_labels)

    for join in facts.joins:
        compared = (
            cluster_labels.isdisjoint(join.matching.labels) != join.matching.on or ANY_LABEL in join.matching.labels
        )
        if compared or NO_LABELS in (facts.labels[join.left], facts.labels[join.right]):
            continue
        if has_cluster(join.left) or has_cluster(join.right):
            return f"`{join.op}` does not match on"
    for node in facts.aggregates:
        if (
            node.without
            and not cluster_labels.isdisjoint(node.labels)
            and cluster_labels.isdisjoint(facts.labels[node].usual)
        ):
            return f"{node.op}() drops"
        if not has_cluster(node) and has_cluster(node.operand) and not local.isdisjoint(node.labels):
            return f"{node.op}() drops"
    if has_cluster(facts.tree.root) or any(call.name in ABSENCE for call in facts.calls):
        return ""
    # Lint cannot know whether a breakdown such as `by (model)` is meant to span clusters.
    return "the result lacks" if query.is_rule or (facts.result != NO_LABELS and not linting) else ""


CHECK = Check("dropped-cluster", _run, in_lint="warning")
