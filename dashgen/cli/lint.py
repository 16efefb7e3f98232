"""dashgen lint"""

import argparse
import sys

from dashgen.build.load import load
from dashgen.cli.options import add_config
from dashgen.dsl.errors import UsageError
from dashgen.dsl.suggest import suggest
from dashgen.lint import formats
from dashgen.lint.contents import INPUT_CHECK
from dashgen.lint.files import find_inputs
from dashgen.lint.run import CHECK_IDS, lint

_SKIPPED_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder, or - for standard input")
    add_config(parser)
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print the findings as a JSON array")
    output.add_argument("--github", action="store_true", help="print the findings as GitHub Actions annotations")
    parser.add_argument(
        "--ignore", action="append", default=[], metavar="ID,...", help=f"silence checks: {', '.join(CHECK_IDS)}"
    )
    parser.add_argument(
        "--skip-unrelated", action="store_true", help="pass over named files that hold no dashboard or rule"
    )
    parser.add_argument("--list-skipped", action="store_true", help="name every file that was skipped in a folder")


def run(args: argparse.Namespace) -> int:
    ignore = _check_ids(args.ignore)
    found, skipped = find_inputs(args.paths)
    inputs = [each._replace(named=False) if args.skip_unrelated else each for each in found]
    project = load(args.config)
    report = lint(inputs, project.catalogs, project.site, ignore)
    skipped += (each for each in report.skipped if each.path not in args.paths)
    for line in formats.skipped_lines(skipped, None if args.list_skipped else _SKIPPED_SHOWN):
        print(line, file=sys.stderr)
    failed = any(finding.level == "error" for finding in report.findings)
    if not (report.dashboards or report.rule_sets or report.findings or args.skip_unrelated or INPUT_CHECK in ignore):
        raise UsageError(f"{', '.join(args.paths)}: no dashboard or rule in any .json, .yaml, .yml or .rules file")
    if args.json:
        print(formats.as_json(report.findings))
    else:
        for finding in report.findings:
            print(formats.as_annotation(finding) if args.github else formats.as_text(finding))
        print(formats.summary(report))
    return int(failed)


def _check_ids(lists: list[str]) -> set[str]:
    ids = {name for names in lists for name in names.replace(",", " ").split()}
    for name in sorted(ids.difference(CHECK_IDS)):
        raise UsageError(f"--ignore: there is no check {name!r}; {suggest(name, CHECK_IDS)}")
    return ids
