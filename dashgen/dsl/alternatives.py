"""One query over whichever of several exporters a site runs."""

from collections.abc import Mapping
from dataclasses import replace

from dashgen.dsl.lowered import Context
from dashgen.dsl.query import Query, distinct, first_of
from dashgen.dsl.site import Site


def of_catalogs(queries: Mapping[str, Query]) -> Query:
    """`first_of` the queries whose catalog the site runs. What reads it is built if the site runs any of them."""
    every = first_of(list(queries.values()))

    def choose(context: Context) -> Query:
        return first_of([query for catalog, query in queries.items() if context.site.runs(catalog)] or [every])

    return replace(every.depending(choose), needs_any_of=distinct(every.needs_any_of, queries))


def can_run(query: Query, site: Site) -> bool:
    """Whether the site runs the exporters that the query needs."""
    needed = (exporter.name for exporter in query.exporters if exporter.name not in query.needs_any_of)
    return all(map(site.runs, needed)) and (not query.needs_any_of or any(map(site.runs, query.needs_any_of)))
