"""Finding and reading the files to lint."""

import os
import stat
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


class Skipped(NamedTuple):
    path: str
    why: str


def find_inputs(paths: Sequence[str]) -> tuple[list[Input], list[Skipped]]:
    """Each file once, however many paths or links lead to it, and what was left out of the folders."""
    found: dict[str, Input] = {}
    skipped: list[Skipped] = []
    for path in paths:
        try:
            is_folder = path != STANDARD_INPUT and stat.S_ISDIR(os.stat(path).st_mode)
        except OSError as error:
            missing = isinstance(error, FileNotFoundError)
            raise UsageError(f"{path}: {'no such file or folder' if missing else error.strerror}") from None
        for each in _walk(path) if is_folder else [Input(path, named=True)]:
            if isinstance(each, Skipped):
                skipped.append(each)
            else:
                found.setdefault(os.path.realpath(each.path), each)
    return list(found.values()), [each for each in dict.fromkeys(skipped) if os.path.realpath(each.path) not in found]


def _walk(folder: str) -> Iterator[Input | Skipped]:
    def refuse(error: OSError) -> None:
        raise UsageError(f"{error.filename}: cannot list the folder: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        entered = []
        for name in sorted(names) + sorted(folders):
            path = os.path.join(parent, name).removeprefix(os.curdir + os.sep)
            if why := _why_skipped(path, name):
                yield Skipped(path, why)
            elif os.path.isdir(path):
                entered.append(name)
            else:
                yield Input(path, named=False)
        folders[:] = entered


def _why_skipped(path: str, name: str) -> str:
    if name.startswith(".") or name == "node_modules":
        return "hidden or node_modules"
    if os.path.isdir(path):
        return "a link to a folder, which is read only if named" if os.path.islink(path) else ""
    if not os.path.isfile(path):
        return "a broken link" if os.path.islink(path) and not os.path.exists(path) else "not a readable plain file"
    return "" if has_known_ending(name) else "not .json, .yaml, .yml or .rules"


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
