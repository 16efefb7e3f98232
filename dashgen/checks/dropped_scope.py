"""A selector that lacks the site's `selector`, or that ignores the dashboard's choice of cluster."""

import json
from collections.abc import Iterator

from dashgen.checks.check import Check
from dashgen.checks.cluster_use import cluster_labels_by_document
from dashgen.checks.context import CheckContext, problem
from dashgen.checks.finding import Problem


def _run(context: CheckContext) -> Iterator[Problem]:
    used = cluster_labels_by_document(context) if context.linting else {}
    for query, facts in context.analysed():
        own = used.get(id(query.where.document), {context.site.cluster_label})
        cluster = context.site.cluster_label if context.site.cluster_label in own else min(own, default="")
        declared = query.where.declared
        chooses = bool(own) and query.role == "panel" and "cluster" in context.variables_beside(query)
        chooses = chooses and not (declared and declared.across_clusters)
        for selector, (metric, exposed) in facts.catalogued:
            scope = context.site.catalog(metric.exporter.name).selector
            missing = [f"{m.label}{m.op}{json.dumps(m.value)}" for m in scope if m not in selector.matchers]
            if chooses and not any(m.label in own or "cluster" in m.value for m in selector.matchers):
                missing.append(f'{cluster}=~"$cluster"')
            if missing:
                reason = f"{exposed.name} is selected without {', '.join(missing)}"
                fix = "add it to the selector" if context.linting else "put the scope placeholder in the selector"
                yield problem(query, reason, fix, exposed.name)


CHECK = Check("dropped-scope", _run, in_lint="warning")
