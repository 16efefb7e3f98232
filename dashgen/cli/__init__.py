"""The command line. Each command's module is imported only when it is chosen, so that --help is quick."""

import argparse
import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence

from dashgen.dsl.errors import DashgenError, UsageError, printable

COMMANDS = {
    "build": "Check everything, then write dashboards, rules and runbooks.",
    "push": "Bring the dashboards of one Grafana up to date.",
    "doctor": "Say which panels and alerts cannot work on this site's data, why, and the fix.",
    "init": "Write a commented dashgen.yaml, fitted to the data if given any.",
    "backtest": "Say which alerts would have fired on this site's history.",
    "lint": "Run the checks on dashboards and rules that dashgen did not write.",
    "metrics": "List a catalog's metrics.",
    "demo": "Run a simulated fleet under a real Prometheus.",
}
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if argv is None:  # the process is ours
        # Rendering makes many small objects and hardly any garbage. A build ends soon after, so it never collects.
        gc.set_threshold(0 if arguments[:1] == ["build"] else 500_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # an ASCII terminal must not crash a message
    try:
        return _run(arguments)
    except DashgenError as error:
        return _fail(str(error), error.exit_status)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return _fail("")
    except OSError as error:  # one that the command did not report itself
        place = printable(str(error.filename)) if error.filename else "cannot read the input or write the output"
        return _fail(f"{place}: {error.strerror or error}")
    except RecursionError:
        return _fail("a selector, query or file is nested too deeply to read. Simplify it.")


def _run(arguments: list[str]) -> int:
    if sys.stdout is None:
        raise DashgenError("standard output is closed. To discard it, redirect it to /dev/null.")
    try:
        args = _parser(arguments[0] if arguments else "").parse_args(arguments)
        if sys.stdin is None and any(word == "-" or word.endswith("=-") for word in arguments):
            raise UsageError("- means standard input, which is closed. Pipe the data in, or name a file.")
        status: int = args.run(args)
    finally:
        sys.stdout.flush()
    return status


def _fail(message: str, status: int = 1) -> int:
    for stream, text in ((sys.stdout, ""), (sys.stderr, f"dashgen: {message}\n" if message else "")):
        try:
            if stream is not None:
                stream.write(text)
                stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # Python flushes again at exit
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
