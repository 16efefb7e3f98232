"""Cuts a long query into small pieces, innermost first.

Generated queries repeat the same aggregates and relabellings many times, and promql-parser is slow on deep trees.
So each such call is parsed alone, once, and what holds it sees only a stand-in name.
"""

import re
from collections.abc import Callable

from dashgen.promql import limits
from dashgen.promql.strings import STRING

PIECE_PREFIX = "__piece"

_HEAD = r"(?:label_replace|(?:sum|max|min|avg|count|group) by \([\w, ]*+\) )\("
_STEP = re.compile(rf"""((?:(?!{_HEAD})[\w:$]++|[^\w:$()"'`#]++|{STRING}|#[^\n]*+)*+)(?:({_HEAD})|([()]))""", re.ASCII)


def folded(text: str, name_of: Callable[[str], str]) -> str:
    """The text with each piece replaced by its name. Text that cannot be cut comes back whole."""
    if PIECE_PREFIX in text:
        return text
    outer: list[tuple[str, bool]] = []  # for each open parenthesis: the text before it, and whether it opens a piece
    current, position = "", 0
    while step := _STEP.match(text, position):
        between, head, parenthesis = step.groups()
        position = step.end()
        if parenthesis != ")":
            outer.append((current + between, bool(head)))
            current = head or "("
            limits.check_nesting(len(outer))
        elif outer:
            before, is_piece = outer.pop()
            whole = f"{current}{between})"
            current = f"{before} {name_of(whole)} " if is_piece else before + whole
        else:
            return text
    return text if outer else current + text[position:]
