"""dashgen build: check everything, then write the output folder."""

import argparse
import difflib
import sys
from itertools import islice
from pathlib import Path

from dashgen.build import folder, manifest
from dashgen.build.folder import Change, Plan
from dashgen.build.load import load
from dashgen.build.pipeline import checked_outputs
from dashgen.cli.options import add_config
from dashgen.dsl.errors import DashgenError, printable

MAX_DIFF_LINES = 200  # for each file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument(
        "-o", "--output", type=_folder, default=Path("out"), metavar="DIR", help="folder (default: out)"
    )
    parser.add_argument("--check", action="store_true", help="write nothing; print a diff and fail if DIR differs")
    parser.add_argument("--force", action="store_true", help="let the default settings replace a configured site")


def _folder(text: str) -> Path:
    if not text:  # an unset shell variable, which Path would take for the working folder
        raise argparse.ArgumentTypeError("the folder's name is empty; pass . for the working folder")
    return Path(text)


def run(args: argparse.Namespace) -> int:
    try:
        return _build(args)
    except UnicodeEncodeError as error:
        around = printable(" ".join(error.object[max(0, error.start - 40) : error.end + 20].split()))
        raise DashgenError(
            f"a declared text holds a surrogate, which is not valid Unicode, so nothing was written: ...{around}...\n"
            "Search your extensions for that escape. JSON spells an emoji as two of them; write the character itself."
        ) from None


def _build(args: argparse.Namespace) -> int:
    project = load(args.config)
    rendered, warnings = checked_outputs(project)
    for warning in (*project.warnings, *warnings):
        print(warning, end="\n\n", file=sys.stderr)
    if args.check:
        plan = folder.compare(args.output, rendered.files, project.settings_file)
    else:
        plan = folder.write(args.output, rendered.files, project.settings_file, args.force)
    if project.settings_file is None:
        fix = "name your settings with -c, or write them with dashgen init"
        print(f"note: found no dashgen.yaml here, so the defaults were built; {fix}", file=sys.stderr)
    for note in (*rendered.notes, *plan.notes):
        print(f"note: {note}", file=sys.stderr)
    changes = [change for change in plan.changes if change.path != manifest.NAME]
    if args.check:
        return _report_drift(args.output, plan, changes or plan.changes)
    removed = sum(change.new is None for change in changes)
    written = len(changes) - removed
    print(f"{args.output}: {written} written, {len(rendered.files) - written} unchanged, {removed} removed")
    return 0


def _report_drift(output: Path, plan: Plan, changes: list[Change]) -> int:
    if not changes and not plan.obstacles:
        print(f"{output} is up to date")
        return 0
    for change in changes:
        _print_diff(output / change.path, change)
    for obstacle in plan.obstacles:
        print(obstacle)
    count = len(changes) + len(plan.obstacles)
    print(f"dashgen: {output} is out of date in {count} file(s); run dashgen build without --check", file=sys.stderr)
    return 1


def _print_diff(path: Path, change: Change) -> None:
    if change.old is None or change.new is None:
        print(f"{'missing' if change.old is None else 'no longer made'}: {path}")
        return
    old, new = (content.decode(errors="replace").split("\n") for content in (change.old, change.new))
    lines = difflib.unified_diff(old, new, str(path), f"{path} (built)", lineterm="")
    for line in islice(lines, MAX_DIFF_LINES):
        print(line)
    if rest := sum(1 for _ in lines):
        print(f"... and {rest} more lines")
