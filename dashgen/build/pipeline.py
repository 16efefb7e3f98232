"""The build as a pure function: render, then check. Nothing that fails a check leaves here."""

from dataclasses import replace

from dashgen.build.load import Project
from dashgen.checks.run import check_build
from dashgen.dsl.document import Documents
from dashgen.dsl.errors import DashgenError
from dashgen.dsl.fleet import Fleet
from dashgen.dsl.lowered import Context
from dashgen.render.dashboard import render_dashboard
from dashgen.render.recording import render_recording
from dashgen.render.rules import render_rules
from dashgen.render.runbook import render_runbook

MAX_FINDINGS_SHOWN = 20


def render_documents(project: Project) -> Documents:
    site = project.site
    not_hardware = {
        catalog.name: [alert.name for alert in project.alerts if alert.catalog == catalog.name and not alert.hardware]
        for catalog in project.running
    }
    context = Context(
        site,
        alert_of=project.alert_of,
        namespace_teams=project.namespace_teams,
        not_hardware=not_hardware,
        due_times=project.due_times,
    )
    by_name = {dashboard.name: dashboard for dashboard in project.dashboards}
    dashboards = tuple(render_dashboard(dashboard, by_name, context) for dashboard in project.dashboards)
    recording = [render_recording(Fleet(project.running), context)] if site.recording_rules else []
    rules = (
        *render_rules(project.alerts, by_name, context, project.running),
        *(each for each in recording if each.groups),
    )
    exprs = {rule.get("alert"): rule["expr"] for document in rules for _, rule in document.rules()}
    runbooks = {alert.name: render_runbook(alert, exprs[alert.name], site) for alert in project.alerts}
    return Documents(dashboards, rules, runbooks)


def checked_documents(project: Project) -> Documents:
    documents = render_documents(project)
    findings = check_build(documents, project.catalogs, project.site)
    if errors := [finding for finding in findings if finding.level == "error"]:
        more = [f"... and {len(errors) - MAX_FINDINGS_SHOWN} more"] if len(errors) > MAX_FINDINGS_SHOWN else []
        heading = f"the checks found {len(errors)} error(s), so nothing was written"
        raise DashgenError("\n\n".join([heading, *map(str, errors[:MAX_FINDINGS_SHOWN]), *more]))
    return replace(documents, warnings=tuple(map(str, findings)))
