"""A Grafana variable that the dashboard does not define. Grafana leaves it in the query as it stands."""

import re
from collections.abc import Iterator

from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext, problem
from dashgen.checks.finding import Problem
from dashgen.checks.shapes import mappings, text
from dashgen.dsl.document import DashboardDocument
from dashgen.promql.selector import without_escapes

_NAME = re.compile(r"(?:\$\{?|\[\[)([a-zA-Z]\w*)")  # built-in variables start with two underscores


def _run(context: CheckContext) -> Iterator[Problem]:
    for query, facts in context.analysed("panel", "variable", "annotation"):
        defined, document = context.variables_beside(query), query.where.document
        if defined.issuperset(_NAME.findall(query.text)) or not isinstance(document, DashboardDocument):
            continue
        defined |= {text(item, "name") for item in mappings(document.model, "__inputs")}
        values = [without_escapes(m.value) for selector in facts.selectors for m in selector.matchers]
        for name in _NAME.findall(" ".join([*facts.tree.variables, *values])):
            if name not in defined:
                yield problem(query, f"the dashboard has no variable ${name}", "define it, or correct the name", name)


CHECK = Check("unknown-variable", _run, in_lint="warning")
