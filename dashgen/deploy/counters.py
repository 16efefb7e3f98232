"""dcgm-exporter's counters CSV: the fields that the panels and alerts read, spelt for one version."""

import re
from collections.abc import Iterator
from typing import Any

from dashgen.dsl.catalog import Catalog
from dashgen.dsl.document import Documents
from dashgen.dsl.metric import Kind, MetricFacts
from dashgen.dsl.version import Version

_QUERY_KEYS = ("expr", "query")
_TYPES = {Kind.COUNTER: "counter", Kind.LABEL: "label"}


def needed_fields(documents: Documents, catalog: Catalog) -> list[MetricFacts]:
    """Queries are searched too: raw PromQL declares no metrics, and a label row is only ever named as a label."""
    pieces = [d.declared for d in documents.dashboards] + [d.declared for d in documents.rules]
    declared = {metric for by_place in pieces for piece in by_place.values() for metric in piece.metrics}
    content = [[dashboard.model for dashboard in documents.dashboards], [rules.groups for rules in documents.rules]]
    words = {word for query in _queries(content) for word in re.findall(r"\w+", query)}
    return [m for m in catalog.metrics if m in declared or any(exposed.name in words for exposed in m.exposed)]


def counters_csv(fields: list[MetricFacts], version: Version) -> str:
    """A field that this version lacks has no row, since an unknown name stops the exporter."""
    rows = []
    for metric in fields:
        # The exporter's reader takes no quoting after a space, so the help may hold no comma or quote.
        summary = " ".join(metric.help.replace(",", "").replace('"', "'").split())
        newest_by_member = {exposed.member: exposed.name for exposed in metric.served_by(version)}
        rows += [f"{name}, {_TYPES.get(metric.kind, 'gauge')}, {summary}\n" for name in newest_by_member.values()]
    return "".join(rows)


def _queries(content: Any) -> Iterator[str]:
    if isinstance(content, dict):
        for key, value in content.items():
            yield from [value] if key in _QUERY_KEYS and isinstance(value, str) else _queries(value)
    elif isinstance(content, list):
        for item in content:
            yield from _queries(item)
