"""A site: the checked content of dashgen.yaml."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from dashgen.dsl.exporter import Exporter
from dashgen.dsl.version import Version
from dashgen.expr.tree import Matcher as Matcher

Severity = Literal["critical", "warning", "info"]
SEVERITIES: tuple[str, ...] = get_args(Severity)  # the gravest first
Exclusion = tuple[Matcher, ...]  # an alert that passes all of them is not raised

TEAM = "team"


@dataclass(frozen=True)
class MetricNames:
    """How a pipeline changes an exporter's metric names before they are stored."""

    counter_suffix: str = ""
    lower_case: bool = False
    renamed: tuple[tuple[str, str], ...] = ()  # the served and the stored name, where the two rules do not give it

    def stored(self, name: str, is_counter: bool) -> str:
        by_rule = name.removesuffix(self.counter_suffix) + self.counter_suffix if is_counter else name
        return dict(self.renamed).get(name, by_rule.lower() if self.lower_case else by_rule)


@dataclass(frozen=True)
class CatalogSettings:
    selector: tuple[Matcher, ...] = ()
    node_label: str = ""
    version: Version | None = None
    label_scheme: str = ""
    metric_names: MetricNames = MetricNames()
    options: Mapping[str, Any] = field(default_factory=dict)  # the keys that only this exporter takes


@dataclass(frozen=True)
class AlertSettings:
    enabled: bool = True
    threshold: float | None = None
    models: Mapping[str, float] = field(default_factory=dict)  # thresholds by exact model name
    for_: str | None = None
    severity: Severity | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    clusters: Mapping[str, float] = field(default_factory=dict)  # thresholds by exact cluster name; a model's wins
    annotations: Mapping[str, str] = field(default_factory=dict)
    runbook_url: str = ""
    exclude: tuple[Exclusion, ...] = ()


@dataclass(frozen=True)
class KubernetesSettings:
    namespace: str = "monitoring"
    labels: Mapping[str, str] = field(default_factory=dict)
    sidecar_labels: Mapping[str, str] = field(default_factory=lambda: {"grafana_dashboard": "1"})
    folder_annotation: str = "grafana_folder"  # where the sidecar reads a dashboard's folder
    grafana_labels: Mapping[str, str] = field(default_factory=lambda: {"dashboards": "grafana"})
    team_label: str = ""  # the namespace label that names its team
    quiet_cordoned: bool = False

    @property
    def stored_team_label(self) -> str:
        """As kube-state-metrics spells it, or empty."""
        return self.team_label and "label_" + re.sub(r"(?<=[a-z0-9])(?=[A-Z])|\W", "_", self.team_label).lower()


@dataclass(frozen=True)
class ScrapeSettings:
    """Where one exporter runs. What is left empty is as its vendor installs it."""

    namespace: str = ""
    pod_labels: Mapping[str, str] = field(default_factory=dict)
    service_labels: Mapping[str, str] = field(default_factory=dict)
    port: int | None = None
    interval: str = "30s"
    hosts: tuple[str, ...] = ()  # machines to scrape in place of pods


@dataclass(frozen=True)
class ExporterSettings:
    """The exporter that dashgen itself deploys. What is left empty comes from the preset."""

    preset: str = "bare-metal"
    image: str = ""
    driver_path: str = ""
    node_selector: Mapping[str, str] = field(default_factory=dict)
    version: Version | None = None  # spells its list of fields, and pins no query


@dataclass(frozen=True)
class GrafanaSettings:
    folder: str = "Accelerators"  # "a/b" is b inside a
    url: str = ""  # no trailing slash
    uid_prefix: str = "dashgen"
    datasource: str = ""  # the name of the data source that dashboards open on
    org_id: int | None = None
    ca_file: str = ""
    provisioning_path: str = "/var/lib/grafana/dashboards/dashgen"  # where Grafana sees provisioning/dashboards


@dataclass(frozen=True)
class CostSettings:
    device_hour: float | None = None  # the price of one device for one hour
    currency: str = "USD"
    models: Mapping[str, float] = field(default_factory=dict)  # prices by exact model name; they win over device_hour

    @property
    def has_prices(self) -> bool:
        return self.device_hour is not None or bool(self.models)


@dataclass(frozen=True)
class Site:
    catalogs: Mapping[str, CatalogSettings] | None = None  # None: every catalog, with defaults
    cluster_label: str = "cluster"
    keep_labels: tuple[str, ...] = ()  # more stored labels to keep on alerts
    alerts: Mapping[str, AlertSettings] = field(default_factory=dict)
    runbook_url: str = ""  # no trailing slash
    recording_rules: bool = False
    cost: CostSettings = CostSettings()
    kubernetes: KubernetesSettings = KubernetesSettings()
    grafana: GrafanaSettings = GrafanaSettings()
    outputs: tuple[str, ...] = ("dashboards", "rules", "runbooks")
    scrape: Mapping[str, ScrapeSettings] = field(default_factory=dict)  # by scrape target
    exporter: ExporterSettings = ExporterSettings()
    alert_labels: Mapping[str, str] = field(default_factory=dict)
    teams: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # regexes for namespaces and accounts
    exclude: tuple[Exclusion, ...] = ()
    displaced: tuple[Exporter, ...] = ()  # built-in exporters whose name an extension has taken

    @property
    def has_teams(self) -> bool:
        return bool(self.teams or self.kubernetes.team_label)

    @property
    def exact_names(self) -> bool:
        """Google Managed Prometheus refuses a regex on a metric's name, also from a dashboard."""
        return "gmp-rules" in self.outputs or "pod-monitorings" in self.outputs

    def runs(self, catalog: str | Exporter) -> bool:
        if isinstance(catalog, Exporter):
            return catalog not in self.displaced and self.runs(catalog.name)
        return self.catalogs is None or catalog in self.catalogs

    def catalog(self, name: str) -> CatalogSettings:
        return (self.catalogs or {}).get(name, _DEFAULT_CATALOG)

    def alert(self, name: str) -> AlertSettings:
        return self.alerts.get(name, _DEFAULT_ALERT)

    def uid(self, dashboard: str) -> str:
        return f"{self.grafana.uid_prefix}-{dashboard}"


_DEFAULT_CATALOG = CatalogSettings()
_DEFAULT_ALERT = AlertSettings()
