"""dashgen push"""

import argparse
import json
import os

from dashgen.cli.options import add_config
from dashgen.dsl.errors import DashgenError, UsageError

MAX_TIMEOUT = 3600


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument("--url", help="Grafana's base URL (default: GRAFANA_URL, then grafana.url)")
    parser.add_argument("--dry-run", action="store_true", help="show the plan and what differs; write nothing")
    parser.add_argument(
        "--force",
        action="store_true",
        help="replace conflicting dashboards, after copying them to dashgen-backups/; "
        "also let the default settings replace a configured site",
    )
    parser.add_argument("--prune", action="store_true", help="delete this site's unedited dashboards no longer built")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
    parser.add_argument(
        "--timeout", type=_seconds, default=30, metavar="SECONDS", help="how long each reply may take (default: 30)"
    )
    # argparse would quote these in its error, and they tend to be URLs with passwords, or tokens.
    parser.add_argument("misplaced", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("--token", "--password", dest="secret", help=argparse.SUPPRESS)
    parser.epilog = "Credentials come from GRAFANA_TOKEN, or from GRAFANA_USER and GRAFANA_PASSWORD."


def run(args: argparse.Namespace) -> int:
    from dashgen.build.load import load
    from dashgen.build.pipeline import checked_documents
    from dashgen.cli.push_output import Console, as_json
    from dashgen.push.access import find_access
    from dashgen.push.sync import push

    console = Console(dry_run=args.dry_run, quiet=args.json)
    try:
        if args.misplaced or args.secret is not None:
            raise UsageError(
                "give the URL with --url, and credentials in GRAFANA_TOKEN or GRAFANA_USER and GRAFANA_PASSWORD"
            )
        project = load(args.config)
        settings = project.site.grafana
        access = find_access(args.url, os.environ, settings.url)
        models = [document.model for document in checked_documents(project).dashboards]
        console.start(access.url)
        report = push(
            models,
            settings,
            access,
            dry_run=args.dry_run,
            force=args.force,
            prune=args.prune,
            defaults=project.settings_file is None,
            timeout=args.timeout,
            listener=console,
        )
    except DashgenError as error:
        if args.json:
            print(json.dumps(as_json(None, console.url, args.dry_run, str(error)), indent=2))
        raise
    finally:
        console.clear()
    if args.json:
        print(json.dumps(as_json(report, console.url, args.dry_run, report.error), indent=2))
    console.summarise(report)
    if report.error:
        raise DashgenError(report.error)
    return 0 if report.ok else 1


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) <= MAX_TIMEOUT:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0 and up to {MAX_TIMEOUT}")
