"""Validated settings to a site: checks the names against what is known, and puts everything in one order."""

import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from dashgen.dsl.document import Json
from dashgen.dsl.site import (
    AlertSettings,
    CatalogSettings,
    CostSettings,
    ExporterSettings,
    GrafanaSettings,
    KubernetesSettings,
    MetricNames,
    ScrapeSettings,
    Site,
)
from dashgen.dsl.suggest import nearest, suggest
from dashgen.inputs.text import quote
from dashgen.settings import values
from dashgen.settings.known import KnownNames
from dashgen.settings.problems import Keys, Problems

ALERT_LABELS = ("severity", "catalog", "alertname")
NEUTRAL_LABELS = ("cluster", "node", "device", "model", "namespace", "pod", *ALERT_LABELS)


class SiteBuilder:
    def __init__(self, data: Json, folder: Path, known: KnownNames, problems: Problems) -> None:
        self._data = data
        self._folder = folder
        self._known = known
        self._problems = problems
        self._cluster_label: str = data.get("cluster_label", Site.cluster_label)
        self._reserved = {*NEUTRAL_LABELS, self._cluster_label}

    def site(self) -> Site:
        data = self._data
        if self._cluster_label != "cluster" and self._cluster_label in NEUTRAL_LABELS:
            self._problems.bad_value(("cluster_label",), "has another meaning on every result; choose another label")
        site = Site(
            catalogs=self._catalogs(),
            cluster_label=self._cluster_label,
            keep_labels=self._keep_labels(),
            alerts={name: self._alert(name) for name in self._names("alerts", "alert", self._known.alerts)},
            runbook_url=self._section((), runbook_url=values.url).get("runbook_url", ""),
            recording_rules=data.get("recording_rules", False),
            cost=CostSettings(**self._section(("cost",), currency=str.upper)),
            kubernetes=KubernetesSettings(**self._section(("kubernetes",))),
            grafana=GrafanaSettings(
                **self._section(("grafana",), folder=values.folder, url=values.url, ca_file=self._beside_settings)
            ),
            scrape={
                name: self._scrape(name) for name in self._names("scrape", "scrape target", self._known.scrape_targets)
            },
            exporter=ExporterSettings(**self._section(("dcgm_exporter",))),
        )
        return replace(site, outputs=self._outputs()) if "outputs" in data else site

    def _section(self, keys: Keys, /, **converters: Callable[[Any], Any]) -> Json:
        """The mapping at these keys, converted and sorted. A bad value is reported and left out."""
        section: Any = self._data
        for key in keys:
            section = section.get(key, {})
        result = {}
        for key, value in sorted(section.items()):
            try:
                result[key] = converters.get(key, _in_order)(value)
            except ValueError as error:
                self._problems.bad_value((*keys, key), str(error))
        return result

    def _names(self, section: str, noun: str, known: Collection[str]) -> list[str]:
        named = self._data.get(section, {})
        for name in named:
            if name not in known:
                self._problems.at_key((section, name), f"unknown {noun} {quote(name)}; {suggest(name, known)}")
        return [name for name in known if name in named]

    def _catalogs(self) -> Mapping[str, CatalogSettings] | None:
        if "catalogs" not in self._data:
            return None
        return {name: self._catalog(name) for name in self._names("catalogs", "catalog", self._known.exporters)}

    def _catalog(self, name: str) -> CatalogSettings:
        keys = ("catalogs", name)
        catalog = CatalogSettings(**self._section(keys, selector=values.selector, version=values.version))
        catalog = replace(catalog, metric_names=self._metric_names(name))
        schemes = self._known.exporters[name].label_schemes
        if catalog.label_scheme and catalog.label_scheme not in schemes:
            fix = suggest(catalog.label_scheme, schemes) if schemes else "it has only one, so remove the key"
            self._problems.bad_value((*keys, "label_scheme"), f"is no label scheme of {name}; {fix}")
        if mistake := self._known.exporters[name].mistake_in(catalog.version):
            self._problems.bad_value((*keys, "version"), mistake)
        if catalog.node_label in (self._cluster_label, *ALERT_LABELS):
            self._problems.bad_value(
                (*keys, "node_label"), "has another meaning; choose the label with the node's name"
            )
        return catalog

    def _metric_names(self, catalog: str) -> MetricNames:
        keys, known = ("catalogs", catalog, "metric_names"), self._known.metrics.get(catalog, ())
        given = self._section(keys)
        renamed = given.pop("renamed", {})
        for name in renamed:
            if name not in known:
                fix = (
                    f"did you mean {quote(close)}?" if (close := nearest(name, known, 0.8)) else "see `dashgen metrics`"
                )
                self._problems.at_key((*keys, "renamed", name), f"{catalog} serves no metric {quote(name)}; {fix}")
        return MetricNames(**given, renamed=tuple(renamed.items()))

    def _keep_labels(self) -> tuple[str, ...]:
        labels = self._data.get("keep_labels", [])
        for index, label in enumerate(labels):
            if label in self._reserved:
                self._problems.bad_value(("keep_labels", index), "is a label that dashgen sets itself; remove it")
        return tuple(sorted(set(labels)))

    def _alert(self, name: str) -> AlertSettings:
        keys = ("alerts", name)
        known = self._known.alerts[name]
        threshold = partial(values.threshold, alert=known)
        given = self._section(keys, threshold=threshold, **{"for": partial(values.wait, alert=known)})
        given["for_"] = given.pop("for", None)
        if given.get("models") and not known.per_model:
            self._problems.at_key((*keys, "models"), "this alert has no threshold per device model; remove 'models'")
        elif "models" in given:
            given["models"] = self._section((*keys, "models"), **dict.fromkeys(given["models"], threshold))
        for label in given.get("labels", {}):
            if label in self._reserved or label == "instance":
                fix = "use the key 'severity' beside 'labels'" if label == "severity" else "choose another name"
                self._problems.at_key((*keys, "labels", label), f"dashgen sets the label {label!r} itself; {fix}")
        return AlertSettings(**given)

    def _scrape(self, name: str) -> ScrapeSettings:
        return ScrapeSettings(**self._section(("scrape", name), interval=values.scrape_interval))

    def _outputs(self) -> tuple[str, ...]:
        chosen = self._data["outputs"]
        for index, name in enumerate(chosen):
            if name not in self._known.outputs:
                self._problems.bad_value(("outputs", index), f"is no output; {suggest(name, self._known.outputs)}")
        return tuple(name for name in self._known.outputs if name in chosen)

    def _beside_settings(self, path: str) -> str:
        return str(self._folder / os.path.expanduser(path))


def _in_order(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(sorted(set(value)))
    return dict(sorted(value.items())) if isinstance(value, dict) else value
