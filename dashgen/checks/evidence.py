"""What other people's queries show about the site that they were written for."""

import re
from collections.abc import Iterable, Sequence

from dashgen.checks.pieces import DocumentQuery
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.site import Site

_WORD = re.compile(r"[\w:]++")


def unconfirmed_markers(catalogs: Sequence[Catalog], site: Site, queries: Iterable[DocumentQuery]) -> set[MetricFacts]:
    """The metrics that tell an exporter from its namesakes, if no query reads them and no setting names the catalog."""
    words = {word for query in queries for word in _WORD.findall(query.text)}
    unnamed = (catalog for catalog in catalogs if catalog.name not in (site.catalogs or ()))
    markers = {metric.only_with for catalog in unnamed for metric in catalog.metrics if metric.only_with}
    return {marker for marker in markers if words.isdisjoint(exposed.name for exposed in marker.exposed)}
