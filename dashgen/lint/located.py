"""JSON and YAML as plain data in which every key knows its line."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from dashgen.inputs.tree import Node
from dashgen.inputs.yaml_reader import YamlError, YamlLimits, read_yaml

LIMITS = YamlLimits(depth=60, values=2_000_000, characters=64 << 20)

_JSON_TOKEN = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"(\s*+:)?|[{}\n]')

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
        self.blocks: dict[str, int] = {}  # for each `|` block, the line on which the `|` stands


def located_json(text: str, to_line: ToFileLine) -> object:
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


def located_yaml(text: str, to_line: ToFileLine) -> list[object]:
    """The documents. Scalars stay text, as Prometheus reads them, so no tag or odd number can fail."""
    converted: dict[int, object] = {}  # by node, so that an alias shares its anchor's data

    def plain(node: Node, key: str = "") -> object:
        if not isinstance(node.value, list | dict):
            is_flag = key == "hide" and not node.style and node.value is not None
            return node.value == "true" if is_flag else node.value
        if id(node) not in converted:
            value = node.value
            converted[id(node)] = [plain(item) for item in value] if isinstance(value, list) else mapping(node, value)
        return converted[id(node)]

    def mapping(node: Node, children: dict[str, Node]) -> Located:
        result = Located([(key, plain(child, key)) for key, child in children.items()], to_line(node.position.line))
        result.lines = {key: to_line(position.line) for key, position in node.key_positions.items()}
        result.blocks = {key: child.position.line for key, child in children.items() if child.style == "|"}
        return result

    try:
        return [plain(document) for document in read_yaml(text, "", LIMITS, strict=False)]
    except YamlError as error:
        raise Unreadable(error.reason, to_line(error.position.line), error.fix) from None
    except RecursionError:
        raise Unreadable("with its aliases written out, the YAML is nested too deeply", to_line(1)) from None
