"""A dashboard's differences as lines that fit a screen. --json has them whole."""

import json
from collections.abc import Iterator, Sequence

from dashgen.push.diff import Difference, FieldChange

_SIGNS = {"added": "+", "removed": "-", "changed": "~"}
_FIELDS_SHOWN = 6
_MOVES_SHOWN = 3
_VALUE_WIDTH = 100
_CONTEXT = 30


def diff_lines(differences: Sequence[Difference]) -> Iterator[str]:
    for difference in differences:
        if difference.change == "moved":
            continue
        yield f'{_SIGNS[difference.change]} {difference.kind} "{difference.name}"'
        # A save in the UI fills in many defaults: real changes, and queries above all, go first.
        fields = sorted(difference.fields, key=lambda f: (not f.path.endswith(".expr"), None in (f.old, f.new)))
        for field in fields[:_FIELDS_SHOWN]:
            yield from _field_lines(field)
        if len(fields) > _FIELDS_SHOWN:
            yield f"    and {len(fields) - _FIELDS_SHOWN} more"
    # One new panel shifts all that follow it.
    if moved := [f'"{difference.name}"' for difference in differences if difference.change == "moved"]:
        more = f" and {len(moved) - _MOVES_SHOWN} more" if len(moved) > _MOVES_SHOWN else ""
        yield f"~ moved or resized: {', '.join(moved[:_MOVES_SHOWN])}{more}"


def _field_lines(field: FieldChange) -> Iterator[str]:
    old, new = (_text(value) for value in (field.old, field.new))
    if len(field.path) + len(old) + len(new) <= _VALUE_WIDTH:
        yield f"    {field.path}: {old} -> {new}"
        return
    fits = max(len(old), len(new)) <= _VALUE_WIDTH
    alike = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    start = 0 if fits else max(0, alike - _CONTEXT)
    yield f"    {field.path}:"
    for sign, text in (("-", old), ("+", new)):
        end = start + _VALUE_WIDTH
        yield f"      {sign} {'...' if start else ''}{text[start:end]}{'...' if len(text) > end else ''}"


def _text(value: object) -> str:
    if value is None:
        return "(none)"
    return value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)
