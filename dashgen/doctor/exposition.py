"""Saved /metrics output, read a line at a time. Names stay as written, which is how Prometheus stores them."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import BinaryIO, NamedTuple

from dashgen.dsl.errors import DashgenError

MAX_LINE = 2**16
MAX_SKIPPED = 2**24  # of one line that is too long
MAX_BROKEN = 10_000  # lines; beyond that it is some other kind of file
BROKEN_SHOWN = 3

_STRING = r'"((?:[^"\\]++|\\.)*+)"'
_NUMBER = r"[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?|(?i:inf(?:inity)?|nan))"
_HEAD = re.compile(r'([a-zA-Z_:][\w:]*+)?[ \t]*+(?:\{((?:[^"{}]++|"(?:[^"\\]++|\\.)*+")*+)\})?', re.ASCII)
_TAIL = re.compile(rf"[ \t]*+{_NUMBER}(?:[ \t]++{_NUMBER})?(?:[ \t]++#.*)?", re.ASCII)  # value, time, exemplar
_PAIR = re.compile(rf"\s*+(?:([a-zA-Z_]\w*+)|{_STRING})\s*+(?:=\s*+{_STRING}\s*+)?(?:,\s*+|\Z)", re.ASCII)
_ESCAPE = re.compile(r'\\([\\"n])')
_ZERO = re.compile(r"(?:\}|^[\w:]+\s)\s*0+(?:\.0*)?(?:\s+-?\d+)?$")
_PAGE = re.compile(r"<(?:!doctype|html|head|body|\?xml|a href)", re.IGNORECASE)


class ExposedSample(NamedTuple):
    name: str
    labels: Mapping[str, str]


@dataclass
class Damage:
    """Lines that are no samples. Their text is not kept: a pasted command line may hold a token."""

    count: int = 0
    first: list[str] = field(default_factory=list)

    def add(self, place: str, reason: str) -> None:
        self.count += 1
        if len(self.first) < BROKEN_SHOWN:
            self.first.append(f"{place}: {reason}")


def read_samples(
    stream: BinaryIO, source: str, damage: Damage, unless_zero: Container[str] = ()
) -> Iterator[ExposedSample]:
    """Text above the first sample, such as a shell prompt, is skipped. Later broken lines go into `damage`."""
    samples = broken = 0
    first_fault = ""
    for number, line in enumerate(_lines(stream, source), 1):
        if line == "" or (line and line[0] == "#"):
            continue
        try:
            sample = parse_line(line)
        except ValueError as error:
            if not samples and line and _PAGE.match(line):
                raise DashgenError(
                    f"{source} is a web page, not metrics: save the exporter's /metrics path, past any login"
                ) from None
            broken += 1
            first_fault = first_fault or f" (line {number}: {error})"
            if broken > MAX_BROKEN:
                raise DashgenError(
                    f"{source} has over {MAX_BROKEN:,} broken lines{first_fault}: save /metrics again, as plain text"
                ) from None
            if samples or (line and '="' in line and "{" in line):
                damage.add(f"{source}:{number}", str(error))
        else:
            samples += 1
            if not (sample.name in unless_zero and _ZERO.search(line or "")):
                yield sample
    if not samples:
        raise DashgenError(
            f"{source} holds no samples{first_fault}: save it with `curl -sS http://HOST:PORT/metrics`. "
            "If that is empty too, the exporter finds no driver or device, and its log says why"
        )


def parse_line(line: str | None) -> ExposedSample:
    if line is None:
        raise ValueError(f"the line is longer than {MAX_LINE // 1024} KiB")
    head = _HEAD.match(line)
    assert head is not None  # every part of it is optional
    name, inside = head.groups()
    if not _TAIL.fullmatch(line, head.end()) or (inside is None and head.end() == len(name or "")):
        if line.startswith("{", head.end()):
            raise ValueError("a quote or brace is not closed")
        raise ValueError("a sample is a name, labels in braces, and a number")
    labels = _labels(inside) if inside else {}
    if not name:
        labels = dict(labels)
        name = labels.pop("__name__", "")
    if not name or "__name__" in labels:
        raise ValueError("a sample needs exactly one name")
    return ExposedSample(name, labels)


@lru_cache(maxsize=256)  # an exporter repeats each device's labels on every metric
def _labels(inside: str) -> Mapping[str, str]:
    labels: dict[str, str] = {}
    position, end = 0, len(inside.rstrip())
    while position < end:
        pair = _PAIR.match(inside, position)
        if not pair or (pair[1] and pair[3] is None):
            raise ValueError('labels are written name="value", with commas between')
        plain, quoted, value = pair.groups()
        name, value = ("__name__", quoted) if value is None else (plain or quoted, value)
        if name in labels:
            raise ValueError("a label is given twice")
        labels[name] = _ESCAPE.sub(lambda found: found[1].replace("n", "\n"), value) if "\\" in value else value
        position = pair.end()
    return labels


def _lines(stream: BinaryIO, source: str) -> Iterator[str | None]:
    """Stripped lines, with None for one that is too long."""
    try:
        text = _decoded(stream)
        while line := text.readline(MAX_LINE):
            if len(line) < MAX_LINE or line.endswith("\n"):
                yield line.strip(" \t\n\ufeff\x00\x1a\xa0")  # joined files leave a byte order mark in the middle
                continue
            yield None
            for _ in range(MAX_SKIPPED // MAX_LINE):
                if not (line := text.readline(MAX_LINE)) or line.endswith("\n"):
                    break
            else:
                raise DashgenError(f"{source} has a line of over {MAX_SKIPPED >> 20} MiB: save /metrics as plain text")
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise DashgenError(f"{source} is a gzip file that is cut short or damaged: save it again") from None
    except OSError as error:
        raise DashgenError(f"cannot read {source}: {error.strerror}") from None


def _decoded(stream: BinaryIO) -> io.TextIOWrapper:
    raw = _Reread(stream)
    if raw.start.startswith(b"\x1f\x8b"):
        raw = _Reread(gzip.GzipFile(fileobj=io.BufferedReader(raw)))
    encoding = json.detect_encoding(raw.start)
    return io.TextIOWrapper(io.BufferedReader(raw, 2**16), encoding=encoding, errors="replace")


class _Reread(io.RawIOBase):
    """Looks at the first bytes of a stream that may be a pipe, then gives them out again."""

    def __init__(self, stream: BinaryIO | gzip.GzipFile) -> None:
        self._stream = stream
        self.start = self._held = stream.read(4)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "bytearray | memoryview") -> int:  # type: ignore[override]
        data, self._held = self._held or self._stream.read(len(buffer)), b""
        buffer[: len(data)] = data
        return len(data)
