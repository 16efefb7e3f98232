"""Chooses the alerts and panels whose exporters the site runs."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from dashgen.build.builtin import DERIVED_PAGES, REPLACEABLE_PAGES
from dashgen.build.extensions import at_users_line
from dashgen.dashboards.fleet import fleet_dashboard, signal_node_page
from dashgen.dsl.alert import Alert
from dashgen.dsl.alternatives import can_run
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.dashboard import Dashboard, Row
from dashgen.dsl.errors import DashgenError, DeclarationError
from dashgen.dsl.extension import Extension
from dashgen.dsl.fleet import Fleet
from dashgen.dsl.origin import Origin
from dashgen.dsl.panel import Panel
from dashgen.dsl.query import Query
from dashgen.dsl.site import Site
from dashgen.dsl.site_panel import SitePanel
from dashgen.dsl.suggest import suggest


def chosen_alerts(extensions: Sequence[Extension], catalogs: Sequence[Catalog], site: Site) -> tuple[Alert, ...]:
    alerts = dict.fromkeys(alert for extension in extensions for alert in extension.alerts)
    return tuple(a for a in alerts if _can_run([a.when], a.origin, catalogs, site) and site.alert(a.name).enabled)


def chosen_dashboards(
    extensions: Sequence[Extension], catalogs: Sequence[Catalog], running: Sequence[Catalog], site: Site
) -> tuple[Dashboard, ...]:
    declared = list(dict.fromkeys(dashboard for extension in extensions for dashboard in extension.dashboards))
    taken = {page.name for page in declared if page not in REPLACEABLE_PAGES}
    declared = [page for page in declared if page not in REPLACEABLE_PAGES or page.name not in taken]
    fleet = Fleet(tuple(catalog for catalog in running if catalog.signals))
    names = {dashboard.name for dashboard in declared}
    derived = [signal_node_page(catalog) for catalog in fleet.catalogs if f"{catalog.name}-node" not in names]
    derived += filter(None, (make(running) for name, make in DERIVED_PAGES.items() if name not in names))
    dashboards = [*([fleet_dashboard(fleet, site.catalogs is not None)] if fleet.catalogs else []), *declared, *derived]
    names |= {"fleet", *DERIVED_PAGES, *(f"{catalog.name}-node" for catalog in catalogs if catalog.signals)}
    for extension in extensions:
        if unknown := sorted(extension.rows.keys() - names):
            reason = f"rows names the dashboard {unknown[0]!r}. Use one of: {', '.join(sorted(names))}."
            raise DeclarationError(reason, extension.origin)
        for alert in extension.alerts:
            _check_page(alert, names, dashboards)

    switched_off = {catalog.name for catalog in catalogs} - {catalog.name for catalog in running}
    chosen = []
    for dashboard in dashboards:
        if dashboard.section in switched_off:
            continue
        rows = [*dashboard.rows, *(row for e in extensions for row in e.rows.get(dashboard.name, ()))]
        kept = [row for row in (_runnable(row, catalogs, site) for row in rows) if row.panels]
        if _reads_exporters(kept) or not _reads_exporters(rows):
            chosen.append(replace(dashboard, rows=tuple(kept)))
    return tuple(chosen)


def _check_page(alert: Alert, names: Collection[str], dashboards: Sequence[Dashboard]) -> None:
    if alert.page and alert.page not in names:
        reason = f"alert {alert.name}: there is no page {alert.page!r}; {suggest(alert.page, sorted(names))}"
        raise DeclarationError(reason, alert.origin)
    for dashboard in dashboards:
        if dashboard.name == alert.page and (needed := dashboard.needs(alert.labels)):
            reason = f"alert {alert.name}: the page {alert.page!r} shows one {needed[0]}, and the alert names none."
            raise DeclarationError(f"{reason} Keep that label in the condition, or choose another page.", alert.origin)


def _runnable(row: Row, catalogs: Sequence[Catalog], site: Site) -> Row:
    panels = (panel for panel in row.panels if _can_run(panel.queries, panel.origin, catalogs, site))
    chosen = (_chosen(panel, site) if isinstance(panel, SitePanel) else panel for panel in panels)
    return replace(row, panels=tuple(panel for panel in chosen if panel is not None))


def _chosen(panel: SitePanel, site: Site) -> Panel | None:
    try:
        if panel.when and not panel.when(site):
            return None
        chosen = panel.choose(site)
    except DashgenError:
        raise
    except Exception as error:
        raise at_users_line(error, panel.origin) from error
    if not isinstance(chosen, Panel):
        raise DeclarationError(f"panel {panel.title!r}: choose must return a panel.", panel.origin)
    return chosen


def _reads_exporters(rows: Iterable[Row]) -> bool:
    return any(query.exporters for row in rows for panel in row.panels for query in panel.queries)


def _can_run(queries: Sequence[Query], origin: Origin, catalogs: Sequence[Catalog], site: Site) -> bool:
    names = {exporter.name for query in queries for exporter in query.exporters}
    if unknown := sorted(names - {catalog.name for catalog in catalogs}):
        reason = f"this reads the exporter {unknown[0]!r}, which has no catalog. Add one to Extension(catalogs=...)."
        raise DeclarationError(reason, origin)
    return all(can_run(query, site) for query in queries)
