"""Settings that are valid, but seldom do what was meant."""

from collections.abc import Iterator

from dashgen.dsl.exporter import TARGET_LABELS, WORKLOAD_LABELS, Exporter
from dashgen.dsl.site import Matcher, Site
from dashgen.expr.text import matcher_text
from dashgen.inputs.tree import Node
from dashgen.settings.known import KnownNames

_OPPOSITE = {"=": "!=", "!=": "=", "=~": "!~", "!~": "=~"}


def warnings(site: Site, root: Node, known: KnownNames) -> Iterator[str]:
    for name, catalog in (site.catalogs or {}).items():
        for matcher in catalog.selector:
            if label := _workload_label(matcher, known.exporters[name], site):
                excluded = matcher._replace(label=label, op=_OPPOSITE[matcher.op])
                yield (
                    f"{root.find(('catalogs', name, 'selector')).position}: warning: catalogs.{name}.selector: "
                    f"{matcher_text(matcher)} matches on a workload's label. It hides whole devices while such a "
                    "workload holds them, so they leave the counts and are reported as lost.\n"
                    f"  fix: to spare workloads their alerts, remove it and write exclude: ['{matcher_text(excluded)}']"
                    "; to choose targets, match on job"
                )


def _workload_label(matcher: Matcher, exporter: Exporter, site: Site) -> str:
    """The neutral name of the matcher's label, if that is a workload's."""
    if matcher.label in TARGET_LABELS:  # it may be the exporter's own
        where_exporters_run = {site.kubernetes.namespace, *(scrape.namespace for scrape in site.scrape.values())}
        names_target = matcher.op == "=" and matcher.value in where_exporters_run
        if names_target or site.catalog(exporter.name).label_scheme == "exported":
            return ""
    workloads = (label for label in exporter.labels if label.name in WORKLOAD_LABELS and not label.from_target)
    return next((label.name for label in workloads if matcher.label in (s.name for s in label.sources)), "")
