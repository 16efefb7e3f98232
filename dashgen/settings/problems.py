"""What is wrong with a settings file. Problems are collected, so that one run shows them all."""

import re

from dashgen.dsl.errors import UsageError
from dashgen.inputs.text import quote
from dashgen.inputs.tree import Node, Position

Keys = tuple[str | int, ...]

MAX_SHOWN = 20


class Problems:
    def __init__(self, root: Node) -> None:
        self._root = root
        self._found: dict[Position, str] = {}

    def at_value(self, keys: Keys, reason: str) -> None:
        self._add(self._root.find(keys).position, keys, reason)

    def at_key(self, keys: Keys, reason: str) -> None:
        self._add(self._root.find(keys[:-1]).key_positions[str(keys[-1])], keys[:-1], reason)

    def bad_value(self, keys: Keys, reason: str) -> None:
        """The reason continues a sentence that starts with the value as it was typed."""
        self.at_value(keys, f"{_shown(self._root.find(keys))} {reason}")

    def raise_any(self) -> None:
        if self._found:
            lines = [f"{position}: {text}" for position, text in sorted(self._found.items())]
            raise UsageError("\n".join(lines))

    def _add(self, position: Position, keys: Keys, reason: str) -> None:
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{_plain(key)}" for key in keys).lstrip(".")
        self._found.setdefault(position, f"{path}: {reason}" if path else reason)
        if len(self._found) == MAX_SHOWN:
            self.raise_any()


def _plain(key: str) -> str:
    return key if re.fullmatch(r"[\w-]{1,80}", key) else quote(key)


def _shown(node: Node) -> str:
    if isinstance(node.value, str):
        return quote(node.value)
    if node.value is None:
        return "an empty value"
    kind = "list" if isinstance(node.value, list) else "mapping"
    return f"this {kind}" if node.value else f"an empty {kind}"
