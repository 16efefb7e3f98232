"""A YAML document whose scalars are still the text that was typed, each with its position."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Position(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True, slots=True)
class Node:
    value: "str | list[Node] | dict[str, Node] | None"
    position: Position
    key_positions: dict[str, Position] = field(default_factory=dict)
    style: str = ""  # of a scalar: a quote, | or >, or nothing if it is plain

    def find(self, keys: tuple[str | int, ...]) -> "Node":
        """The node at these keys, or the nearest one above it."""
        if keys and isinstance(self.value, dict) and keys[0] in self.value:
            return self.value[str(keys[0])].find(keys[1:])
        if keys and isinstance(self.value, list):
            return self.value[int(keys[0])].find(keys[1:])
        return self
