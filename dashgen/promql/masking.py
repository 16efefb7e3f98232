"""Prepares text for promql-parser.

Grafana's variables get stand-ins. Strings, matchers and durations are read here and replaced by harmless ones,
since these are where the library disagrees with Prometheus, panics, or spends its time.
"""

import math
import re

from dashgen.dsl.duration import parse_milliseconds
from dashgen.promql.errors import PromqlError, excerpt
from dashgen.promql.selector import Block, read_block
from dashgen.promql.strings import STRING, VARIABLE, VARIABLE_PATTERN, unquote

VARIABLE_NAME = "__variable__"
VARIABLE_NUMBER = 7.000000123
KEYWORD_PREFIX = "__keyword__"

_DURATION_ARITHMETIC = re.compile(
    r"(?:[-+*/%^(),\s]|\d++(?:\.\d++)?(?:ms|[ywdhms])?+(?![\s.]*\d)|step|range|min|max)++"
)
# What needs no stand-in: spaces, operators, and words that are no number, offset or keyword.
_PLAIN = r"[\t\n\r !%&(-\-/:-?\\\]^|~]++|(?!(?i:offset)|anchored|smoothed)[A-Za-z_][\w:]*+"
_PIECE = re.compile(
    rf"""(?P<plain>(?:{_PLAIN})*+)(?:
     (?P<comment>\#[^\n]*)
    |(?P<string>{STRING})
    |(?P<block>\{{(?:{STRING}|{VARIABLE}|\#[^\n]*+|[^{{}}"'`\#])*+\}})
    |(?P<variable>(?:{VARIABLE})(?:{VARIABLE}|[\w:])*+)
    |(?P<range>\[(?:{VARIABLE}|[^\[\]"'`\#])*+\](?:\s*+(?:anchored|smoothed)\b)?)
    |(?P<at>@\s*+(?P<moment>(?:start|end)\s*\(\s*\)|[-+]?\d{{1,12}}(?:\.\d*)?(?![\w.])|\$__\w++|\$\{{__[\w:]++\}}))
    |(?<![\w:])(?:
        (?P<offset>(?i:offset)\b[-+\s]*+(?P<shift>(?:[\d.]|{VARIABLE}|(?i:nan|inf)\b)(?:{VARIABLE}|[\w.])*+))
        |(?P<number>0[xX]\w++|\.?\d(?:[eE][-+]\d|[\w.])*+)
        |(?P<keyword>(?:anchored|smoothed)(?![\w:])))
    |(?P<stray>[^\w$.])
    |(?P<other>[\w$.]|\Z))""",
    re.VERBOSE | re.ASCII,
)
_LABEL_LIST = re.compile(r"\b(?:by|without|on|ignoring|group_left|group_right)\s*\([^()]*\Z", re.IGNORECASE)
_NAME_FOLLOWS = re.compile(r"\s*[{\[]")
_UNCLOSED = {"{": "a { is not closed", "[": "a [ is not closed", **dict.fromkeys("\"'`", "a string is not closed")}


class Masked:
    def __init__(self, text: str, lone_variable: str) -> None:
        """`lone_variable` stands in where a variable could be either a number or a metric."""
        self.strings: list[str] = []
        self.times: list[str] = []  # durations and moments; the text holds their number, from 1, as seconds
        self.blocks: list[Block] = []
        self.variables: list[str] = []
        self.newer: list[str] = []
        self.guessed = False  # a variable stands where it could be any syntax at all
        self._lone_variable = lone_variable
        self.text = _PIECE.sub(self._replace, text)

    def _replace(self, found: re.Match[str]) -> str:
        if text := found["string"]:
            self.strings.append(unquote(text))
            return f'{found["plain"]}"{len(self.strings) - 1}"'
        return found["plain"] + self._stand_in(found)

    def _stand_in(self, found: re.Match[str]) -> str:
        kind = found.lastgroup or ""
        text = found[kind]
        if kind == "other":
            return text
        if kind == "block":
            return self._block(text)
        if kind == "range":
            return self._range(text)
        if kind == "offset":
            sign = "-" * (text.removesuffix(found["shift"]).count("-") % 2)
            return f"offset {self._duration(found['shift'], sign, zero_is_newer=True)}"
        if kind == "at":
            self.variables += VARIABLE_PATTERN.findall(text)
            self.times.append(found["moment"])
            return f"@ {len(self.times)}"
        if kind == "variable":
            return self._variable(found)
        if kind == "number":
            return self._number(text)
        if kind == "keyword":
            return KEYWORD_PREFIX + text
        if kind == "stray":
            raise PromqlError(_UNCLOSED.get(text, f"{text!a} is not allowed outside a string"))
        return " "

    def _block(self, text: str) -> str:
        block = read_block(text[1:-1])
        self.blocks.append(block)
        self.variables += block.variables
        if block.quoted_names:
            self.newer.append("a quoted name")
        return f'{{m="{len(self.blocks) - 1}"}}'

    def _range(self, text: str) -> str:
        inside, _, modifier = text[1:].rpartition("]")
        if modifier:
            self.newer.append(modifier.strip())
        self.variables += VARIABLE_PATTERN.findall(inside)
        window, colon, step = VARIABLE_PATTERN.sub("$", inside).partition(":")
        return f"[{self._duration(window)}{colon}{self._duration(step) if step.strip() else ''}]"

    def _duration(self, text: str, sign: str = "", zero_is_newer: bool = False) -> str:
        text = text.strip()
        length = parse_milliseconds(text) if text != "0" else None  # in a query, a bare 0 is a number
        if "$" in text or "[[" in text:
            self.variables += VARIABLE_PATTERN.findall(text)
        elif (length == 0 and zero_is_newer) or (length is None and _DURATION_ARITHMETIC.fullmatch(text)):
            self.newer.append(f"the duration {excerpt(text)}")
        elif not length:
            raise PromqlError(f"{excerpt(text)} is no duration between 1ms and 292y, such as 5m or 1h30m")
        self.times.append(sign + text)
        return f"{len(self.times)}s"

    def _number(self, text: str) -> str:
        length = None if text.isdigit() else parse_milliseconds(text)
        if length is not None or "_" in text:
            self.newer.append(f"{excerpt(text)} as a number")
            return text.replace("_", "") if length is None else str(length / 1000)
        try:
            value = float.fromhex(text) if text[1:2] in ("x", "X") else float(text)
        except (ValueError, OverflowError):
            value = math.inf
        if math.isinf(value):
            raise PromqlError(f"{excerpt(text)} is no number")
        return text

    def _variable(self, found: re.Match[str]) -> str:
        text, query, start = found["variable"], found.string, found.start("variable")
        self.variables += VARIABLE_PATTERN.findall(text)
        is_macro = text.lstrip("${").startswith("__")
        self.guessed |= not is_macro
        part_of_name = start > 0 and (query[start - 1].isalnum() or query[start - 1] in "_:")
        part_of_name |= bool(VARIABLE_PATTERN.sub("", text).strip("0123456789"))  # ${prefix}_total
        if (
            part_of_name
            or _NAME_FOLLOWS.match(query, found.end())
            or _LABEL_LIST.search(query, max(0, start - 500), start)
        ):
            return VARIABLE_NAME
        return str(VARIABLE_NUMBER) if is_macro else self._lone_variable
