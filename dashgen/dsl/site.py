"""A site: the checked content of dashgen.yaml."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from dashgen.dsl.version import Version

Severity = Literal["critical", "warning", "info"]


class Matcher(NamedTuple):
    label: str
    op: str  # =, !=, =~ or !~
    value: str


@dataclass(frozen=True)
class CatalogSettings:
    selector: tuple[Matcher, ...] = ()
    node_label: str = ""
    version: Version | None = None
    label_scheme: str = ""


@dataclass(frozen=True)
class AlertSettings:
    enabled: bool = True
    threshold: float | None = None
    models: Mapping[str, float] = field(default_factory=dict)  # thresholds by exact model name
    for_: str | None = None
    severity: Severity | None = None
    labels: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class KubernetesSettings:
    namespace: str = "monitoring"
    labels: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class GrafanaSettings:
    folder: str = "Accelerators"  # "a/b" is b inside a
    url: str = ""  # no trailing slash
    uid_prefix: str = "dashgen"
    datasource: str = ""  # the name of the data source that dashboards open on
    org_id: int | None = None
    ca_file: str = ""


@dataclass(frozen=True)
class CostSettings:
    device_hour: float | None = None  # the price of one device for one hour
    currency: str = "USD"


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

    def runs(self, catalog: str) -> bool:
        return self.catalogs is None or catalog in self.catalogs

    def catalog(self, name: str) -> CatalogSettings:
        return (self.catalogs or {}).get(name, _DEFAULT_CATALOG)

    def alert(self, name: str) -> AlertSettings:
        return self.alerts.get(name, _DEFAULT_ALERT)

    def uid(self, dashboard: str) -> str:
        return f"{self.grafana.uid_prefix}-{dashboard}"


_DEFAULT_CATALOG = CatalogSettings()
_DEFAULT_ALERT = AlertSettings()
