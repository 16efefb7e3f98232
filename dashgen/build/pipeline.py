"""The build: render, and check. Nothing that fails a check leaves here."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from dashgen.build.check_runner import CheckRunner
from dashgen.build.load import Project
from dashgen.build.outputs import Rendered, render_outputs
from dashgen.dsl.document import Documents, RuleDocument
from dashgen.dsl.errors import DashgenError
from dashgen.dsl.fleet import Fleet
from dashgen.dsl.lowered import Context
from dashgen.expr.tree import metric_names
from dashgen.render.dashboard import render_dashboard
from dashgen.render.recording import render_recording
from dashgen.render.rules import RuleRenderer
from dashgen.render.runbook import render_runbook

MAX_FINDINGS_SHOWN = 20


def render_documents(project: Project, checks: CheckRunner | None = None) -> Documents:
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
    renderer = RuleRenderer(context)
    dashboards = []
    for dashboard in project.dashboards:
        dashboards.append(render_dashboard(dashboard, by_name, context))
        helpers = renderer.new_helpers()  # also with no checks, so that every command writes the same rules
        if checks:
            checks.add_dashboard(dashboards[-1], helpers)
    recording = [render_recording(Fleet(project.running), context)] if site.recording_rules else []
    rules = (
        *renderer.files(project.alerts, by_name, project.running),
        *(each for each in recording if each.groups),
    )
    if checks:
        checks.add_rules(rules)
    return Documents(tuple(dashboards), rules, _runbooks(project, rules))


def _runbooks(project: Project, documents: Sequence[RuleDocument]) -> dict[str, str]:
    site = project.site
    rules = [(rule, each.declared.get(place)) for each in documents for place, rule in each.rules()]
    alerts = {rule["alert"]: (rule["expr"], declared) for rule, declared in rules if "alert" in rule}
    # The lists of devices only give an alert its labels, and say nothing of its condition.
    devices = {each.inventory.info.recording.name_at(site) for each in project.running if each.inventory}
    conditions = {
        rule["record"]: rule["expr"]
        for rule, declared in rules
        if "record" in rule and rule["record"] not in devices and declared and not declared.subset_of
    }
    runbooks = {}
    for alert in project.alerts:
        text, declared = alerts[alert.name]
        assert declared is not None
        assert declared.expr is not None
        helpers = {name: conditions[name] for name in metric_names(declared.expr) if name in conditions}
        runbooks[alert.name] = render_runbook(alert, text, site, helpers, declared.labels)
    return runbooks


def checked_documents(project: Project) -> Documents:
    checks = CheckRunner(project)
    documents = render_documents(project, checks)
    return replace(documents, warnings=_raise_on_errors(checks))


def checked_outputs(project: Project) -> tuple[Rendered, tuple[str, ...]]:
    """The files of the site's outputs, and the checks' warnings."""
    with closing(CheckRunner(project)) as checks:
        checks.start_second_process()
        documents = render_documents(project, checks)
        try:
            rendered = render_outputs(documents, project)
        except Exception:  # report a failed check first: its error names the declaration
            _raise_on_errors(checks)
            raise
        return rendered, _raise_on_errors(checks)


def _raise_on_errors(checks: CheckRunner) -> tuple[str, ...]:
    """Returns the warnings."""
    findings = checks.findings()
    if errors := [finding for finding in findings if finding.level == "error"]:
        more = [f"... and {len(errors) - MAX_FINDINGS_SHOWN} more"] if len(errors) > MAX_FINDINGS_SHOWN else []
        heading = f"the checks found {len(errors)} error(s), so nothing was written"
        raise DashgenError("\n\n".join([heading, *map(str, errors[:MAX_FINDINGS_SHOWN]), *more]))
    return tuple(map(str, findings))
