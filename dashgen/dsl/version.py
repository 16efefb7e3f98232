"""Exporter versions."""

import re

from dashgen.dsl.errors import DeclarationError

Version = tuple[int, int, int]

_TAG = re.compile(r"v?(\d{1,6})(?:\.(\d{1,6}))?(?:\.(\d{1,6}))?(?:[-.+][\w.+-]*)?", re.ASCII)


def parse_version(text: str) -> Version:
    """The leading numbers of a version or image tag: `4.5.2-4.8.1-ubuntu22.04` is (4, 5, 2)."""
    found = _TAG.fullmatch(text)
    if not found:
        raise ValueError(f"{text!r} is not a version such as 4.5.2")
    major, minor, patch = (int(part or 0) for part in found.groups())
    return major, minor, patch


def require_versions(*texts: str) -> None:
    for text in filter(None, texts):
        if not _TAG.fullmatch(text):
            raise DeclarationError(f"{text!r} is not a version such as 4.5.2.")


def within(version: Version | None, since: str, until: str) -> bool:
    """Whether `since <= version < until`. An empty bound is open, and no version fits all bounds."""
    if version is None:
        return True
    return (not since or parse_version(since) <= version) and (not until or version < parse_version(until))


def dotted(version: Version) -> str:
    return ".".join(map(str, version))
