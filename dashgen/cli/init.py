"""dashgen init"""

import argparse
import os
import sys
from pathlib import Path

from dashgen.cli.data_options import add_data_options, data_source
from dashgen.dsl.errors import DashgenError, UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-c",
        "--config",
        type=Path,
        default=Path("dashgen.yaml"),
        metavar="FILE",
        help="the file to write (default: dashgen.yaml); - prints it",
    )
    parser.add_argument(
        "--extension",
        action="append",
        default=[],
        metavar="NAME",
        help="a Python file or module with your own catalogs, to look for and to list in the file; may be repeated",
    )
    parser.add_argument(
        "--pin-version",
        action="store_true",
        help="write each exporter's version, where the data proves it; queries get shorter, and miss later versions",
    )
    add_data_options(parser, required=False)


def run(args: argparse.Namespace) -> int:
    from dashgen.build.extensions import ExtensionLoader
    from dashgen.build.load import assemble, known_to, with_built_ins
    from dashgen.cli.doctor_output import exporter_line, finding_lines, wrapped
    from dashgen.doctor.diagnose import reading_findings
    from dashgen.doctor.fit import fit
    from dashgen.doctor.plan import ReadPlan
    from dashgen.doctor.settings_file import settings_text
    from dashgen.dsl.site import Site
    from dashgen.settings.read import parse_settings

    path: Path = args.config
    printing = str(path) == "-"
    names = list(dict.fromkeys(_as_in_settings(name, path.parent) for name in args.extension))
    loader = ExtensionLoader(path.parent)
    extensions = with_built_ins([loader.load(name, "--extension") for name in names])
    catalogs = assemble(Site(), extensions).catalogs
    with data_source(args) as source:
        if args.pin_version and not source:
            raise UsageError("--pin-version reads the versions from your data: give --prometheus or --scrape too")
        for taken in () if printing else (path, *([path.with_suffix(".yml")] if path.name == "dashgen.yaml" else [])):
            if os.path.lexists(taken):
                raise _exists(taken)
        inventory = source.read(ReadPlan(catalogs, Site())) if source else None
    for finding in reading_findings(inventory) if inventory else ():
        print("\n".join(finding_lines(finding)), file=sys.stderr)
    fitted = fit(inventory, args.pin_version) if inventory else None
    text = settings_text(fitted, catalogs, path.parent, names)
    parse_settings(text.encode(), path).site(known_to(extensions))  # nothing is written that the build would refuse
    if printing:
        print(text, end="")
        return 0
    _create(path, text)
    for each in fitted.catalogs if fitted else ():
        print("\n".join(wrapped(exporter_line(each.found))))
        if args.pin_version and not each.version:
            print("  No version is pinned, since the data proves none that fits every target.")
    if not fitted:
        print("Without data, every catalog is built. List the exporters that you run under `catalogs`.")
    print(f"Wrote {path}. Next: `dashgen build`, and `dashgen doctor` to see what will work.")
    return 0


def _as_in_settings(extension: str, folder: Path) -> str:
    """A file is typed relative to the working directory, and listed relative to the settings."""
    if not extension.endswith(".py"):
        return extension
    if not os.path.isfile(extension):
        raise UsageError(f"--extension: there is no file {extension!r}. Give the path of a Python file.")
    if not folder.is_dir():
        raise DashgenError(f"cannot write in {folder}: there is no such folder")
    return Path(os.path.relpath(os.path.realpath(extension), os.path.realpath(folder))).as_posix()


def _create(path: Path, text: str) -> None:
    try:
        file = path.open("x", encoding="utf-8", newline="\n")
    except FileExistsError:
        raise _exists(path) from None
    except OSError as error:
        raise DashgenError(f"cannot write {path}: {error.strerror}") from None
    try:
        with file:
            file.write(text)
    except OSError as error:
        path.unlink()  # half a file would block the next try
        raise DashgenError(f"cannot write {path}: {error.strerror}") from None


def _exists(path: Path) -> DashgenError:
    return DashgenError(f"{path} exists, and init never overwrites: `dashgen init -c -` prints the settings to compare")
