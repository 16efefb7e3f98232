"""Options that several commands share."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dashgen.dsl.errors import DashgenError


class _LastWins(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, args: argparse.Namespace, path: Any, _: Any = None) -> None:
        if args.config not in (None, path):
            fix = f"to combine them, name the first under `extends` in {path}"
            print(f"warning: -c {args.config} is ignored, since only the last -c is read; {fix}", file=sys.stderr)
        args.config = path


def add_config(parser: argparse.ArgumentParser) -> None:
    explanation = "settings (default: dashgen.yaml, if present)"
    parser.add_argument("-c", "--config", action=_LastWins, type=Path, metavar="FILE", help=explanation)


@contextmanager
def errors_as_json(wanted: bool) -> Iterator[None]:
    """With --json, a failure is also an object on standard output."""
    try:
        yield
    except DashgenError as error:
        if wanted:
            print(json.dumps({"error": str(error)}, indent=2))
        raise
