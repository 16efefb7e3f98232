"""The list of files that dashgen wrote into a folder.

Its name has no .json or .yaml ending, so Argo CD, Flux and Grafana pass over it.
"""

import hashlib
import os
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote, unquote

from dashgen.dsl.errors import DashgenError
from dashgen.inputs.text import decode_text

NAME = ".dashgen-manifest"
VERSION = 1  # of the format
RELEASE = "0.2.0"  # of dashgen, as in pyproject.toml

_HEADER = re.compile(r"dashgen manifest (\d{1,9})")
_ENTRY = re.compile(r"([0-9a-f]{16}) (.+)")
_BUILT_BY = re.compile(r"built by dashgen (\S{1,40}) (?:from (\S+)|with the default settings)")
# The first release recorded no settings, but its default output is one fixed list of files: this is its digest.
_FIRST_RELEASE_DEFAULTS = "99482c102ccd8dd9"
_SEGMENT = re.compile(r"\w[\w.+@ -]{0,240}")


class Entry(NamedTuple):
    path: str
    digest: str


class BuiltFrom(NamedTuple):
    """The settings and the release of dashgen that a folder was built from."""

    settings: str = ""  # the file's path as seen from the folder; empty for the defaults
    release: str = RELEASE


class Manifest(NamedTuple):
    entries: set[Entry]
    built_from: BuiltFrom | None  # None: not recorded
    damaged: int  # the number of unreadable lines

    @property
    def had_settings(self) -> bool:
        if self.built_from:
            return bool(self.built_from.settings)
        return bool(self.entries) and digest(manifest_text(self.entries).encode()) != _FIRST_RELEASE_DEFAULTS


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def is_safe(path: str) -> bool:
    """Whether the path stays inside the folder and out of hidden ones such as .git."""
    return len(path) < 1000 and all(_SEGMENT.fullmatch(segment) for segment in path.split("/"))


def manifest_text(entries: Iterable[Entry], built_from: BuiltFrom | None = None) -> str:
    lines = [f"dashgen manifest {VERSION}"]
    if built_from:
        settings = (
            f"from {quote(os.fsencode(built_from.settings))}" if built_from.settings else "with the default settings"
        )
        lines.append(f"built by dashgen {built_from.release} {settings}")
    return "\n".join([*lines, *(f"{entry.digest} {entry.path}" for entry in sorted(set(entries))), ""])


def parse_manifest(content: bytes, place: str) -> Manifest:
    """After a merge conflict, both sides' entries are kept, and a settings file wins over the defaults."""
    entries: set[Entry] = set()
    recorded: list[BuiltFrom] = []
    damaged = 0
    for line in filter(None, decode_text(content).splitlines()):
        if header := _HEADER.fullmatch(line):
            if int(header[1]) > VERSION:
                raise DashgenError(f"{place}: a newer dashgen wrote this folder; upgrade, or build into another one")
        elif built := _BUILT_BY.fullmatch(line):
            recorded.append(BuiltFrom(unquote(built[2] or "", errors="surrogateescape"), built[1]))
        elif (entry := _ENTRY.fullmatch(line)) and is_safe(entry[2]):
            entries.add(Entry(entry[2], entry[1]))
        else:
            damaged += 1
    return Manifest(entries, max(recorded, default=None), damaged)
