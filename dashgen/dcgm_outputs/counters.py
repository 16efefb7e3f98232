"""dcgm-exporter's counters CSV: the fields that the panels and alerts read, spelt for one version."""

import re
from collections.abc import Iterator
from typing import Any

from dashgen.dsl.catalog import Catalog
from dashgen.dsl.document import Documents
from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.version import Version
from dashgen.metrics.dcgm.scraping import COUNTERS_FILE

_QUERY_KEYS = ("expr", "query")


def needed_fields(documents: Documents, catalog: Catalog) -> list[MetricFacts]:
    """The text of queries is searched too, since raw PromQL and fields that only add a label are not declared."""
    pieces = [d.declared for d in documents.dashboards] + [d.declared for d in documents.rules]
    declared = {metric for by_place in pieces for piece in by_place.values() for metric in piece.metrics}
    content = [[dashboard.model for dashboard in documents.dashboards], [rules.groups for rules in documents.rules]]
    words = {word for query in _queries(content) for word in re.findall(r"\w+", query)}
    return [m for m in catalog.metrics if m in declared or any(exposed.name in words for exposed in m.exposed)]


def counters_csv(fields: list[MetricFacts], version: Version) -> str:
    """A field that this version lacks has no row, since an unknown name stops the exporter."""
    return "".join(f"{line}\n" for metric in fields for line in COUNTERS_FILE.lines(metric, version))


def _queries(content: Any) -> Iterator[str]:
    if isinstance(content, dict):
        for key, value in content.items():
            yield from [value] if key in _QUERY_KEYS and isinstance(value, str) else _queries(value)
    elif isinstance(content, list):
        for item in content:
            yield from _queries(item)
