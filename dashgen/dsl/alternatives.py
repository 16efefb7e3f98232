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
        return first_of([query for catalog, query in queries.items() if _runs(catalog, query, context.site)] or [every])

    return replace(every.depending(choose), needs_any_of=distinct(every.needs_any_of, queries))


def can_run(query: Query, site: Site) -> bool:
    """Whether the site runs the exporters that the query needs."""
    needed = (exporter for exporter in query.exporters if exporter.name not in query.needs_any_of)
    one_of_them = any(_runs(catalog, query, site) for catalog in query.needs_any_of)
    return all(map(site.runs, needed)) and (one_of_them or not query.needs_any_of)


def _runs(catalog: str, query: Query, site: Site) -> bool:
    """The site may run an extension's catalog of that name, and not the one that the query reads."""
    return site.runs(catalog) and all(site.runs(exporter) for exporter in query.exporters if exporter.name == catalog)
