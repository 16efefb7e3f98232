"""Label matchers. They are read here, once for each distinct text, because most queries share the same few."""

import re
from functools import lru_cache
from typing import NamedTuple

from dashgen.dsl.regex import RegexError, matches_empty
from dashgen.dsl.site import Matcher
from dashgen.promql.errors import PromqlError, excerpt
from dashgen.promql.strings import STRING, VARIABLE, VARIABLE_PATTERN, unquote

LABEL_NAME = re.compile(r"[a-zA-Z_][a-zA-Z0-9_]*")

_STRING_OR_COMMENT = re.compile(rf"({STRING})|#[^\n]*")
_STRING = re.compile(STRING)
_PART = re.compile(rf"""(?:{STRING}|{VARIABLE}|[^,"'`])*+""")
_MATCHER = re.compile(rf"({LABEL_NAME.pattern}|{STRING})\s*(=~|!~|!=|=)\s*({STRING})", re.ASCII)
_NAMES = re.compile(r"[\w:]+(?:\|[\w:]+)*", re.ASCII)
_ESCAPE = re.compile(r"\\(.)")
_SPACE = " \t\r\n"


class Block(NamedTuple):
    matchers: tuple[Matcher, ...]
    variables: tuple[str, ...]  # outside strings; the matchers that hold them are left out
    quoted_names: bool
    on_name: tuple[Matcher, ...]  # those of the matchers whose label is __name__


def parse_selector(text: str) -> tuple[Matcher, ...]:
    """The matchers of `job="x", env=~"a|b"`, with or without braces."""
    require_utf8(text)
    inside = text.strip()
    if inside.startswith("{") and inside.endswith("}"):
        inside = inside[1:-1]
    block = read_block(inside)
    if block.variables:
        raise PromqlError(f'{block.variables[0]} is no matcher such as job="x"')
    if block.quoted_names:
        raise PromqlError("a label name must not be quoted")
    return block.matchers


def require_utf8(text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise PromqlError("it holds a character that is not valid Unicode") from None


@lru_cache(maxsize=4096)
def read_block(inside: str) -> Block:
    """What stands between a selector's braces."""
    matchers: list[Matcher] = []
    variables: list[str] = []
    quoted = False
    for part in _parts(inside):
        if found := _MATCHER.fullmatch(part):
            label, is_quoted = found[1], found[1][0] in "\"'`"
            matcher = Matcher(unquote(label) if is_quoted else label, found[2], unquote(found[3]))
            accepts_empty(matcher)
            matchers.append(matcher)
            quoted |= is_quoted
        elif _STRING.fullmatch(part):
            matchers.append(Matcher("__name__", "=", unquote(part)))
            quoted = True
        elif hidden := VARIABLE_PATTERN.findall(_STRING.sub("", part)):
            variables += hidden
        else:
            raise PromqlError(f'{excerpt(part)} is no matcher such as job="x"')
    return Block(tuple(matchers), tuple(variables), quoted, tuple(m for m in matchers if m.label == "__name__"))


@lru_cache(maxsize=4096)
def accepts_empty(matcher: Matcher) -> bool | None:
    """Whether a series that lacks the label passes, or None if a Grafana variable decides."""
    if matcher.op in ("=~", "!~"):
        empty = regex_matches_empty(matcher.value)
    else:
        empty = None if VARIABLE_PATTERN.search(matcher.value) else not matcher.value
    return None if empty is None else empty == (matcher.op[0] == "=")


@lru_cache(maxsize=4096)
def regex_matches_empty(pattern: str) -> bool | None:
    """Whether the regex matches "", or None if a Grafana variable decides. Raises PromqlError if it is invalid."""
    plain, variables = VARIABLE_PATTERN.subn("x", without_escapes(pattern))
    try:
        empty = matches_empty(plain)
    except RegexError as error:
        raise PromqlError(f"the regex {excerpt(pattern)} is invalid: {error}") from None
    return None if variables and not empty else empty


def without_escapes(pattern: str) -> str:
    """The same regex, in which an escaped `$` or `[` no longer looks like the start of a Grafana variable."""
    return _ESCAPE.sub(lambda found: f"\\x{ord(found[1]):x}" if found[1] in "$[" else found[0], pattern)


def listed_names(pattern: str) -> tuple[str, ...]:
    """The names in a regex that only lists names, such as `a|b`; else nothing."""
    if pattern.startswith("(") and pattern.endswith(")"):
        pattern = pattern[1:-1]
    return tuple(pattern.split("|")) if _NAMES.fullmatch(pattern) else ()


def _parts(inside: str) -> list[str]:
    parts: list[str] = []
    position = 0
    if "#" in inside:
        inside = _STRING_OR_COMMENT.sub(lambda found: found[1] or "", inside)
    while position <= len(inside) and (found := _PART.match(inside, position)):
        if inside[found.end() : found.end() + 1] not in (",", ""):
            raise PromqlError("a string is not closed")
        parts.append(found[0].strip(_SPACE))
        position = found.end() + 1
    return parts if parts[-1] else parts[:-1]  # a last comma is allowed
