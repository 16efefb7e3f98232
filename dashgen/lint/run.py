"""Linting files."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from dashgen.checks.analysis import Analyser
from dashgen.checks.context import CheckContext
from dashgen.checks.finding import Finding, Where
from dashgen.checks.knowledge import Knowledge
from dashgen.checks.run import CHECKS, ignored_in, run_checks
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.document import Documents
from dashgen.dsl.origin import Origin
from dashgen.dsl.site import Site
from dashgen.lint.contents import INPUT_CHECK, Contents, read_contents
from dashgen.lint.files import Input, Skipped
from dashgen.lint.located import Located
from dashgen.lint.rule_format import RULE_FORMAT_CHECK

CHECK_IDS = (*(check.id for check in CHECKS if check.in_lint), RULE_FORMAT_CHECK, INPUT_CHECK)


@dataclass(frozen=True)
class LintReport:
    findings: list[Finding]  # by file, then line
    dashboards: int
    rule_sets: int
    queries: int
    skipped: list[Skipped]  # files that held nothing to check


def lint(inputs: Sequence[Input], catalogs: Sequence[Catalog], site: Site, ignore: Collection[str] = ()) -> LintReport:
    """All inputs are checked together, since one file may record what another reads."""
    files = [read_contents(each) for each in inputs]
    dashboards = tuple(dashboard for file in files for dashboard in file.dashboards)
    rules = tuple(document for file in files for document in file.rules)
    paths = {id(document): file.path for file in files for document in (*file.dashboards, *file.rules)}

    def locate(where: Where) -> Origin:
        holder = where.holder
        line = holder.lines.get(where.key, holder.line) if isinstance(holder, Located) else 1
        return Origin(paths[id(where.document)], line)

    context = CheckContext(Documents(dashboards, rules, {}), Analyser(Knowledge(catalogs, site)), linting=True)
    by_path: dict[str, list[tuple[int, Finding]]] = {file.path: [] for file in files}
    for finding in [*(finding for file in files for finding in file.findings), *run_checks(context, locate)]:
        if finding.origin and finding.check not in ignore:
            by_path[finding.origin.file].append((finding.origin.line, finding))
    findings = [finding for file in files for finding in _not_silenced(file, by_path[file.path])]
    empty = [
        Skipped(file.path, file.why_empty) for file in files if not (file.dashboards or file.rules or file.findings)
    ]
    return LintReport(findings, len(dashboards), len(rules), len(context.facts), empty)


def _not_silenced(file: Contents, findings: list[tuple[int, Finding]]) -> list[Finding]:
    """A YAML comment silences its own line, or the next one if it stands alone."""
    silenced: dict[int, set[str]] = {}
    if "dashgen:" in file.text:
        for number, line in enumerate(file.text.split("\n"), start=1):
            if not line.lstrip().startswith(("{", '"')) and '"expr"' not in line:  # a line of JSON can be a whole file
                silenced.setdefault(number + line.lstrip().startswith("#"), set()).update(ignored_in(line))
    in_order = sorted(findings, key=lambda pair: pair[0])
    return [finding for line, finding in in_order if finding.check not in silenced.get(line, ())]
