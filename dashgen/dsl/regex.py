"""Regexes as Prometheus reads them. Users' patterns go to RE2, since Python's `re` has other syntax and can hang."""

import re
from functools import lru_cache
from typing import Any

import re2

from dashgen.dsl.site import Matcher

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.never_capture = True
_OPTIONS.max_mem = 64 * 2**20  # the default is too small for \pL{1000}, which Go accepts
_ESCAPE = re.compile(r"\\Q.*?(?:\\E|\Z)|\\.", re.DOTALL)
_MAX_QUOTED = 40


class RegexError(ValueError):
    """Why Prometheus would refuse a regex. The caller names the regex and its place."""


def check_regex(pattern: str) -> None:
    """Raises RegexError unless the pattern is valid in a label matcher."""
    _anchored(pattern)


def full_match(pattern: str, value: str) -> bool:
    """Whether the whole value matches. As in Prometheus 3, a dot also matches a line break."""
    return _anchored(pattern).search(value.encode(errors="replace")) is not None


def found_in(pattern: str, value: str) -> bool:
    """Whether any part of the value matches."""
    return _compiled(pattern).search(value.encode(errors="replace")) is not None


def matches_empty(pattern: str) -> bool:
    return full_match(pattern, "")


@lru_cache(maxsize=4096)
def accepts(matcher: Matcher, value: str) -> bool:
    """Whether a series with this value of the matcher's label passes. A missing label has the empty value."""
    matches = full_match(matcher.value, value) if "~" in matcher.op else matcher.value == value
    return matches != matcher.op.startswith("!")


@lru_cache(maxsize=1024)
def _anchored(pattern: str) -> Any:
    _compiled(pattern)  # on its own first: `a)(b` would be valid between the anchors
    if any(escape.startswith("\\Q") and not escape.endswith("\\E") for escape in _ESCAPE.findall(pattern)):
        raise RegexError("a \\Q has no \\E")  # it would quote the closing anchor
    return _compiled(f"^(?s:{pattern})$")


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> Any:
    if "\\C" in _ESCAPE.findall(pattern):
        raise RegexError("invalid escape sequence: \\C")  # RE2 has it, and Go does not
    try:
        return re2.compile(pattern.encode(), _OPTIONS)
    except UnicodeEncodeError:
        raise RegexError("it holds a character that is not valid Unicode") from None
    except re2.error as error:
        raise RegexError(_explained(error.args[0].decode(errors="replace"))) from None


def _explained(message: str) -> str:
    reason, _, part = message.partition(": ")
    if reason == "invalid perl operator" or part.startswith(("(?<=", "(?<!")):
        return "RE2 has no lookaround, and only the flags i, m, s and U"
    if reason == "invalid character class range" and part.startswith(("\\p", "\\P", "[:")):
        reason = "unknown character class"
    shown = part if len(part) <= _MAX_QUOTED and part.isprintable() else ""
    return f"{reason}: {shown}" if shown else reason
