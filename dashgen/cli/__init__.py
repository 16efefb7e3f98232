"""The command line. Each command's module is imported only when it is chosen, so that --help is quick."""

import argparse
import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence

from dashgen.dsl.errors import DashgenError

COMMANDS = {
    "build": "Check everything, then write dashboards, rules and runbooks.",
    "push": "Bring the dashboards of one Grafana up to date.",
    "doctor": "Say which panels and alerts cannot work on this site's data, why, and the fix.",
    "init": "Write a commented dashgen.yaml, fitted to the data if given any.",
    "lint": "Run the checks on dashboards and rules that dashgen did not write.",
    "metrics": "List a catalog's metrics.",
    "demo": "Run a simulated fleet under a real Prometheus.",
}
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    # A build makes many small objects and hardly any garbage, so collecting it seldom, and not at exit, saves a third.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    arguments = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # an ASCII terminal must not crash a message
    try:
        args = _parser(arguments[0] if arguments else "").parse_args(arguments)
        status: int = args.run(args)
        sys.stdout.flush()
    except DashgenError as error:
        print(f"dashgen: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again at exit
        return 1
    return status


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="dashgen", description="Monitoring as code for AI accelerator fleets.")
    parser.add_argument("--version", action="version", version=_version() if chosen == "--version" else "")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = importlib.import_module(f"dashgen.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def _version() -> str:
    from importlib.metadata import version

    return f"dashgen {version('accelerator-dashgen')}"
