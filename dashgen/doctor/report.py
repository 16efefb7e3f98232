"""A diagnosis, and its JSON form."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from dashgen.doctor.exporters import FoundExporter
from dashgen.doctor.finding import DoctorFinding, some
from dashgen.doctor.reach import Status, Verdict
from dashgen.doctor.versions import UNKNOWN
from dashgen.dsl.document import Json


@dataclass(frozen=True)
class DoctorReport:
    source: str
    live: bool
    exporters: Sequence[FoundExporter]
    verdicts: Sequence[Verdict]
    findings: Sequence[DoctorFinding]  # the most dangerous first

    def tally(self, kind: str) -> dict[Status, int]:
        counts = Counter(verdict.status for verdict in self.verdicts if verdict.item.kind == kind)
        return {status: counts[status] for status in Status if counts[status]}

    def as_json(self) -> Json:
        return {
            "source": self.source,
            "exporters": [describe(found) for found in self.exporters],
            "alerts": [
                {"name": v.item.name, "severity": v.item.severity, **_state(v)}
                for v in self.verdicts
                if v.item.kind == "alert"
            ],
            "panels": [
                {"dashboard": v.item.dashboard, "title": v.item.name, **_state(v)}
                for v in self.verdicts
                if v.item.kind == "panel"
            ],
            "findings": [_finding(finding) for finding in self.findings],
        }


def describe(found: FoundExporter) -> Json:
    cohorts = sorted(found.cohorts, key=lambda cohort: cohort.versions.possible)
    return {
        "catalog": found.name,
        "targets": len(found.targets),
        "jobs": sorted({target.address.job for target in found.targets} - {""}),
        "versions": list(dict.fromkeys(cohort.versions.text for cohort in cohorts)),
        "label_schemes": sorted({cohort.scheme for cohort in cohorts} - {""}),
        "models": sorted({model for cohort in cohorts for model in cohort.traits.models}),
    }


def version_words(found: FoundExporter) -> str:
    """Empty if the data says nothing of it."""
    versions = describe(found)["versions"]
    if versions == [UNKNOWN]:
        return ""
    return f"version{'s' if len(versions) > 1 else ''} {some(versions, 5)}"


def _state(verdict: Verdict) -> Json:
    return {"status": verdict.status.value, "causes": sorted({gap.cause.value for gap in verdict.gaps})}


def _finding(finding: DoctorFinding) -> Json:
    return {
        "cause": finding.cause,
        "level": finding.level,
        "catalog": finding.catalog,
        "summary": finding.summary,
        "details": list(finding.details),
        "fix": finding.fix,
        "lines": list(finding.lines),
        "metrics": list(finding.metrics),
        "alerts": [{"name": a.item.name, "partly": a.partly} for a in finding.affected if a.item.kind == "alert"],
        "panels": [
            {"dashboard": item.dashboard, "title": item.name, "partly": partly}
            for item, partly, *_ in finding.affected
            if item.kind == "panel"
        ],
    }
