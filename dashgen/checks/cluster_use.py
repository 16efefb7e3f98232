"""How a dashboard or rule set that dashgen did not write tells clusters apart, if it does."""

import re
from collections import defaultdict

from dashgen.checks.analysis import QueryFacts
from dashgen.checks.context import CheckContext
from dashgen.checks.label_uses import label_uses
from dashgen.checks.pieces import DocumentQuery, variables_of
from dashgen.checks.shapes import text
from dashgen.dsl.document import DashboardDocument
from dashgen.dsl.site import Matcher, Site

_CLUSTER_LABEL = re.compile(r"(?:\w+_)?cluster(?:_?(?:name|id))?", re.IGNORECASE)
_CLUSTER_VARIABLE = re.compile(r"(?:\$\{?|\[\[)cluster\b")


def chooses_cluster(matcher: Matcher) -> bool:
    return bool(_CLUSTER_LABEL.fullmatch(matcher.label) or _CLUSTER_VARIABLE.search(matcher.value))


def cluster_labels_by_document(context: CheckContext) -> dict[int, set[str]]:
    """By id() of the document. With no such label, nothing shows that its server holds several clusters."""
    own = context.site.cluster_label
    found: dict[int, set[str]] = defaultdict(set)
    for query, facts in context.analysed():
        named = [label for node in facts.aggregates if not node.without for label in node.labels]
        named += [label for join in facts.joins if join.matching.on for label in join.matching.labels]
        named += [query.listed_label, *(use.label for use in label_uses(query))]
        labels = found[id(query.where.document)]
        labels.update(filter(_CLUSTER_LABEL.fullmatch, named))
        labels.update(m.label for selector in facts.selectors for m in selector.matchers if chooses_cluster(m))
        if own != Site().cluster_label:
            labels.add(own)
    return found


def reads_one_cluster(query: DocumentQuery, facts: QueryFacts, labels: set[str]) -> bool:
    """Whether each selector picks one cluster, by name or by a variable that holds one value."""
    document = query.where.document
    variables = [where.holder for where in variables_of(document)] if isinstance(document, DashboardDocument) else []
    single = [text(each, "name") for each in variables if not (each.get("multi") or each.get("includeAll"))]
    values = {spelling for name in single for spelling in (f"${name}", f"${{{name}}}", f"[[{name}]]")}
    return all(
        any(m.label in labels and (m.op == "=" or (m.op == "=~" and m.value in values)) for m in selector.matchers)
        for selector in facts.selectors
    )
