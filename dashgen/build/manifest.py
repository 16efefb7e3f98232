"""The list of files that dashgen wrote into a folder.

Its name has no .json or .yaml ending, so Argo CD, Flux and Grafana pass over it.
"""

import hashlib
import re
from collections.abc import Iterable
from typing import NamedTuple

from dashgen.dsl.errors import DashgenError

NAME = ".dashgen-manifest"
VERSION = 1

_HEADER = re.compile(r"dashgen manifest (\d{1,9})")
_ENTRY = re.compile(r"([0-9a-f]{16}) (.+)")
_SEGMENT = re.compile(r"\w[\w.+@ -]{0,240}")


class Entry(NamedTuple):
    path: str
    digest: str


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def is_safe(path: str) -> bool:
    """Whether the path stays inside the folder and out of hidden ones such as .git."""
    return len(path) < 1000 and all(_SEGMENT.fullmatch(segment) for segment in path.split("/"))


def manifest_text(entries: Iterable[Entry]) -> str:
    return f"dashgen manifest {VERSION}\n" + "".join(f"{e.digest} {e.path}\n" for e in sorted(set(entries)))


def parse_manifest(content: bytes, place: str) -> tuple[set[Entry], int]:
    """The sound entries, and the number of other lines. Both sides of a merge conflict count as sound."""
    entries: set[Entry] = set()
    damaged = 0
    for line in filter(None, content.decode("utf-8-sig", errors="replace").splitlines()):
        if header := _HEADER.fullmatch(line):
            if int(header[1]) > VERSION:
                raise DashgenError(f"{place}: a newer dashgen wrote this folder; upgrade, or build into another one")
        elif (entry := _ENTRY.fullmatch(line)) and is_safe(entry[2]):
            entries.add(Entry(entry[2], entry[1]))
        else:
            damaged += 1
    return entries, damaged
