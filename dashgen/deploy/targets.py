"""A catalog's scrape targets, as a site's settings change them."""

from collections.abc import Iterable
from dataclasses import replace

from dashgen.dsl.catalog import Catalog
from dashgen.dsl.metric import Kind
from dashgen.dsl.scrape_target import ScrapeTarget
from dashgen.dsl.site import ScrapeSettings, Site


def scrape_settings(target: ScrapeTarget, site: Site) -> ScrapeSettings:
    return site.scrape.get(target.key, ScrapeSettings())


def scraped_targets(catalog: Catalog, site: Site) -> list[ScrapeTarget]:
    """Settings that name some of the catalog's sources leave out the others."""
    named = {target.source for target in catalog.targets if target.key in site.scrape} - {""}
    return [
        target
        for target in catalog.targets
        if (not named or target.source in ("", *named)) and (not target.optional or target.key in site.scrape)
    ]


def at_site(target: ScrapeTarget, site: Site) -> ScrapeTarget:
    given = scrape_settings(target, site)
    if given.port:
        target = replace(target, port=given.port, port_name="", service_port_name="")
    if given.pod_labels:  # another installation, which may name its ports otherwise
        target = replace(target, pod_labels=given.pod_labels, port_name="")
    if given.service_labels:
        target = replace(target, service_labels=given.service_labels, service_port_name="")
    return replace(target, namespace=given.namespace or target.namespace or site.kubernetes.namespace)


def counters_typed_gauge(catalogs: Iterable[Catalog]) -> frozenset[str]:
    """The names of counters whose TYPE line says, or may say, gauge."""
    return frozenset(
        exposed.name
        for catalog in catalogs
        for target in catalog.targets
        if target.counters_typed_gauge
        for metric in catalog.metrics
        if metric.kind == Kind.COUNTER and metric.target in (None, target)
        for exposed in metric.exposed
    )
