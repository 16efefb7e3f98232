"""From a settings file to everything that a build needs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from dashgen.build.builtin import BUILT_IN, REPLACEABLE_CATALOGS, cordoned, namespace_teams, with_vendor_defaults
from dashgen.build.compose import chosen_alerts, chosen_dashboards
from dashgen.build.extensions import ExtensionLoader
from dashgen.build.outputs import OUTPUTS
from dashgen.dsl import units
from dashgen.dsl.alert import Alert
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.dashboard import Dashboard, Row
from dashgen.dsl.document import Documents
from dashgen.dsl.errors import DashgenError, DeclarationError
from dashgen.dsl.extension import Extension
from dashgen.dsl.lowered import Context
from dashgen.dsl.panel import Stat
from dashgen.dsl.panel_limits import with_limits
from dashgen.dsl.query import Query
from dashgen.dsl.signals import ALL_SIGNALS
from dashgen.dsl.site import Site
from dashgen.dsl.site_alert import SiteAlert
from dashgen.dsl.team_filter import with_team_filter
from dashgen.dsl.teams import team_sources
from dashgen.dsl.version_pin import can_outgrow, version_mismatch
from dashgen.dsl.withheld import due_times
from dashgen.render.alert_settings import exclusions
from dashgen.settings.known import KnownAlert, KnownNames
from dashgen.settings.read import read_settings


@dataclass(frozen=True)
class Project:
    site: Site
    catalogs: tuple[Catalog, ...]  # every known one, whether the site runs it or not
    alerts: tuple[Alert, ...]  # those that the site gets
    dashboards: tuple[Dashboard, ...]  # likewise
    alert_of: Mapping[int, str]  # which alert's settings each Threshold follows, by its id(); disabled ones too
    namespace_teams: Query | None = None  # where a namespace label names the team
    settings_file: Path | None = None  # None: the site has the defaults
    warnings: tuple[str, ...] = ()  # about the settings
    due_times: Mapping[str, Query] = field(default_factory=dict)  # of the alerts that may be held back, by catalog

    @property
    def running(self) -> tuple[Catalog, ...]:
        return tuple(catalog for catalog in self.catalogs if self.site.runs(catalog.name))


def load(config: Path | None = None) -> Project:
    settings = read_settings(config)
    loader = ExtensionLoader(Path())
    own = [loader.load(entry.name, entry.place, entry.folder) for entry in settings.extensions]
    extensions = with_built_ins(own)
    known = known_to(extensions)
    site = with_vendor_defaults(settings.site(known))
    project = replace(assemble(site, extensions), settings_file=settings.path, warnings=settings.warnings(site, known))
    for catalog in _catalogs(own):
        if catalog in project.running:
            _check_signals(catalog, project)
    return project


def with_built_ins(own: Sequence[Extension]) -> tuple[Extension, ...]:
    taken = {catalog.name for extension in own if extension not in BUILT_IN for catalog in extension.catalogs}
    displaced = [each for each in REPLACEABLE_CATALOGS if each.catalogs[0].name in taken]
    return tuple(dict.fromkeys((*(each for each in BUILT_IN if each not in displaced), *own)))


def _check_signals(catalog: Catalog, project: Project) -> None:
    """Checks a user's signals alone, or a mistake in one would be reported at every built-in panel that draws it."""
    from dashgen.checks.build import check_build
    from dashgen.render.dashboard import render_dashboard

    if not (signals := catalog.signals):
        return
    panels = tuple(
        Stat(f"signal {signal.field}", "A probe.", query, origin=signals.origin)
        for signal in ALL_SIGNALS
        if (query := signals.get(signal)) is not None
    )
    probe = Dashboard(catalog.name, "Signals", "A probe.", (Row("", panels),), origin=signals.origin)
    documents = Documents((render_dashboard(probe, {probe.name: probe}, Context(project.site)),), (), {})
    for finding in check_build(documents, project.catalogs, project.site):
        if finding.level == "error":
            raise DashgenError(str(finding))


