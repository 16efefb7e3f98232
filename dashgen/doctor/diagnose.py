"""From a project and its data to a report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dashgen.build.load import Project
from dashgen.build.pipeline import render_documents
from dashgen.doctor.causes import explain
from dashgen.doctor.exporters import FoundExporter, find_exporters
from dashgen.doctor.finding import Affected, DoctorFinding, counted
from dashgen.doctor.gaps import Cause
from dashgen.doctor.inventory import Inventory
from dashgen.doctor.nodes import node_findings
from dashgen.doctor.overrides import override_findings
from dashgen.doctor.plan import ReadPlan
from dashgen.doctor.queries import items_of
from dashgen.doctor.reach import Reach, Status, Verdict
from dashgen.doctor.recording import recording_findings
from dashgen.doctor.renaming import label_findings
from dashgen.doctor.report import DoctorReport
from dashgen.doctor.rules import LoadedRules
from dashgen.doctor.scraping import scraping_findings
from dashgen.doctor.source import DataSource, LiveServer
from dashgen.doctor.unfold import RecordedSeries


def diagnose(project: Project, source: DataSource) -> DoctorReport:
    """Raises DashgenError if the data cannot be read, or holds no exporter."""
    documents = render_documents(project)
    plain = _with_one_threshold_each(project)
    plain_documents = documents if plain is project else render_documents(plain)
    recorded = RecordedSeries(plain_documents, plain)
    items = items_of(plain_documents, project.catalogs, recorded)
    inventory = source.read(ReadPlan(project.catalogs, project.site, items))
    found = find_exporters(inventory)
    reach = Reach(inventory, found)
    judged = [reach.verdict(item) for item in items]
    verdicts = [verdict for verdict in judged if verdict.item.kind != "record"]

    findings = [*reading_findings(inventory), *_catalog_findings(project, found, verdicts)]
    # A quiet helper series explains an absent metric, even where the panel on it has a zero to show.
    quiet = [verdict for verdict in judged if verdict.item.kind == "record" and verdict.status == Status.QUIET]
    findings += explain([*verdicts, *quiet], reach.where, found, inventory)
    for each in found:
        if project.site.runs(each.name):
            findings += [
                *label_findings(each),
                *node_findings(each, inventory),
                *scraping_findings(each, inventory, items),
            ]
    findings += override_findings(found, inventory, items)
    if isinstance(source, LiveServer):
        wanted = [verdict.item for verdict in judged if verdict.status != Status.NO_EXPORTER]
        loaded = LoadedRules(source.client, project, documents)
        findings[:0] = [
            *loaded.findings(item for item in wanted if item.kind != "panel"),
            *(() if loaded.none_loaded else recording_findings(source, inventory, reach, recorded, wanted)),
        ]
    return DoctorReport(inventory.source, inventory.live, found, verdicts, sorted(findings, key=lambda f: f.urgency))


def _with_one_threshold_each(project: Project) -> Project:
    """Thresholds by model or cluster only share out a query's series, so a branch that gets none is no gap."""
    alerts = {name: replace(own, models={}, clusters={}) for name, own in project.site.alerts.items()}
    return project if alerts == project.site.alerts else replace(project, site=replace(project.site, alerts=alerts))


def reading_findings(inventory: Inventory) -> Iterator[DoctorFinding]:
    if inventory.damage.count:
        yield DoctorFinding(
            cause="broken-line",
            level="warning",
            summary=f"Skipped {counted(inventory.damage.count, 'broken line')}.",
            details=inventory.damage.first,
            fix="Save the scrape again. If the exporter itself serves such a line, Prometheus drops the whole scrape.",
        )
    if inventory.warnings:
        yield DoctorFinding(
            cause="partial-answer",
            level="warning",
            summary="The server warned that its answers may be incomplete.",
            details=inventory.warnings,
            fix="Run this again when all of its stores answer.",
        )


def _catalog_findings(
    project: Project, found: Sequence[FoundExporter], verdicts: Sequence[Verdict]
) -> Iterator[DoctorFinding]:
    names = [each.name for each in found]
    for name in names:
        if not project.site.runs(name):
            yield DoctorFinding(
                cause="catalog-off",
                level="error",
                catalog=name,
                summary="The exporter is there, but the settings build no alert or panel for it.",
                fix=f"Add `{name}: {{}}` under catalogs.",
            )
    if absent := [catalog.name for catalog in project.running if catalog.name not in names]:
        listed = project.site.catalogs is not None
        affected = [Affected(verdict.item, False) for verdict in verdicts if verdict.status == Status.NO_EXPORTER]
        yield DoctorFinding(
            cause=Cause.NO_EXPORTER.value,
            level="error" if listed else "note",
            summary=f"Not found: {', '.join(absent)}.",
            fix="Scrape what you run, and remove the rest from catalogs."
            if listed
            else "If you run none of these, `dashgen init` writes settings without them.",
            affected=affected,
        )
