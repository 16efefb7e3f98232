"""YAML text to trees with positions. It works from parser events, so limits apply early and no type is guessed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml

from dashgen.inputs.text import quote
from dashgen.inputs.tree import Node, Position

_NULLS = ("", "~", "null", "Null", "NULL")
_STANDARD_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq")}
_NO_BREAK_SPACE = ("this line has a no-break space, as web pages do", "retype its spaces")
_UNDECODED = "\ufffd"


@dataclass(frozen=True)
class YamlLimits:
    depth: int
    values: int  # with aliases written out
    characters: int  # likewise


class YamlError(Exception):
    def __init__(self, position: Position, reason: str, fix: str = "") -> None:
        super().__init__(f"{position}: {reason}; {fix}" if fix else f"{position}: {reason}")
        self.position, self.reason, self.fix = position, reason, fix


def read_yaml(text: str, file: str, limits: YamlLimits, strict: bool) -> list[Node]:
    """The documents that are not empty.

    `strict` refuses what would lose information: duplicate keys, keys that are not text, custom tags, bad merges
    and undecoded bytes.
    """
    try:
        events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        return _TreeBuilder(events, file, limits, strict).documents()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, file, limits) from None
    except yaml.reader.ReaderError as error:
        raise _bad_character(chr(error.character), text, file) from None
    except UnicodeEncodeError as error:
        raise _bad_character(text[error.start], text, file) from None


def _bad_character(character: str, text: str, file: str) -> YamlError:
    lines = text.partition(character)[0].split("\n")
    position = Position(file, len(lines), len(lines[-1]) + 1)
    return YamlError(position, f"the control character {character!r} is not allowed in YAML", "is this a text file?")


def _syntax_error(error: yaml.MarkedYAMLError, text: str, file: str, limits: YamlLimits) -> YamlError:
    position = _position(file, error.problem_mark)
    if "nesting depth" in str(error.problem):  # the scanner looks ahead, and can meet its own limit before ours
        return _too_deep(position, limits)
    lines = text.splitlines()
    line = "".join(lines[position.line - 1 : position.line])
    if "\t" in line[: len(line) - len(line.lstrip())]:
        return YamlError(position, "a tab indents this line", "YAML needs spaces")
    if "\xa0" in line:
        return YamlError(position, *_NO_BREAK_SPACE)
    # "key:<no-break space>value" reads as plain text, so YAML notices only on a later line.
    for number, earlier in enumerate(lines[: position.line], start=1):
        if ":\xa0" in (code := earlier.partition("#")[0]):
            return YamlError(Position(file, number, code.index(":\xa0") + 2), *_NO_BREAK_SPACE)
    context = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
    return YamlError(position, f"not valid YAML: {error.problem}{context}", "check the indentation and the quotes")


def _too_deep(position: Position, limits: YamlLimits) -> YamlError:
    return YamlError(position, f"the YAML is nested more than {limits.depth} levels deep")


def _position(file: str, mark: Any) -> Position:
    return Position(file, mark.line + 1, mark.column + 1)


class _Anchored(NamedTuple):
    node: Node
    values: int
    characters: int


class _TreeBuilder:
    def __init__(self, events: Iterator[Any], file: str, limits: YamlLimits, strict: bool) -> None:
        self._events = events
        self._file = file
        self._limits = limits
        self._strict = strict
        self._anchors: dict[str, _Anchored] = {}
        self._values = 0
        self._characters = 0

    def documents(self) -> list[Node]:
        roots = (self._node(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent))
        return [root for root in roots if root.value is not None]

    def _node(self, event: Any, depth: int) -> Node:
        position = _position(self._file, event.start_mark)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), position)
        if depth > self._limits.depth:
            raise _too_deep(position, self._limits)
        if self._strict and event.tag and event.tag not in _STANDARD_TAGS:
            raise YamlError(position, f"the YAML tag {quote(event.tag)} is not supported", "put the value in quotes")
        values, characters = self._values, self._characters
        self._count(1, len(getattr(event, "value", "")), position)
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event, position)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Node(list(self._children(depth)), position)
        else:
            node = self._mapping(self._children(depth), position)
        if event.anchor:
            self._anchors[event.anchor] = _Anchored(node, self._values - values, self._characters - characters)
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield self._node(event, depth + 1)

    def _scalar(self, event: yaml.ScalarEvent, position: Position) -> Node:
        if self._strict and _UNDECODED in event.value:
            raise YamlError(position, f"{quote(event.value)} is in an unknown encoding", "save the file as UTF-8")
        if not event.style and event.value in _NULLS and event.tag != "tag:yaml.org,2002:str":
            return Node(None, position)
        text = event.value.rstrip("\n") if event.style in ("|", ">") else event.value
        return Node(text, position, style=event.style or "")

    def _mapping(self, children: Iterator[Node], position: Position) -> Node:
        values: dict[str, Node] = {}
        positions: dict[str, Position] = {}
        merged: list[Node] = []
        for key, value in zip(children, children, strict=True):
            name = key.value if isinstance(key.value, str) else ""
            if self._strict and name != key.value:
                raise YamlError(key.position, "a key must be text", "put it in quotes")
            if self._strict and name in positions:
                first = positions[name].line
                raise YamlError(key.position, f"duplicate key {quote(name)}, first on line {first}", "merge the two")
            positions[name] = key.position
            if name == "<<":
                merged += value.value if isinstance(value.value, list) else [value]
            else:
                values[name] = value
        for source in merged:
            if isinstance(source.value, dict):
                for name in source.value:
                    values.setdefault(name, source.value[name])
                    positions.setdefault(name, source.key_positions[name])
            elif self._strict:
                raise YamlError(source.position, "<< merges only mappings")
        return Node(values, position, positions)

    def _alias(self, name: str, position: Position) -> Node:
        if name not in self._anchors:
            raise YamlError(position, f"the alias {quote('*' + name)} has no finished anchor above it")
        anchored = self._anchors[name]
        self._count(anchored.values, anchored.characters, position)
        return anchored.node

    def _count(self, values: int, characters: int, position: Position) -> None:
        self._values += values
        self._characters += characters
        limits = self._limits
        if self._values > limits.values or self._characters > limits.characters:
            limit = f"{limits.values:,} values or {limits.characters >> 20} MB"
            raise YamlError(position, f"with its aliases written out, the YAML passes the limit of {limit}")
