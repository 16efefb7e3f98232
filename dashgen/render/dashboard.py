"""A dashboard as Grafana's classic model."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count

from dashgen.dsl.dashboard import Annotation, Dashboard
from dashgen.dsl.document import DashboardDocument, Declared, Json, Place
from dashgen.dsl.lowered import CLUSTER, Context
from dashgen.dsl.origin import Origin
from dashgen.dsl.query import Query
from dashgen.dsl.site import GrafanaSettings
from dashgen.expr.tree import Expr
from dashgen.render import grafanalib_adapter as grafana
from dashgen.render.layout import COLUMNS, positions
from dashgen.render.page import Page, labels_in, legend_format
from dashgen.render.panels import render_panel
from dashgen.render.variables import filters, render_variables, values_query

FLEET = "fleet"  # the dashboard that all others link back to


def render_dashboard(dashboard: Dashboard, others: Mapping[str, Dashboard], context: Context) -> DashboardDocument:
    site = context.site
    page = Page(dashboard, replace(context, filters=filters(dashboard)), others)
    declared: dict[Place, Declared] = {("dashboard",): Declared(dashboard.origin)}
    for name in ("datasource", CLUSTER):
        declared["variable", name] = Declared(dashboard.origin, across_clusters=True)
    for variable in dashboard.variables:
        metrics = values_query(variable).metrics
        declared["variable", variable.label] = Declared(variable.origin, metrics=metrics, across_clusters=True)
    for annotation in dashboard.annotations:
        declared["annotation", annotation.name] = _declared(annotation.query, annotation.origin)

    prefix = site.grafana.uid_prefix
    # Old servers need unique titles, and people need to tell two sites apart.
    title = dashboard.title if prefix == GrafanaSettings.uid_prefix else f"{dashboard.title} ({prefix})"
    content: Json = {
        "links": _links(page),
        "templating": {"list": render_variables(dashboard, context)},
        "annotations": {"list": [_annotation(annotation, page) for annotation in dashboard.annotations]},
        "panels": _panels(page, declared),
    }
    if dashboard.time_range:
        content |= {"time": {"from": f"now-{dashboard.time_range}", "to": "now"}, "refresh": ""}
    tags = ("dashgen", dashboard.section)
    model = grafana.dashboard(site.uid(dashboard.name), title, dashboard.description, tags, content)
    return DashboardDocument(model, declared)


def _declared(query: Query, origin: Origin, expr: Expr | None = None) -> Declared:
    return Declared(origin, query.unit, query.metrics, query.across_clusters, expr)


def _panels(page: Page, declared: dict[Place, Declared]) -> list[Json]:
    models: list[Json] = []
    ids, top = count(1), 0
    for row in page.dashboard.rows:
        headed = bool(row.title or models)
        heading = {"id": next(ids), "gridPos": {"h": 1, "w": COLUMNS, "x": 0, "y": top}} if headed else {}
        places, bottom = positions(row.panels, top + headed)
        children = []
        for panel, place in zip(row.panels, places, strict=True):
            rendered, exprs = render_panel(panel, page)
            model = {"id": next(ids), **rendered, "gridPos": place}
            declared["panel", model["id"]] = Declared(panel.origin)
            for index, target in enumerate(model.get("targets", [])):
                known = _declared(panel.queries[index], panel.origin, exprs[index]) if exprs else Declared(panel.origin)
                declared["target", model["id"], target["refId"]] = known
            children.append(model)
        collapsed = headed and row.collapsed
        if headed:
            models.append({**heading, **grafana.row(row.title, collapsed, children if collapsed else [])})
        models += [] if collapsed else children
        top = top + 1 if collapsed else bottom
    return models


def _annotation(annotation: Annotation, page: Page) -> Json:
    return {
        "name": annotation.name,
        "datasource": dict(grafana.DATASOURCE),
        "enable": True,
        "iconColor": "red",
        "expr": annotation.query.render(page.context, labels_in(annotation.text)).text,
        "step": "1m",
        "titleFormat": legend_format(annotation.text),
    }


def _links(page: Page) -> list[Json]:
    here = page.dashboard
    links = []
    for other in page.others.values():
        if other is not here and _links_to(here, other, has_fleet=FLEET in page.others):
            # "All" cannot be passed to a variable that lacks it.
            takes = {(variable.label, variable.include_all) for variable in other.variables}
            shared = [v.label for v in here.variables if {(v.label, v.include_all), (v.label, True)} & takes]
            query = "&".join(f"${{{name}:queryparam}}" for name in ("datasource", CLUSTER, *shared))
            url = f"/d/{page.site.uid(other.name)}?{query}"
            links.append({"type": "link", "title": other.title, "url": url, "icon": "dashboard", "keepTime": True})
    return links


def _links_to(here: Dashboard, other: Dashboard, has_fleet: bool) -> bool:
    """From the fleet to each overview; from any other page to the fleet and the rest of its section."""
    to_overview = other.name == other.section
    if here.name == FLEET:
        return to_overview
    # A site with no device exporter has no fleet page, so its overviews link to each other.
    return other.section in (FLEET, here.section) or (not has_fleet and to_overview and here.name == here.section)
