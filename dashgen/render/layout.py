"""Rows lay themselves out: panels flow into lines, and each line is stretched to the page's width."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from dashgen.dsl.document import Json
from dashgen.dsl.panel import Note, Panel, Stat

COLUMNS = 24


def positions(panels: Sequence[Panel], top: int) -> tuple[list[Json], int]:
    """Each panel's gridPos, and the first free y below them."""
    placed = []
    for line in _lines(panels):
        wanted = [_width(panel) for panel in line]
        height = max(panel.height or panel.DEFAULT_SIZE[1] for panel in line)
        edges = [round(COLUMNS * sum(wanted[:count]) / sum(wanted)) for count in range(len(line) + 1)]
        placed += [{"h": height, "w": right - left, "x": left, "y": top} for left, right in pairwise(edges)]
        top += height
    return placed, top


def _width(panel: Panel) -> int:
    return panel.width or panel.DEFAULT_SIZE[0]


def _is_short(panel: Panel) -> bool:
    return isinstance(panel, Stat | Note)


def _lines(panels: Sequence[Panel]) -> Iterator[list[Panel]]:
    line: list[Panel] = []
    for panel in panels:
        full = sum(map(_width, (*line, panel))) > COLUMNS
        if line and (full or _is_short(panel) != _is_short(line[0])):
            yield line
            line = []
        line.append(panel)
    if line:
        yield line
