"""What differs between two dashboards, by panel and by variable. The old side may hold anything."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

from dashgen.dsl.document import Json
from dashgen.push.marker import content


@dataclass(frozen=True)
class FieldChange:
    path: str
    old: Any  # None where the field is absent
    new: Any


@dataclass(frozen=True)
class Difference:
    kind: Literal["dashboard", "variable", "row", "panel"]
    name: str
    change: Literal["added", "removed", "changed", "moved"]
    fields: tuple[FieldChange, ...] = ()


class _Part(NamedTuple):
    kind: Literal["variable", "row", "panel"]
    name: str
    body: Json
    id: str = ""
    row: str = ""
    position: Any = None


# Ids shift when a panel is inserted, so panels are paired by name first. Ids then pair the renamed ones.
_IDENTITIES: tuple[Callable[[_Part], Hashable], ...] = (
    lambda part: (part.kind, part.name, part.row),
    lambda part: (part.kind, part.name),
    lambda part: (part.kind, part.id or part.name, str(part.body.get("type"))),
)


def differences(old: Json, new: Json) -> tuple[Difference, ...]:
    old, new = content(old), content(new)
    old_parts, new_parts = _take_parts(old), _take_parts(new)
    found = []
    if fields := tuple(_fields(old, new)):
        found.append(Difference("dashboard", str(new.get("title")), "changed", fields))
    partners = _pair(old_parts, new_parts)
    for index, part in enumerate(new_parts):
        before = old_parts[partners[index]] if index in partners else None
        if not before:
            found.append(Difference(part.kind, part.name, "added"))
        elif fields := tuple(_fields(before.body, part.body)):
            found.append(Difference(part.kind, part.name, "changed", fields))
        elif (before.position, before.row) != (part.position, part.row):
            found.append(Difference(part.kind, part.name, "moved"))
    kept = set(partners.values())
    found += [Difference(part.kind, part.name, "removed") for index, part in enumerate(old_parts) if index not in kept]
    return tuple(found)


def _take_parts(model: Json) -> list[_Part]:
    """Removes the variables and panels, leaving the dashboard's own settings."""
    parts = [
        _Part("variable", str(variable.get("name")), variable, position=index)
        for index, variable in enumerate(_take(model.get("templating"), "list"))
    ]
    if model.get("templating") == {}:
        del model["templating"]
    row = ""
    for outer in _take(model, "panels"):
        for panel in (outer, *_take(outer, "panels")):
            title, is_row = str(panel.get("title", "")), panel.get("type") == "row"
            row = title if is_row else row
            panel_id, position = str(panel.pop("id", "")), panel.pop("gridPos", None)
            parts.append(_Part("row" if is_row else "panel", title, panel, panel_id, row, position))
    return parts


def _take(holder: Any, key: str) -> list[Json]:
    if not isinstance(holder, dict) or not isinstance(holder.get(key), list):
        return []
    return [member for member in holder.pop(key) if isinstance(member, dict)]


def _pair(old: list[_Part], new: list[_Part]) -> dict[int, int]:
    """The index in `old` for each index in `new` that has a counterpart."""
    partners: dict[int, int] = {}
    for identity in _IDENTITIES:
        free: dict[Hashable, list[int]] = {}
        for index in sorted(set(range(len(old))) - set(partners.values())):
            free.setdefault(identity(old[index]), []).append(index)
        for index, part in enumerate(new):
            if index not in partners and free.get(identity(part)):
                partners[index] = free[identity(part)].pop(0)
    return partners


def _fields(old: Any, new: Any, path: str = "") -> Iterator[FieldChange]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted(old.keys() | new.keys()):
            yield from _fields(old.get(key), new.get(key), f"{path}.{key}" if path else key)
    elif isinstance(old, list) and isinstance(new, list):
        for index, (before, after) in enumerate(zip_longest(old, new)):
            yield from _fields(before, after, f"{path}[{index}]")
    elif old != new or type(old) is not type(new):
        yield FieldChange(path, old, new)
