"""String literals, by Go's rules, and Grafana's variables."""

import re

from dashgen.promql.errors import PromqlError

STRING = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`[^`]*+`"""
VARIABLE = r"\$\w++|\$\{[^{}]{1,200}+\}|\[\[\w[\w:.-]{0,200}+\]\]"
VARIABLE_PATTERN = re.compile(VARIABLE)

_STRING_OR_COMMENT = re.compile(rf"{STRING}|#[^\n]*|[\"'`][\s\S]*")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)")
_CONTROLS = dict(zip("abfnrtv\\", "\a\b\f\n\r\t\v\\", strict=True))


def without_strings(query: str) -> str:
    """Each string and comment becomes an empty string. One that is not closed takes the rest with it."""
    return _STRING_OR_COMMENT.sub('""', query)


def unquote(literal: str) -> str:
    quote, body = literal[0], literal[1:-1]
    if quote == "`" or "\\" not in body:
        return body

    def unescape(found: re.Match[str]) -> str:
        escape = found[1]
        if escape == quote:
            return quote
        if escape in _CONTROLS:
            return _CONTROLS[escape]
        if len(escape) > 1:
            code = int(escape, 8) if escape[0].isdigit() else int(escape[1:], 16)
            if code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF:
                return chr(code)
        raise PromqlError(f"\\{escape} is no escape in a string; a regex needs its backslash doubled")

    return _ESCAPE.sub(unescape, body)
