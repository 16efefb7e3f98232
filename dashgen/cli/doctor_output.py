"""A diagnosis as text: the most dangerous cause first, each with its fix."""

import textwrap
from collections.abc import Iterator, Sequence

from dashgen.doctor.exporters import FoundExporter
from dashgen.doctor.finding import Affected, DoctorFinding, counted, some
from dashgen.doctor.gaps import Cause
from dashgen.doctor.reach import Status
from dashgen.doctor.report import DoctorReport, describe, version_words
from dashgen.dsl.errors import printable

WIDTH = 110
DETAILS_SHOWN = {"error": 4, "warning": 4, "note": 2}
_STATUS_WORDS = {
    Status.LIVE: "live",
    Status.QUIET: "quiet while healthy or idle",
    Status.PARTIAL: "partly blind",
    Status.BLIND: "blind",
    Status.UNCONFIRMED: "unconfirmed",
    Status.NO_HARDWARE: "not for this hardware",
    Status.OTHER_SOURCE: "only from another source",
    Status.NO_EXPORTER: "for exporters not found",
}


def report_lines(report: DoctorReport, everything: bool) -> Iterator[str]:
    yield from wrapped(f"Read {report.source}.")
    for found in report.exporters:
        yield from wrapped(exporter_line(found), "  ")
    for kind in ("alert", "panel"):
        counts = ", ".join(f"{count} {_STATUS_WORDS[status]}" for status, count in report.tally(kind).items())
        yield from wrapped(f"{kind.capitalize()}s: {counts or 'none'}.")
    for finding in report.findings:
        yield ""
        yield from finding_lines(finding, everything)
    if not report.live:
        yield ""
        yield "Saved scrapes cannot show target labels, scrape intervals or rules; --prometheus checks those too."


def exporter_line(found: FoundExporter) -> str:
    facts = describe(found)
    parts = [counted(facts["targets"], "target") + (f" ({some(facts['models'])})" if facts["models"] else "")]
    if versions := version_words(found):
        parts.append(versions)
    if facts["label_schemes"]:
        parts.append(f"label scheme {', '.join(facts['label_schemes'])}")
    return f"{found.name}: {'; '.join(parts)}"


def finding_lines(finding: DoctorFinding, everything: bool = False) -> Iterator[str]:
    level = finding.level.upper() if finding.level == "error" else finding.level
    yield from wrapped(f"{level}: {finding.catalog + ': ' if finding.catalog else ''}{finding.summary}")
    details = finding.details if everything else finding.details[: DETAILS_SHOWN[finding.level]]
    for detail in details:
        yield from wrapped(detail, "  - ")
    if hidden := len(finding.details) - len(details):
        yield f"  - and {hidden} more (--all)"
    yield from _affected(finding, everything)
    if finding.fix:
        yield from wrapped(f"Fix: {finding.fix}", "  ")
    yield from (
        f"{'  ' if line.endswith(':') and ' ' in line.strip() else '    '}{printable(line)}" for line in finding.lines
    )


def _affected(finding: DoctorFinding, everything: bool) -> Iterator[str]:
    alerts = [each for each in finding.affected if each.item.kind == "alert"]
    panels = [each for each in finding.affected if each.item.kind == "panel"]
    does_not_apply = finding.cause in (Cause.NO_HARDWARE, Cause.OTHER_SOURCE)
    if finding.level == "note" and not everything:
        # Which alerts this hardware cannot raise is worth knowing. The rest needs no action.
        alerts, panels = [each for each in alerts if not each.partly and does_not_apply], []
    # Where another cause decides the state, they stand under the word that the totals count them by.
    unsure = finding.cause in (Cause.UNCONFIRMED, Cause.NO_WORKLOAD)
    usual = (Status.UNCONFIRMED,) if unsure else (Status.BLIND, Status.PARTIAL)
    others = {
        each: each.status
        for each in (*alerts, *panels)
        if finding.level != "note" and each.status and each.status not in usual
    }
    alerts, panels = ([each for each in listed if each not in others] for listed in (alerts, panels))
    if does_not_apply:
        groups = {"Alerts that do not apply": alerts, "Panels that do not apply": panels}
    elif finding.level == "note" or unsure or finding.cause == "rules-outdated":
        groups = {"Alerts": alerts, "Panels": panels}
    else:
        groups = {
            "Alerts that cannot fire": [each for each in alerts if not each.partly],
            "Alerts that cannot fire on some targets": [
                each for each in alerts if each.partly and each.blind_somewhere
            ],
            "Alerts partly blind": [each for each in alerts if each.partly and not each.blind_somewhere],
            "Panels blind": [each for each in panels if not each.partly],
            "Panels partly blind": [each for each in panels if each.partly],
        }
    for each, status in others.items():
        heading = f"{each.item.kind.capitalize()}s affected, but counted as {_STATUS_WORDS[status]}"
        groups.setdefault(heading, []).append(each)
    for heading, affected in groups.items():
        if affected:
            most = len(affected) if everything else 12 if heading.startswith("Alerts") else 2
            yield from wrapped(f"{heading} ({len(affected)}): {_names(affected, most)}", "  ")


def _names(affected: Sequence[Affected], most: int) -> str:
    return some((f"{item} (critical)" if item.severity == "critical" else item for item, *_ in affected), most)


def wrapped(text: str, indent: str = "") -> list[str]:
    hanging = " " * (len(indent) + 2 * ("-" not in indent))
    wrapper = textwrap.TextWrapper(WIDTH, indent, hanging, break_long_words=False, break_on_hyphens=False)
    return wrapper.wrap(printable(text))
