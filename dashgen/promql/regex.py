"""RE2 syntax as Prometheus reads it. The regex dialects of promql-parser and Python both differ from it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from dashgen.promql.errors import PromqlError, excerpt
from dashgen.promql.strings import VARIABLE_PATTERN

_MAX_REPEAT = 1000
_ESCAPE = r"\\(?:[pP]\{[^}]{0,60}\}|[pP].|x\{[0-9a-fA-F]{1,8}\}|x[0-9a-fA-F]{2}|0[0-7]{0,2}|[1-7][0-7]{1,2}|.)"
_TOKEN = re.compile(
    rf"""(?P<quoted>\\Q.*?(?:\\E|\Z))
    |(?P<escape>{_ESCAPE})
    |(?P<flags>\(\?(?:[imsU]*+(?:-[imsU]++)?)\))
    |(?P<open>\((?:\?P?<\w+>|\?[imsU]*+(?:-[imsU]++)?:|(?!\?)))
    |(?P<repeat>(?:[*+?]|\{{(?P<least>0|[1-9]\d{{0,8}})(?:,(?P<most>0|[1-9]\d{{0,8}})?)?\}})\??)
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_CLASS_ITEM = re.compile(rf"\[:\^?[a-z]*:\]|{_ESCAPE}|.", re.DOTALL)
_POSIX = re.compile(r"\[:\^?(alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|word|xdigit):\]")
# A category such as Lu, or what is spelt like a script such as Greek. Emoji is a property, which RE2 lacks.
_UNICODE_CLASS = re.compile(r"\\[pP](?:[CLMNPSZ]|\{\^?(?!Emoji)[A-Z][A-Za-z_]*\})")
_CONTROLS = dict(zip("afnrtv", "\a\f\n\r\t\v", strict=True))
_NAMES = re.compile(r"[\w:]+(?:\|[\w:]+)*", re.ASCII)


@dataclass
class _Group:
    """What is known of an open group: whether its parts match the empty string, and its largest repeat."""

    earlier_branch: bool = False
    branch: bool = True  # the current branch, without its last item
    last: bool | None = None  # None: nothing to repeat yet
    last_repeats: int = 1
    repeats: int = 1

    def add(self, empty: bool, repeats: int = 1) -> None:
        self.branch = self.branch and self.last is not False
        self.last, self.last_repeats, self.repeats = empty, repeats, max(self.repeats, repeats)

    @property
    def empty(self) -> bool:
        return self.earlier_branch or (self.branch and self.last is not False)


@lru_cache(maxsize=4096)
def matches_empty(pattern: str) -> bool | None:
    """Whether the regex matches "", or None if a Grafana variable decides. Raises PromqlError if it is invalid."""
    plain, variables = VARIABLE_PATTERN.subn("x", pattern)
    try:
        empty = _scan(plain)
    except PromqlError as error:
        raise PromqlError(f"the regex {excerpt(pattern)} is invalid: {error.reason}") from None
    return None if variables and not empty else empty


def alternatives(pattern: str) -> tuple[str, ...]:
    """The names in a regex that only lists names, such as `a|b`; else nothing."""
    if pattern.startswith("(") and pattern.endswith(")"):
        pattern = pattern[1:-1]
    return tuple(pattern.split("|")) if _NAMES.fullmatch(pattern) else ()


def _scan(pattern: str) -> bool:
    groups = [_Group()]
    position, previous = 0, None
    while token := _TOKEN.match(pattern, position):
        text, kind, group, position = token[0], token.lastgroup, groups[-1], token.end()
        if kind == "repeat":
            if previous == "repeat":
                raise PromqlError(f"{text} repeats a repeat")
            _repeat(group, token)
        elif kind == "open":
            groups.append(_Group())
        elif kind == "quoted":
            if not text.endswith("\\E"):  # it would swallow the anchor that Prometheus appends
                raise PromqlError("a \\Q has no \\E")
            for _ in text[2:-2][:2]:
                group.add(False)
        elif kind == "escape":
            if text[1] not in "AzbB":
                _character(text)
            group.add(text[1] in "AzB")
        elif text == ")":
            if len(groups) == 1:
                raise PromqlError("a ) has no (")
            groups.pop()
            groups[-1].add(group.empty, group.repeats)
        elif text == "|":
            groups[-1] = _Group(earlier_branch=group.empty, repeats=group.repeats)
        elif text == "[":
            position = _class_end(pattern, position)
            group.add(False)
        elif text == "(":
            raise PromqlError("RE2 has no lookaround, and only the flags i, m, s and U")
        elif text == "\\":
            raise PromqlError("it ends in a backslash")
        elif kind == "other":
            group.add(text in "^$")
        previous = kind
    if len(groups) > 1:
        raise PromqlError("a ( is not closed")
    return groups[0].empty


def _repeat(group: _Group, token: re.Match[str]) -> None:
    if group.last is None:
        raise PromqlError(f"{token[0]} has nothing to repeat")
    least = int(token["least"] or token[0][0] == "+")
    most = int(token["most"] or least)
    group.last = group.last or least == 0
    group.last_repeats *= max(most, 1)
    group.repeats = max(group.repeats, group.last_repeats)
    if most < least or group.last_repeats > _MAX_REPEAT:
        raise PromqlError(f"{token[0]} is no valid count (at most {_MAX_REPEAT})")


def _class_end(pattern: str, position: int) -> int:
    position += pattern.startswith("^", position)
    start = position
    while item := _CLASS_ITEM.match(pattern, position):
        if item[0] == "]" and position > start:
            return item.end()
        low, position = _character(item[0]), item.end()
        if low and pattern.startswith("-", position) and pattern[position + 1 : position + 2] not in ("]", ""):
            end = _CLASS_ITEM.match(pattern, position + 1)
            high = _character(end[0]) if end else ""
            if not end or high < low:
                raise PromqlError(f"the range that starts at {item[0]} is not in order")
            position = end.end()
    raise PromqlError("a [ is not closed")


def _character(item: str) -> str:
    """The character that a literal or an escape stands for; "" for a class of them."""
    if len(item) == 1:
        return item
    if _POSIX.fullmatch(item) or _UNICODE_CLASS.fullmatch(item) or (item[0] == "\\" and item[1:] in tuple("dDsSwW")):
        return ""
    if item[0] == "\\":
        escape = item[1:]
        if escape in _CONTROLS:
            return _CONTROLS[escape]
        if escape.isascii() and not escape[0].isalnum():
            return escape
        if escape[0] == "0" or (escape[0] in "1234567" and len(escape) > 1):
            return chr(int(escape, 8))
        if escape[0] == "x" and len(escape) > 1 and (code := int(escape[1:].strip("{}"), 16)) <= 0x10FFFF:
            return chr(code)
    raise PromqlError(f"RE2 does not know {item}")
