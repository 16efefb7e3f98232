"""Validated settings to a site: checks the names against what is known, and puts everything in one order."""

import os
from collections.abc import Collection, Mapping
from dataclasses import fields, replace
from pathlib import Path

from dashgen.dsl.document import Json
from dashgen.dsl.site import (
    TEAM,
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
from dashgen.inputs.tree import Node
from dashgen.settings import values
from dashgen.settings.alerting import ALERT_LABELS, NEUTRAL_LABELS, AlertReader, read_teams
from dashgen.settings.known import KnownNames
from dashgen.settings.problems import Problems
from dashgen.settings.section import Sections

_COMMON_KEYS = {field.name for field in fields(CatalogSettings)}


class SiteBuilder:
    def __init__(self, data: Json, root: Node, known: KnownNames, problems: Problems) -> None:
        self._data = data
        self._root = root
        self._sections = Sections(data, problems)
        self._section = self._sections.mapping
        self._known = known
        self._problems = problems
        self._cluster_label: str = data.get("cluster_label", Site.cluster_label)
        self._reserved = {*NEUTRAL_LABELS, self._cluster_label}

    def site(self) -> Site:
        data = self._data
        if self._cluster_label != "cluster" and self._cluster_label in NEUTRAL_LABELS:
            self._problems.bad_value(("cluster_label",), "has another meaning on every result; choose another label")
        top = self._section((), runbook_url=values.url, cluster_label=values.label_name)
        site = Site(
            catalogs=self._catalogs(),
            cluster_label=self._cluster_label,
            keep_labels=self._keep_labels(),
            teams=read_teams(self._sections),
            runbook_url=top.get("runbook_url", ""),
            recording_rules=data.get("recording_rules", False),
            cost=CostSettings(**self._section(("cost",), currency=str.upper)),
            kubernetes=KubernetesSettings(**self._section(("kubernetes",))),
            grafana=GrafanaSettings(
                **self._section(("grafana",), folder=values.folder, url=values.url, ca_file=self._ca_file)
            ),
            scrape={
                name: self._scrape(name) for name in self._names("scrape", "scrape target", self._known.scrape_targets)
            },
            exporter=ExporterSettings(**self._section(("dcgm_exporter",), version=values.version)),
        )
        if "outputs" in data:
            site = replace(site, outputs=self._outputs())
        for key in ("team_label", "quiet_cordoned"):
            if getattr(site.kubernetes, key) and not site.runs("kubernetes"):
                reason = f"{key} reads kube-state-metrics; add kubernetes: {{}} under 'catalogs'"
                self._problems.at_key(("kubernetes", key), reason)
        if site.has_teams and TEAM in site.keep_labels:
            place = ("keep_labels", data["keep_labels"].index(TEAM))
            self._problems.bad_value(place, "is the label that `teams` sets; remove one of the two")
        reader = AlertReader(self._sections, self._known, site)
        alerts = {name: reader.alert(name) for name in self._names("alerts", "alert", self._known.alerts)}
        return replace(site, alerts=alerts, alert_labels=reader.labels(), exclude=reader.exclusions())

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
        given = self._section(keys, selector=values.selector, version=values.version, node_label=values.label_name)
        options = {key: given.pop(key) for key in sorted(given.keys() - _COMMON_KEYS)}
        for key in options.keys() - self._known.exporters[name].options:
            takers = " or ".join(other for other, each in self._known.exporters.items() if key in each.options)
            self._problems.at_key((*keys, key), f"{name} does not take the key {key!r}; it belongs under {takers}")
        catalog = CatalogSettings(**given, options=options)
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
        return tuple(sorted(set(self._sections.items(("keep_labels",), values.label_name))))

    def _scrape(self, name: str) -> ScrapeSettings:
        return ScrapeSettings(**self._section(("scrape", name), interval=values.scrape_interval))

    def _outputs(self) -> tuple[str, ...]:
        chosen = self._data["outputs"]
        for index, name in enumerate(chosen):
            if name not in self._known.outputs:
                self._problems.bad_value(("outputs", index), f"is no output; {suggest(name, self._known.outputs)}")
        return tuple(name for name in self._known.outputs if name in chosen)

    def _ca_file(self, path: str) -> str:
        typed_in = Path(self._root.find(("grafana", "ca_file")).position.file)
        return str(typed_in.parent / os.path.expanduser(path))
