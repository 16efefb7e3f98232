"""The list of checks, and running them."""

import re
from collections.abc import Callable

from dashgen.checks import (
    alert_condition,
    alert_range,
    alert_template,
    code_sum,
    double_count,
    dropped_cluster,
    dropped_label,
    dropped_scope,
    duplicate,
    join,
    link_label,
    rate,
    schema,
    syntax,
    threshold,
    unit,
    unknown_label,
    unknown_metric,
    unknown_variable,
)
from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext
from dashgen.checks.finding import Finding, Where
from dashgen.dsl.origin import Origin

CHECKS: tuple[Check, ...] = (
    syntax.CHECK,
    unknown_metric.CHECK,
    unknown_label.CHECK,
    unknown_variable.CHECK,
    dropped_label.CHECK,
    link_label.CHECK,
    join.CHECK,
    rate.CHECK,
    unit.CHECK,
    threshold.CHECK,
    double_count.CHECK,
    code_sum.CHECK,
    dropped_cluster.CHECK,
    dropped_scope.CHECK,
    alert_condition.CHECK,
    alert_range.CHECK,
    alert_template.CHECK,
    duplicate.CHECK,
    schema.CHECK,
)

_IGNORE = re.compile(r"#\s*+dashgen:\s*+ignore[ \t]++([a-z, \t-]++)")


def run_checks(context: CheckContext, locate: Callable[[Where], Origin | None]) -> list[Finding]:
    findings: list[Finding] = []
    for check in CHECKS:
        level = check.in_lint if context.linting else check.in_build
        if level is None:
            continue
        for where, reason, fix, query, focus, doubtful in check.run(context):
            if check.id not in ignored_in(query):
                origin = locate(where)
                findings.append(
                    Finding(
                        check.id, "warning" if doubtful else level, origin, where.subject, reason, fix, query, focus
                    )
                )
    return list(dict.fromkeys(findings))


def ignored_in(text: str) -> set[str]:
    """The ids after `# dashgen: ignore`."""
    return {name for names in _IGNORE.findall(text) for name in names.replace(",", " ").split()}
