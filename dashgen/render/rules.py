"""Alerts as rule groups."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from dashgen.dsl.alert import Alert
from dashgen.dsl.document import Declared, Json, Place, RuleDocument
from dashgen.dsl.lowered import Context
from dashgen.dsl.site import Site
from dashgen.expr.printer import printed
from dashgen.render.alert_text import literal, template

MAX_RULES_IN_GROUP = 20  # Mimir's default limit


def render_alerts(name: str, alerts: Sequence[Alert], dashboards: Collection[str], site: Site) -> RuleDocument:
    context = Context(site, in_rule=True, kept=site.keep_labels)
    groups: list[Json] = []
    declared: dict[Place, Declared] = {}
    for start in range(0, len(alerts), MAX_RULES_IN_GROUP):
        group = site.uid(name) + (f"-{len(groups) + 1}" if groups else "")
        members = alerts[start : start + MAX_RULES_IN_GROUP]
        rules = []
        for index, alert in enumerate(members):
            expr = alert.when.render(replace(context, alert=alert.name), alert.labels).expr
            declared["rule", group, index] = Declared(alert.origin, alert.when.unit, alert.when.metrics, expr=expr)
            rules.append(_rule(alert, printed(expr), dashboards, site))
        groups.append({"name": group, "rules": rules})
    return RuleDocument(name, groups, declared)


def _rule(alert: Alert, expr: str, dashboards: Collection[str], site: Site) -> Json:
    own = {name: literal(value) for name, value in sorted(site.alert(alert.name).labels.items())}
    annotations = {
        "summary": template(alert.summary, alert, site),
        "description": template(alert.description, alert, site),
    }
    if site.runbook_url:
        annotations["runbook_url"] = literal(f"{site.runbook_url}/{alert.name}.md")
    if path := _dashboard_path(alert, dashboards, site):
        annotations["dashboard_url" if site.grafana.url else "dashboard_path"] = literal(site.grafana.url) + path
    wait = alert.for_at(site)
    return {
        "alert": alert.name,
        "expr": expr,
        **({"for": wait} if wait else {}),
        "labels": {"severity": alert.severity_at(site), "catalog": alert.catalog, **own},
        "annotations": annotations,
    }


def _dashboard_path(alert: Alert, dashboards: Collection[str], site: Site) -> str:
    cluster = "var-cluster={{ with $labels.cluster }}{{ . | urlquery }}{{ else }}All{{ end }}"
    if "node" in alert.labels and (page := f"{alert.catalog}-node") in dashboards:
        return f"/d/{site.uid(page)}?var-node={{{{ $labels.node | urlquery }}}}&{cluster}"
    return f"/d/{site.uid(alert.catalog)}?{cluster}" if alert.catalog in dashboards else ""
