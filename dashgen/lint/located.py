"""JSON and YAML as plain data in which every key knows its line."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import yaml

MAX_DEPTH = 60
MAX_SIZE = 64 << 20  # with aliases written out; a value counts as its length plus _VALUE_SIZE

_VALUE_SIZE = 32
_JSON_TOKEN = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"(\s*+:)?|[{}\n]')
_NULLS = ("", "~", "null", "Null", "NULL")

ToFileLine = Callable[[int], int]  # text inside a ConfigMap starts part of the way down its file


class Unreadable(Exception):
    def __init__(self, reason: str, line: int, fix: str = "") -> None:
        super().__init__(reason)
        self.reason, self.line, self.fix = reason, line, fix


class Located(dict[str, Any]):
    def __init__(self, pairs: Iterable[tuple[str, Any]] = (), line: int = 1) -> None:
        super().__init__(pairs)
        self.line = line
        self.lines: dict[str, int] = {}
        self.blocks: dict[str, int] = {}  # for a `|` value, whose lines are the file's: the line before its first


def read_json(text: str, to_line: ToFileLine) -> object:
    closed: list[tuple[Located, list[str]]] = []

    def keep(pairs: list[tuple[str, Any]]) -> Located:
        closed.append((Located(pairs), [key for key, _ in pairs]))
        return closed[-1][0]

    try:
        data = json.loads(text, object_pairs_hook=keep)
    except json.JSONDecodeError as error:
        raise Unreadable(f"not valid JSON: {error.msg} (column {error.colno})", to_line(error.lineno)) from None
    except (RecursionError, ValueError):
        raise Unreadable("the JSON nests too deeply or holds a number that is too long", to_line(1)) from None
    for (mapping, keys), (start, *lines) in zip(closed, _object_lines(text), strict=True):
        mapping.line, mapping.lines = to_line(start), dict(zip(keys, map(to_line, lines), strict=True))
    return data


def _object_lines(text: str) -> Iterator[list[int]]:
    """The lines of each object's brace and keys, in the order in which objects close."""
    line = 1
    opened: list[list[int]] = []
    for token in _JSON_TOKEN.finditer(text):
        if token[1]:
            opened[-1].append(line)
            line += token[1].count("\n")
        elif token[0] == "\n":
            line += 1
        elif token[0] == "{":
            opened.append([line])
        elif token[0] == "}":
            yield opened.pop()


def read_yaml(text: str, to_line: ToFileLine) -> list[object]:
    """The documents. Scalars stay text, as Prometheus reads them, so no tag or odd number can fail."""
    try:
        return _YamlBuilder(to_line).documents(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except yaml.MarkedYAMLError as error:
        line = to_line(error.problem_mark.line + 1 if error.problem_mark else 1)
        raise Unreadable(f"not valid YAML: {error.problem}", line, "check the indentation, tabs and quotes") from None
    except (yaml.YAMLError, UnicodeError):
        raise Unreadable("not valid YAML: it holds a control character", to_line(1), "is this a text file?") from None


@dataclass
class _Open:
    value: Located | list[object]
    anchor: str | None = None
    size_before: int = 0
    key: str | None = None


class _YamlBuilder:
    """Works from parser events, so that depth and aliases are refused before they cost anything."""

    def __init__(self, to_line: ToFileLine) -> None:
        self._to_line = to_line
        self._anchors: dict[str | None, tuple[object, int]] = {}
        self._size = 0
        self._documents: list[object] = []
        self._open = [_Open(self._documents)]

    def documents(self, events: Iterable[Any]) -> list[object]:
        for event in events:
            line = self._to_line(event.start_mark.line + 1)
            if isinstance(event, yaml.ScalarEvent):
                self._scalar(event, line)
            elif isinstance(event, yaml.CollectionStartEvent):
                is_mapping = isinstance(event, yaml.MappingStartEvent)
                self._open.append(_Open(Located(line=line) if is_mapping else [], event.anchor, self._size))
            elif isinstance(event, yaml.CollectionEndEvent):
                done = self._open.pop()
                self._anchors[done.anchor] = (done.value, self._size - done.size_before + _VALUE_SIZE)
                self._add(done.value, _VALUE_SIZE, line)
            elif isinstance(event, yaml.AliasEvent):
                if event.anchor not in self._anchors:
                    raise Unreadable(f"not valid YAML: *{event.anchor} has no anchor that ends before it", line)
                self._add(*self._anchors[event.anchor], line)
            if len(self._open) > MAX_DEPTH:
                raise Unreadable(f"the YAML nests more than {MAX_DEPTH} levels deep", line)
            if self._size > MAX_SIZE:
                raise Unreadable(f"with its aliases written out, the YAML is over {MAX_SIZE >> 20} MB", line)
        return self._documents

    def _scalar(self, event: Any, line: int) -> None:
        top = self._open[-1]
        value: object = event.value
        if not event.style and top.key is not None:
            value = None if value in _NULLS else value == "true" if top.key == "hide" else value
        if event.style == "|" and isinstance(top.value, Located) and top.key is not None:
            top.value.blocks[top.key] = event.start_mark.line + 1
        self._anchors[event.anchor] = (value, len(event.value) + _VALUE_SIZE)
        self._add(*self._anchors[event.anchor], line)

    def _add(self, value: object, size: int, line: int) -> None:
        self._size += size
        top = self._open[-1]
        if isinstance(top.value, list):
            top.value.append(value)
        elif top.key is None:
            top.key = value if isinstance(value, str) else ""
            top.value.lines[top.key] = line
        else:
            key, top.key = top.key, None
            if key != "<<":
                top.value[key] = value
                return
            for merged in value if isinstance(value, list) else [value]:
                if isinstance(merged, Located):
                    for name in [name for name in merged if name not in top.value]:
                        top.value[name], top.value.lines[name] = merged[name], merged.lines[name]
