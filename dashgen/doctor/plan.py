"""Which names, labels and matchers to record, worked out before any series is read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from dashgen.doctor.changed_names import with_other_suffixes
from dashgen.doctor.queries import AlertOrPanel
from dashgen.dsl.absence import Partitioned, Unconfigured
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.exporter import TARGET_LABELS, WORKLOAD_LABELS
from dashgen.dsl.lowered import CLUSTER
from dashgen.dsl.metric import Exposed, Kind, MetricFacts
from dashgen.dsl.selection import stored_name
from dashgen.dsl.site import CatalogSettings, Matcher, Site
from dashgen.dsl.threshold import threshold_filters

# Where sites commonly keep a node's and a cluster's name.
NODE_LABELS = ("node", "kubernetes_node", "node_name", "nodename", "k8s_node_name", "kubernetes_io_hostname")
CLUSTER_LABELS = ("cluster", "cluster_name", "k8s_cluster", "k8s_cluster_name", "kubernetes_cluster")


@dataclass(frozen=True, eq=False)
class SiteCatalog:
    """One catalog at one site."""

    catalog: Catalog
    site: Site

    @property
    def settings(self) -> CatalogSettings:
        return self.site.catalog(self.name)

    @property
    def name(self) -> str:
        return self.catalog.name

    def stored(self, metric: MetricFacts, exposed: Exposed) -> str:
        """The name that the site's queries read."""
        return stored_name(metric, exposed, self.site)

    @cached_property
    def _certain(self) -> dict[str, tuple[MetricFacts, Exposed]]:
        pairs = [(metric, exposed) for metric in self.catalog.metrics for exposed in metric.exposed]
        return {pair[1].name: pair for pair in pairs} | {self.stored(*pair): pair for pair in pairs}

    @cached_property
    def _recognised(self) -> dict[str, tuple[MetricFacts, Exposed]]:
        pairs = [pair for pair in self._certain.values() if pair[0].kind != Kind.LABEL]
        changed = {name: pair for pair in pairs for name in with_other_suffixes(*pair)}
        changed |= {pair[1].name.lower(): pair for pair in pairs}
        taken = {*self._certain, *self.catalog.exporter.lookalikes}
        return self._certain | {name: pair for name, pair in changed.items() if name not in taken}

    @cached_property
    def metrics(self) -> dict[str, MetricFacts]:
        """By every name that one may be stored under, also after a pipeline has changed it."""
        return {name: metric for name, (metric, _) in self._recognised.items()}

    @cached_property
    def served(self) -> dict[str, Exposed]:
        """For each of those names, what the exporter served."""
        return {name: exposed for name, (_, exposed) in self._recognised.items()}

    def is_guess(self, name: str) -> bool:
        """Whether neither the catalog nor the settings have this name."""
        return name not in self._certain

    @cached_property
    def markers(self) -> dict[str, None]:
        return {name: None for marker in self.catalog.markers for name in self.metrics if self.metrics[name] is marker}

    @cached_property
    def on_every_device(self) -> frozenset[str]:
        """The names that have a series for each device that the markers list."""

        def device_labels(name: str) -> frozenset[str]:
            return frozenset(self.served[name].labels).intersection(self.device_labels)

        compared = self.catalog.signals and self.catalog.advice.compare_devices
        keys = {device_labels(marker) for marker in self.markers} if compared else set()
        return frozenset(
            name
            for name, metric in self.metrics.items()
            if device_labels(name) in keys - {frozenset()}
            and not metric.family
            and (not metric.absent_when or isinstance(metric.absence, Partitioned))
        )

    @cached_property
    def lowered_labels(self) -> dict[str, str]:
        """The labels that queries group by, by their form in lower case where the exporter never uses that."""
        read = (*self.node_labels, *self.model_labels, *self.device_labels, *self.catalog.exporter.part_key)
        return {
            label.lower(): label for label in read if label in self.own_labels and label.lower() not in self.own_labels
        }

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
    def model_labels(self) -> tuple[str, ...]:
        return self.sources("model")

    @cached_property
    def device_labels(self) -> tuple[str, ...]:
        return tuple(name for neutral in self.catalog.exporter.device_key for name in self.sources(neutral))

    @cached_property
    def workload_labels(self) -> tuple[str, ...]:
        return tuple(name for neutral in WORKLOAD_LABELS for name in self.sources(neutral))

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The labels whose first few values are recorded for each target."""
        exporter = self.catalog.exporter
        names = (
            *(source.name for label in exporter.labels for source in label.sources if source.since or source.until),
            *(name for name, metric in self.metrics.items() if metric.kind == Kind.LABEL),
            *(*self.node_labels, *self.model_labels, *self.device_labels, *exporter.part_key),
            *(*self.workload_labels, *NODE_LABELS, *CLUSTER_LABELS, "job", "instance", self.settings.node_label),
            *(matcher.label for matcher in self.settings.selector),
            *(f"exported_{name}" for name in self.node_labels),
            *(*exporter.optional_labels_since, *exporter.labels_since, exporter.version_label),
            *self.lowered_labels,
        )
        return tuple(filter(None, dict.fromkeys(names)))

    @cached_property
    def threshold_matchers(self) -> frozenset[Matcher]:
        """Those that only choose a model's or a cluster's threshold. What fails one passes another branch."""
        return frozenset(
            Matcher(stored, op, regex)
            for label, op, value in threshold_filters(self.site)
            for stored in ((self.site.cluster_label,) if label == CLUSTER else self.sources(label))
            for regex in (value, f"{value}|")  # the second is for a label with several spellings
        ).difference(self.settings.selector)

    def set_by_scrape(self, label: str) -> bool:
        """Whether a label is Prometheus's to add, so that an exporter's own output cannot show it."""
        return label in TARGET_LABELS or label not in self.own_labels


class ReadPlan:
    def __init__(self, catalogs: Sequence[Catalog], site: Site, items: Iterable[AlertOrPanel] = ()) -> None:
        self.site = site
        self.site_catalogs = tuple(SiteCatalog(catalog, site) for catalog in catalogs)
        self.known = {
            name: site_catalog for site_catalog in reversed(self.site_catalogs) for name in site_catalog.metrics
        }
        self.known |= {
            name: each for each in reversed(self.site_catalogs) for name in each.metrics if not each.is_guess(name)
        }
        self.lookalikes = {
            name: site_catalog
            for site_catalog in self.site_catalogs
            for name in site_catalog.catalog.exporter.lookalikes
        }
        self.prefixes = tuple(
            prefix for site_catalog in self.site_catalogs for prefix in site_catalog.catalog.exporter.prefixes
        )
        self.zero_is_absent = frozenset(
            name for name, each in self.known.items() if isinstance(each.metrics[name].absence, Unconfigured)
        )
        self.filtered: set[str] = set()  # names that some query requires a label of
        asked: dict[str, dict[Matcher, None]] = defaultdict(dict)
        for item in items:
            for need in (need for reading in item.readings for needs in reading.needs.values() for need in needs):
                asked[need.name] |= dict.fromkeys(need.matchers)
                self.filtered |= {need.name} if need.labels else set()
        self.asked = frozenset(asked)
        self.foreign = frozenset(asked.keys() - self.known.keys())  # what users' own PromQL reads
        self.matchers = {
            name: tuple(dict.fromkeys((*site_catalog.settings.selector, *asked.get(name, ()))))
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
