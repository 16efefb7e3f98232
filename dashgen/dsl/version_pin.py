"""The alert for a site whose exporters no longer have the version that it pins."""

from collections.abc import Iterator, Sequence

from dashgen.dsl.alert import Alert, Runbook
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.lowered import CLUSTER, Context, Lowered
from dashgen.dsl.metric import Kind, MetricFacts
from dashgen.dsl.query import Labels, Query
from dashgen.dsl.selection import spellings, stored_labels, stored_name
from dashgen.dsl.series import HOLD
from dashgen.dsl.site import Site
from dashgen.dsl.units import COUNT
from dashgen.expr.tree import Aggregate, Binary, Call, Expr, Matcher, Number, Selector, label_replace, on, union

_WITNESSES = 2  # for each change of names, in case a site has switched one metric off


def version_mismatch(catalogs: Sequence[Catalog]) -> Alert:
    """It is built only if one of the catalogs `can_outgrow` its pin."""

    def lowering(context: Context, wanted: Labels) -> Lowered:
        cluster = context.site.cluster_label
        counts = [
            label_replace(Aggregate("count", _targets(unread, cluster), (cluster,)), "exporter", catalog.name)
            for catalog in catalogs
            if (unread := list(_unread(catalog, context.site)))
        ]
        return Lowered(Binary(">", union(*counts), Number(0)), {CLUSTER: (cluster,), "exporter": ("exporter",)})

    return Alert(
        "ExporterVersionMismatch",
        Query(lowering, ("exporter",), (), COUNT),
        severity="warning",
        for_="10m",
        summary="{value} of the {exporter} targets do not have the version that dashgen.yaml pins.",
        description="Their faults may raise no alert. Remove catalogs.{exporter}.version, and build again.",
        runbook=Runbook(
            meaning="A pinned version makes the queries read that version's names only. These targets serve a metric "
            "or their node's label under another version's name, and not under the pinned one.",
            impact="Their devices are missing from panels, or have no node. Real faults on them may raise nothing, "
            "and they may be reported as lost.",
            diagnose=("dashgen doctor --prometheus <url>  # lists the versions that it finds",),
            remedy="Remove `version` from the catalog in the settings, so that every version is read. Then build and "
            "apply the rules and dashboards. Pin the new version, if you wish, once every node runs it.",
            source="No threshold. The names of each version come from the catalog: see `dashgen metrics`.",
        ),
    )


def can_outgrow(catalog: Catalog, site: Site) -> bool:
    return any(_unread(catalog, site))


def _targets(unread: Sequence[Expr], cluster: str) -> Expr:
    return Aggregate("group", union(*unread), (cluster, "job", "instance"))


def _unread(catalog: Catalog, site: Site) -> Iterator[Expr]:
    """Series that the pin hides, from targets that do not also serve what it reads."""
    settings = site.catalog(catalog.name)
    if settings.version is None:
        return

    def lately(names: Sequence[str], *matchers: Matcher) -> Expr:
        reads = (Selector((name,), (*settings.selector, *matchers), HOLD) for name in dict.fromkeys(names))
        return union(*(Call("present_over_time", (read,)) for read in reads))

    changes: dict[tuple[str, str], list[tuple[str, list[str]]]] = {}
    for metric in _always_served(catalog):
        read = [exposed.name for exposed in spellings(metric, site)]
        for exposed in metric.exposed:
            if (name := stored_name(metric, exposed, site)) not in read:
                changes.setdefault((exposed.since, exposed.until), []).append((name, read))
    for renamed in changes.values():
        others, pinned = zip(*renamed[:_WITNESSES], strict=True)
        reads = [name for names in pinned for name in names]
        yield Binary("unless", lately(others), lately(reads), on(site.cluster_label, "job", "instance"))

    node = catalog.exporter.label("node")
    if node and not settings.node_label:
        markers = catalog.markers[:_WITNESSES]
        read = [label for marker in markers for label in stored_labels(marker, "node", site)]
        names = [exposed.name for marker in markers for exposed in spellings(marker, site)]
        for source in node.sources:
            if (source.since or source.until) and source.name not in read:
                yield lately(names, Matcher(source.name, "!=", ""), *(Matcher(label, "=", "") for label in read))


def _always_served(catalog: Catalog) -> Iterator[MetricFacts]:
    """The markers come first."""
    for metric in dict.fromkeys((*catalog.markers, *catalog.metrics)):
        if not (metric.optional or metric.only_with or metric.family or metric.kind == Kind.LABEL):
            yield metric
