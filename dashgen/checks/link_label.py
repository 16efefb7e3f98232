"""A data link or display name that reads a label which none of the panel's queries has."""

import re
from collections import defaultdict
from collections.abc import Iterator

from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext
from dashgen.checks.finding import Problem
from dashgen.checks.panel_unit import RENAME_BY_REGEX
from dashgen.checks.pieces import DocumentPanel, DocumentQuery
from dashgen.checks.shapes import mapping, mappings, text
from dashgen.dsl.document import Json

_REFERENCE = re.compile(r"""\$\{__(field\.labels|data\.fields)(?:\.|\[?["']?)([a-zA-Z_]\w*+)["']?\]?[}:.]""")
_KEEP_COLUMNS = ("organize", "merge", "sortBy", "filterFieldsByName", "filterByValue", "limit")


def _run(context: CheckContext) -> Iterator[Problem]:
    by_panel: dict[DocumentPanel, list[DocumentQuery]] = defaultdict(list)
    for query in context.queries:
        if query.panel:
            by_panel[query.panel].append(query)
    for panel, queries in by_panel.items():
        steps = mappings(panel.model, "transformations")
        understood = len(queries) == len(mappings(panel.model, "targets")) and all(q in context.facts for q in queries)
        if not understood or any(step.get("id") not in (*_KEEP_COLUMNS, RENAME_BY_REGEX) for step in steps):
            continue
        any_name = any(step.get("id") == RENAME_BY_REGEX for step in steps)
        renamed = [name for step in steps for name in mapping(step, "options", "renameByName").values()]
        columns = ["Time", "Value", *renamed, *(query.model.get("legendFormat") for query in queries)]
        columns += [p.get("value") for p in panel.overrides if p.get("id") == "displayName"]
        results = [context.facts[query].result for query in queries]
        for holder, key in _texts(panel):
            for kind, label in _REFERENCE.findall(text(holder, key)):
                kept = any(label in (labels.possible if context.linting else labels.expected) for labels in results)
                if not kept and not (kind == "data.fields" and (any_name or label in columns)):
                    reason = f"a link or display name reads the label {label}, which the panel's result does not have"
                    fix = f"keep {label} in the query, or do not refer to it"
                    yield Problem(panel.where.at(holder, key), reason, fix, queries[0].text)


def _texts(panel: DocumentPanel) -> Iterator[tuple[Json, str]]:
    defaults = mapping(panel.model, "fieldConfig", "defaults")
    yield defaults, "displayName"
    links = mappings(defaults, "links") + mappings(mapping(panel.model, "options"), "dataLinks")
    links += [link for p in panel.overrides if p.get("id") == "links" for link in mappings(p, "value")]
    for link in links:
        yield link, "url"
        yield link, "title"


CHECK = Check("link-label", _run, in_lint="warning")
