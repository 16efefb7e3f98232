"""What the catalogs, the settings and the recording rules say about stored series."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

from dashgen.dsl.catalog import Catalog
from dashgen.dsl.exporter import TARGET_LABELS, Exporter
from dashgen.dsl.metric import Exposed, Kind, MetricFacts
from dashgen.dsl.selection import stored_name
from dashgen.dsl.site import Site
from dashgen.expr.tree import Selector
from dashgen.promql.labels import EVERY, UNKNOWN, Labels, LabelSet, after_matchers, only
from dashgen.promql.quantities import ONE, Quantities, Quantity, quantity_of


class CataloguedMetric(NamedTuple):
    metric: MetricFacts
    exposed: Exposed


class Recorded(NamedTuple):
    labels: Labels
    quantities: Quantities


@lru_cache(maxsize=1024)
def _with_exported(names: frozenset[str]) -> LabelSet:
    return only([*names, *(f"exported_{label}" for label in names)])


class Knowledge:
    def __init__(self, catalogs: Sequence[Catalog], site: Site) -> None:
        self.site = site
        self.catalogs = catalogs
        self.exporters = [catalog.exporter for catalog in catalogs]
        self.metrics: dict[str, CataloguedMetric] = {}
        self.recorded: dict[str, list[Recorded]] = {}
        self.unconfirmed: set[MetricFacts] = set()  # markers that nothing shows to be served; see in_doubt()
        self._shared_labels: dict[str, frozenset[str]] = {}
        self._stored: dict[str, Labels] = {}
        self._quantities: dict[str, Quantities] = {}
        for catalog in catalogs:
            for metric in catalog.metrics:
                for exposed in metric.exposed:
                    self.metrics.setdefault(exposed.name, CataloguedMetric(metric, exposed))
                    self.metrics.setdefault(stored_name(metric, exposed, site), CataloguedMetric(metric, exposed))
            added = [name.name for metric in catalog.metrics if metric.kind == Kind.LABEL for name in metric.exposed]
            self._shared_labels[catalog.name] = self._on_any_series(catalog.exporter).union(added)

    def catalogued(self, selector: Selector) -> list[CataloguedMetric]:
        return [self.metrics[name] for name in selector.names if name in self.metrics]

    def in_doubt(self, name: str) -> bool:
        """Whether this catalogued name may just as well come from other software, with other labels."""
        return self.metrics[name].metric.only_with in self.unconfirmed

    def record(self, name: str, series: Recorded) -> None:
        self.recorded.setdefault(name, []).append(series)
        self._stored.pop(name, None)  # an earlier rule may have read it
        self._quantities.pop(name, None)

    def stored_as(self, *neutral: str) -> frozenset[str]:
        """These neutral labels, and every stored label that carries one of them."""
        labels = (label for exporter in self.exporters for label in exporter.labels if label.name in neutral)
        return frozenset(source.name for label in labels for source in label.sources).union(neutral)

    def stored_labels(self, selector: Selector) -> Labels:
        """The labels of the metric, whatever the selector's matchers ask for."""
        found = None
        for name in selector.names:
            own = self._stored.get(name) or self._stored.setdefault(name, self._labels_of(name))
            found = found.either(own) if found else own
        return found or UNKNOWN

    def labels(self, selector: Selector) -> Labels:
        return after_matchers(self.stored_labels(selector), selector.matchers)

    def quantities(self, selector: Selector) -> Quantities:
        if len(selector.names) != 1:
            return ()
        (name,) = selector.names
        if name not in self._quantities:
            self._quantities[name] = self._quantities_of(name)
        return self._quantities[name]

    def _on_any_series(self, exporter: Exporter) -> frozenset[str]:
        settings = self.site.catalog(exporter.name)
        sources = (source.name for label in exporter.labels for source in label.sources)
        from_site = (self.site.cluster_label, settings.node_label, *self.site.keep_labels)
        matched = (*(matcher.label for matcher in settings.selector), self.site.kubernetes.stored_team_label)
        return frozenset(("__name__", *TARGET_LABELS, *sources, *from_site, *matched)) - {""}

    def _labels_of(self, name: str) -> Labels:
        if name in self.metrics and not self.in_doubt(name):
            metric, exposed = self.metrics[name]
            own = {label for spelling in metric.exposed for label in spelling.labels}
            expected = _with_exported(self._shared_labels.get(metric.exporter.name, frozenset()).union(own))
            return Labels(EVERY, expected, frozenset(("job", "instance", *exposed.labels)))
        if name in self.recorded:
            recorded = reduce(Labels.either, (series.labels for series in self.recorded[name]))
            return Labels(EVERY, recorded.expected | only(["__name__", self.site.cluster_label]), recorded.usual)
        return UNKNOWN

    def _quantities_of(self, name: str) -> Quantities:
        if name in self.metrics:
            metric, exposed = self.metrics[name]
            if metric.kind == Kind.INFO:
                return (Quantity(ONE, 1, name),)
            return quantity_of(exposed.unit, name) if metric.kind in (Kind.GAUGE, Kind.COUNTER) else ()
        rules = [series.quantities for series in self.recorded.get(name, ())]
        agreed = rules and all(len(found) == 1 and found[0][:2] == rules[0][0][:2] for found in rules)
        return (rules[0][0]._replace(metric=name, bounded=False),) if agreed else ()