def assemble(site: Site, extensions: Sequence[Extension] = BUILT_IN) -> Project:
    catalogs = _catalogs(extensions)
    built_in = (each.catalogs[0] for each in REPLACEABLE_CATALOGS)
    if displaced := tuple(catalog.exporter for catalog in built_in if catalog not in catalogs):
        site = replace(site, displaced=displaced)
    running = tuple(catalog for catalog in catalogs if site.runs(catalog.name))
    alerts = [a.adapt(a, site) if isinstance(a, SiteAlert) else a for a in chosen_alerts(extensions, catalogs, site)]
    mismatch = version_mismatch(running)
    if site.alert(mismatch.name).enabled and any(can_outgrow(catalog, site) for catalog in running):
        alerts.append(mismatch)
    due = _due_times(alerts, site)
    alerts = [_unless_cordoned(alert, catalogs) if _is_quietened(alert, site) else alert for alert in alerts]
    teams = namespace_teams(site.kubernetes.stored_team_label) if site.kubernetes.team_label else None
    pages = chosen_dashboards(extensions, catalogs, running, site)
    dashboards = (with_limits(with_team_filter(page, site, teams), site) for page in pages)
    declared = (alert for extension in extensions for alert in extension.alerts)
    alert_of = {id(alert.bound.threshold): alert.name for alert in reversed(list(declared)) if alert.bound}
    return Project(site, catalogs, tuple(alerts), tuple(dashboards), alert_of, teams, due_times=due)


def _due_times(alerts: Sequence[Alert], site: Site) -> dict[str, Query]:
    by_catalog: dict[str, list[Alert]] = {}
    for alert in alerts:
        counts_as_fault = "node" in alert.labels and alert.severity_at(site) != "info"
        if counts_as_fault and (exclusions(alert, site) or _is_quietened(alert, site)):
            by_catalog.setdefault(alert.catalog, []).append(alert)
    return {catalog: due_times(catalog, own, site) for catalog, own in by_catalog.items()}


def _is_quietened(alert: Alert, site: Site) -> bool:
    """Kubernetes's own alerts know of cordons already, and some are about them."""
    return site.kubernetes.quiet_cordoned and "node" in alert.labels and alert.catalog != "kubernetes"


def _unless_cordoned(alert: Alert, catalogs: Sequence[Catalog]) -> Alert:
    node_names = next((catalog.node_names for catalog in catalogs if catalog.name == alert.catalog), None)
    quiet = alert.when.unless(cordoned(node_names).named("The settings quieten cordoned nodes."), on=("node",))
    return replace(alert, when=alert.when.derive(quiet.printer))  # it keeps its exporters, and so its rule file


def known_to(extensions: Sequence[Extension]) -> KnownNames:
    catalogs = _catalogs(extensions)
    exporters = {catalog.name: catalog.exporter for catalog in catalogs}
    declared = (*(alert for extension in extensions for alert in extension.alerts), version_mismatch(catalogs))
    alerts = {alert.name: _known(alert) for alert in declared}
    scrape_keys = dict.fromkeys(target.key for catalog in catalogs for target in catalog.targets)
    metrics = {catalog.name: [e.name for metric in catalog.metrics for e in metric.exposed] for catalog in catalogs}
    return KnownNames(exporters, alerts, OUTPUTS, tuple(scrape_keys), metrics)


def _catalogs(extensions: Sequence[Extension]) -> tuple[Catalog, ...]:
    by_name: dict[str, Catalog] = {}
    for catalog in (catalog for extension in extensions for catalog in extension.catalogs):
        first = by_name.setdefault(catalog.name, catalog)
        if first is not catalog:
            reason = f"the catalog {catalog.name!r} is already declared at {first.origin}. Rename its exporter."
            raise DeclarationError(reason, catalog.origin)
    _check_target_names(by_name.values())
    return tuple(by_name.values())


def _check_target_names(catalogs: Iterable[Catalog]) -> None:
    """Targets of one name would overwrite each other's files. Only those of one catalog may share their settings."""
    owners: dict[str, str] = {}
    for catalog in catalogs:
        names = [target.name for target in catalog.targets]
        shared_keys = dict.fromkeys(target.key for target in catalog.targets if target.key not in names)
        for name in (*names, *shared_keys):
            if name in owners:
                reason = f"the catalog {owners[name]} already has a scrape target {name!r}. Choose another name."
                raise DeclarationError(reason, catalog.origin)
            owners[name] = catalog.name


def _known(alert: Alert) -> KnownAlert:
    bound = alert.bound
    sources = team_sources(alert.when, alert.labels)
    catalogs = tuple(exporter.name for exporter in alert.when.exporters)
    known = KnownAlert(
        lasts=alert.lasts, labels=alert.labels, of_workload=bool(sources), catalogs=catalogs, catalog=alert.catalog
    )
    if bound is None:
        return known
    maximum = bound.threshold.maximum or (1 if bound.unit == units.RATIO and bound.threshold.value <= 1 else None)
    per_model = all(each.per_model for each in alert.when.bounds)
    return replace(known, threshold_unit=bound.unit, per_model=per_model, threshold_max=maximum)
