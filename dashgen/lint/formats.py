"""Findings as text, as JSON and as GitHub's workflow commands."""

import json
from collections.abc import Sequence

from dashgen.checks.finding import Finding
from dashgen.dsl.errors import printable
from dashgen.dsl.origin import Origin
from dashgen.lint.files import Skipped
from dashgen.lint.run import LintReport


def as_text(finding: Finding) -> str:
    origin = _origin(finding)
    return finding.describe(f"{origin.file}:{origin.line}")


def as_json(findings: Sequence[Finding]) -> str:
    objects = [
        {
            "file": _origin(finding).file,
            "line": _origin(finding).line,
            "level": finding.level,
            "check": finding.check,
            "subject": finding.subject,
            "reason": finding.reason,
            "fix": finding.fix,
            "query": finding.query,
        }
        for finding in findings
    ]
    return json.dumps(objects, indent=2)


def as_annotation(finding: Finding) -> str:
    origin = _origin(finding)
    details = (f"{name}: {text}" for name, text in (("query", finding.short_query), ("fix", finding.fix)) if text)
    message = "%0A".join(map(_escaped, [f"{finding.subject}: {finding.reason}", *details]))
    file = _escaped(origin.file).replace(":", "%3A").replace(",", "%2C")
    return f"::{finding.level} file={file},line={origin.line},title=dashgen {finding.check}::{message}"


def summary(report: LintReport) -> str:
    errors = sum(finding.level == "error" for finding in report.findings)
    found = f"{_count(errors, 'error')}, {_count(len(report.findings) - errors, 'warning')}"
    queries = "1 query" if report.queries == 1 else f"{report.queries} queries"
    checked = f"{_count(report.dashboards, 'dashboard')} and {_count(report.rule_sets, 'rule set')}"
    return f"Checked {queries} in {checked}: {found if report.findings else 'nothing found'}."


def skipped_lines(skipped: Sequence[Skipped], shown: int | None) -> list[str]:
    """A line for each reason, with the first `shown` paths."""
    lines = []
    for why in sorted({each.why for each in skipped}):
        paths = [each.path for each in skipped if each.why == why]
        more = len(paths) - len(paths[:shown])
        rest = f" and {more} more (--list-skipped names all)" if more else ""
        lines.append(printable(f"Skipped ({why}): {', '.join(paths[:shown])}{rest}"))
    return lines


def _origin(finding: Finding) -> Origin:
    return finding.origin or Origin("", 1)


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
