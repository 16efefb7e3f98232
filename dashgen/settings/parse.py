"""Bytes to a tree. It is built from parser events, so limits apply early and YAML never guesses a type."""

import codecs
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from dashgen.dsl.errors import UsageError
from dashgen.settings.problems import quote
from dashgen.settings.tree import Node, Position

MAX_DEPTH = 20
MAX_VALUES = 50_000  # with aliases written out
MAX_TEXT = 4 << 20  # likewise, in characters

_NULLS = ("", "~", "null", "Null", "NULL")
_STANDARD_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq")}
_NO_BREAK_SPACE = "this line has a no-break space, as web pages do; retype its spaces"
_TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep, which no setting needs"
_UNDECODED = "\ufffd"


def parse(data: bytes, file: str) -> Node:
    text = _decode(data)
    try:
        return _Builder(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)), file).document()
    except yaml.MarkedYAMLError as error:
        raise UsageError(_syntax_message(error, text, file)) from None
    except yaml.reader.ReaderError as error:
        character = chr(error.character)
        line = text.count("\n", 0, text.find(character)) + 1
        raise UsageError(f"{file}:{line}: {character!r} is not allowed in YAML; is this a text file?") from None


def _decode(data: bytes) -> str:
    """A byte that is not UTF-8 does no harm in a comment, so it is refused only where a value holds it."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encoding = "utf-32"
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    else:
        encoding = "utf-8"
    return data.decode(encoding, errors="replace").lstrip("\ufeff").rstrip("\x1a")


def _syntax_message(error: yaml.MarkedYAMLError, text: str, file: str) -> str:
    mark = error.problem_mark
    position = _position(file, mark)
    if "nesting depth" in str(error.problem):  # the scanner looks ahead, and can meet its own limit before ours
        return f"{position}: {_TOO_DEEP}"
    lines = text.splitlines()
    line = "".join(lines[position.line - 1 : position.line])
    if "\t" in line[: len(line) - len(line.lstrip())]:
        return f"{position}: a tab indents this line; YAML needs spaces"
    if "\xa0" in line:
        return f"{position}: {_NO_BREAK_SPACE}"
    # "key:<no-break space>value" reads as plain text, so YAML notices only on a later line.
    for number, earlier in enumerate(lines[: position.line], start=1):
        if ":\xa0" in (code := earlier.partition("#")[0]):
            column = code.index(":\xa0") + 2
            return f"{Position(file, number, column)}: {_NO_BREAK_SPACE}"
    context = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
    return f"{position}: not valid YAML: {error.problem}{context}; check the indentation and the quotes"


def _position(file: str, mark: Any) -> Position:
    return Position(file, mark.line + 1, mark.column + 1)


class _Anchored(NamedTuple):
    node: Node
    values: int
    text: int


class _Builder:
    def __init__(self, events: Iterator[Any], file: str) -> None:
        self._events = events
        self._file = file
        self._anchors: dict[str, _Anchored] = {}
        self._values = 0
        self._text = 0

    def document(self) -> Node:
        root = Node(None, Position(self._file, 1, 1))
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and (node := self._node(event, 0)).value is not None:
                if root.value is not None:
                    raise UsageError(f"{node.position}: a second YAML document starts here; remove the --- above it")
                root = node
        return root

    def _node(self, event: Any, depth: int) -> Node:
        position = _position(self._file, event.start_mark)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), position)
        if depth > MAX_DEPTH:
            raise UsageError(f"{position}: {_TOO_DEEP}")
        if event.tag and event.tag not in _STANDARD_TAGS:
            raise UsageError(f"{position}: the YAML tag {quote(event.tag)} is not supported; put the value in quotes")
        values, text = self._values, self._text
        self._count(1, len(getattr(event, "value", "")), position)
        if isinstance(event, yaml.ScalarEvent):
            node = _scalar(event, position)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Node(list(self._children(depth)), position)
        else:
            node = _mapping(self._children(depth), position)
        if event.anchor:
            self._anchors[event.anchor] = _Anchored(node, self._values - values, self._text - text)
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield self._node(event, depth + 1)

    def _alias(self, name: str, position: Position) -> Node:
        if name not in self._anchors:
            raise UsageError(f"{position}: the alias {quote('*' + name)} has no finished anchor above it")
        anchored = self._anchors[name]
        self._count(anchored.values, anchored.text, position)
        return anchored.node

    def _count(self, values: int, text: int, position: Position) -> None:
        self._values += values
        self._text += text
        if self._values > MAX_VALUES or self._text > MAX_TEXT:
            raise UsageError(
                f"{position}: with aliases written out, the settings pass the limit of "
                f"{MAX_VALUES:,} values or {MAX_TEXT >> 20} MB"
            )


def _scalar(event: yaml.ScalarEvent, position: Position) -> Node:
    if _UNDECODED in event.value:
        raise UsageError(f"{position}: {quote(event.value)} is in an unknown encoding; save the file as UTF-8")
    if not event.style and event.value in _NULLS and event.tag != "tag:yaml.org,2002:str":
        return Node(None, position)
    return Node(event.value.rstrip("\n") if event.style in ("|", ">") else event.value, position)


def _mapping(children: Iterator[Node], position: Position) -> Node:
    values: dict[str, Node] = {}
    positions: dict[str, Position] = {}
    for key, value in zip(children, children, strict=True):
        if not isinstance(key.value, str):
            raise UsageError(f"{key.position}: a key must be text; put it in quotes")
        if key.value in values:
            first = positions[key.value].line
            raise UsageError(f"{key.position}: duplicate key {quote(key.value)}, first on line {first}; merge the two")
        values[key.value], positions[key.value] = value, key.position
    if merge := values.pop("<<", None):
        for source in merge.value if isinstance(merge.value, list) else [merge]:
            if not isinstance(source.value, dict):
                raise UsageError(f"{source.position}: << merges only mappings")
            values, positions = source.value | values, source.key_positions | positions
    return Node(values, position, positions)
