"""Which names, labels and matchers to record, worked out before any series is read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from dashgen.doctor.queries import AlertOrPanel
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.exporter import TARGET_LABELS
from dashgen.dsl.metric import Kind, MetricFacts
from dashgen.dsl.site import CatalogSettings, Matcher, Site

# Where sites commonly keep a node's and a cluster's name.
NODE_LABELS = ("node", "kubernetes_node", "node_name", "nodename", "k8s_node_name", "kubernetes_io_hostname")
CLUSTER_LABELS = ("cluster", "cluster_name", "k8s_cluster", "k8s_cluster_name", "kubernetes_cluster")


@dataclass(frozen=True, eq=False)
class SiteCatalog:
    """One catalog at one site."""

    catalog: Catalog
    settings: CatalogSettings

    @property
    def name(self) -> str:
        return self.catalog.name

    @cached_property
    def metrics(self) -> dict[str, MetricFacts]:
        return {exposed.name: metric for metric in self.catalog.metrics for exposed in metric.exposed}

    @cached_property
    def markers(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(exposed.name for metric in self.catalog.markers for exposed in metric.exposed))

    @cached_property
    def own_labels(self) -> frozenset[str]:
        return frozenset(name for metric in self.catalog.metrics for e in metric.exposed for name in e.labels)

    def sources(self, neutral: str) -> tuple[str, ...]:
        """Every stored label that can hold a neutral one, whatever the site has pinned."""
        label = self.catalog.exporter.label(neutral)
        return tuple(source.name for source in label.sources) if label else (neutral,)

    @cached_property
    def node_labels(self) -> tuple[str, ...]:
        return self.sources("node")

    @cached_property
    def device_labels(self) -> tuple[str, ...]:
        return tuple(name for neutral in self.catalog.exporter.device_key for name in self.sources(neutral))

    @cached_property
    def workload_labels(self) -> tuple[str, ...]:
        return tuple(name for neutral in ("namespace", "pod", "container") for name in self.sources(neutral))

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The labels whose first few values are recorded for each target."""
        exporter = self.catalog.exporter
        names = (
            *(source.name for label in exporter.labels for source in label.sources if source.since or source.until),
            *(name for name, metric in self.metrics.items() if metric.kind == Kind.LABEL),
            *(*self.node_labels, *self.sources("model"), *self.device_labels, *exporter.part_key),
            *(*self.workload_labels, *NODE_LABELS, *CLUSTER_LABELS, "job", "instance", self.settings.node_label),
            *(matcher.label for matcher in self.settings.selector),
            *(f"exported_{name}" for name in self.node_labels),
            *(*exporter.optional_labels_since, *exporter.labels_since, exporter.version_label),
        )
        return tuple(filter(None, dict.fromkeys(names)))

    def set_by_scrape(self, label: str) -> bool:
        """Whether a label is Prometheus's to add, so that an exporter's own output cannot show it."""
        return label in TARGET_LABELS or label not in self.own_labels


class ReadPlan:
    def __init__(self, catalogs: Sequence[Catalog], site: Site, items: Iterable[AlertOrPanel] = ()) -> None:
        self.site = site
        self.site_catalogs = tuple(SiteCatalog(catalog, site.catalog(catalog.name)) for catalog in catalogs)
        self.known = {
            name: site_catalog for site_catalog in reversed(self.site_catalogs) for name in site_catalog.metrics
        }
        self.lookalikes = {
            name: site_catalog
            for site_catalog in self.site_catalogs
            for name in site_catalog.catalog.exporter.lookalikes
        }
        self.prefixes = tuple(
            prefix for site_catalog in self.site_catalogs for prefix in site_catalog.catalog.exporter.prefixes
        )
        self.filtered: set[str] = set()  # names that some query requires a label of
        asked: dict[str, dict[Matcher, None]] = defaultdict(dict)
        for item in items:
            for need in (need for reading in item.readings for needs in reading.needs.values() for need in needs):
                asked[need.name] |= dict.fromkeys(need.matchers)
                self.filtered |= {need.name} if need.labels else set()
        self.foreign = frozenset(asked.keys() - self.known.keys())  # what users' own PromQL reads
        self.matchers = {
            name: tuple(dict.fromkeys((*site_catalog.settings.selector, *asked[name])))
            for name, site_catalog in self.known.items()
        }

    def owner(self, name: str) -> SiteCatalog | None:
        if site_catalog := self.known.get(name) or self.lookalikes.get(name):
            return site_catalog
        if not name.startswith(self.prefixes):
            return None
        return next(
            site_catalog
            for site_catalog in self.site_catalogs
            if name.startswith(site_catalog.catalog.exporter.prefixes)
        )
