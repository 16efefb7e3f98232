"""Finding and reading the files to lint."""

import os
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dashgen.dsl.errors import UsageError
from dashgen.lint.located import Unreadable

MAX_BYTES = 16 << 20
STANDARD_INPUT = "-"

_ENDINGS = (".json", ".yaml", ".yml", ".rules")


class Input(NamedTuple):
    path: str
    named: bool  # on the command line, not found in a folder


def find_inputs(paths: Sequence[str]) -> list[Input]:
    """Each file once, however many paths or links lead to it."""
    found: dict[str, Input] = {}
    for path in paths:
        if path != STANDARD_INPUT and not os.path.exists(path):
            raise UsageError(f"{path}: no such file or folder")
        for each in _walk(path) if os.path.isdir(path) else [Input(path, named=True)]:
            found.setdefault(os.path.realpath(each.path), each)
    return list(found.values())


def _walk(folder: str) -> Iterator[Input]:
    def refuse(error: OSError) -> None:
        raise UsageError(f"{error.filename}: cannot list the folder: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        for name in sorted(names):
            path = os.path.join(parent, name).removeprefix(os.curdir + os.sep)
            if has_known_ending(name) and not name.startswith(".") and os.path.isfile(path):
                yield Input(path, named=False)


def has_known_ending(name: str) -> bool:
    return name.lower().endswith(_ENDINGS)


def read_bytes(path: str) -> bytes:
    """At most one byte more than the limit."""
    try:
        if path == STANDARD_INPUT:
            return sys.stdin.buffer.read(MAX_BYTES + 1)
        with open(path, "rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Unreadable(f"cannot read the file: {error.strerror}", 1) from None
