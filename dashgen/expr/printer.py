"""The one printer of PromQL. What fits on a line stays on it; the rest is broken and indented."""

import re
import textwrap
from collections.abc import Iterable
from functools import lru_cache

from dashgen.expr.text import exact, matcher_text, quoted
from dashgen.expr.tree import (
    CACHED_NODES,
    COMPARISONS,
    RELABELLING,
    Aggregate,
    Binary,
    Call,
    Expr,
    LabelFilter,
    Named,
    Number,
    Raw,
    Selector,
    Subquery,
    Text,
    children,
)

WIDTH = 110  # a rule file indents its queries by up to 10 more

Lines = tuple[str, ...]

_INDENT = "  "
_NARROWEST = 40  # however deep a step lies, it gets this much room
_PRECEDENCE = {
    "or": 1,
    **dict.fromkeys(("and", "unless"), 2),
    **dict.fromkeys(COMPARISONS, 3),
    **dict.fromkeys(("+", "-"), 4),
    **dict.fromkeys(("*", "/", "%", "atan2"), 5),
    "^": 6,
}
_NEVER_FITS = WIDTH + 1
_ATOM = 7  # the precedence of what never needs parentheses
_ONE_WORD = re.compile(r"[\w:$]+")


def printed(expr: Expr) -> str:
    return "\n".join(_lines(expr, WIDTH))


@lru_cache(maxsize=CACHED_NODES)
def one_line(expr: Expr) -> str:
    """Without the names of steps, which as comments would swallow the rest."""
    match expr:
        case Text():
            return quoted(expr.value)
        case Call():
            return f"{expr.name}({', '.join(map(one_line, expr.args))})"
        case Aggregate():
            return f"{_aggregate_head(expr)}({', '.join(map(one_line, _arguments(expr)))})"
        case Binary():
            left = _inline(expr.left, _needs_parentheses(expr.left, expr, 0))
            right = _inline(expr.right, _needs_parentheses(expr.right, expr, 1))
            return f"{left} {_operator(expr)} {right}"
        case Selector():
            name, matchers = _selector_parts(expr)
            return name + (f"{{{', '.join(matchers)}}}" if matchers else "") + _time_suffix(expr)
        case Number():
            assert expr.value is not None, "a parsed Grafana variable is never printed"
            return exact(expr.value)
        case Subquery():
            return _inline(expr.operand, _precedence(expr.operand) < _ATOM) + _time_suffix(expr)
        case Raw():
            return expr.text + "\n" * ("#" in expr.text.rpartition("\n")[2])
        case Named():
            return one_line(expr.operand)
        case LabelFilter():
            return one_line(expr.spelt_out)


def _inline(expr: Expr, in_parentheses: bool) -> str:
    return f"({one_line(expr)})" if in_parentheses else one_line(expr)


def _precedence(expr: Expr) -> int:
    if isinstance(expr, Binary):
        return _PRECEDENCE[expr.op]
    if isinstance(expr, Named):
        return _precedence(expr.operand)
    if isinstance(expr, LabelFilter):
        return _PRECEDENCE["and"]
    return 0 if isinstance(expr, Raw) and not _ONE_WORD.fullmatch(expr.text) else _ATOM


def _needs_parentheses(side: Expr, parent: Binary, position: int) -> bool:
    own, outer = _precedence(side), _PRECEDENCE[parent.op]
    if parent.op == "^":
        return own < _ATOM or isinstance(side, Number)  # it binds to the right, and tighter than a minus sign
    if parent.op == "or" and own == _PRECEDENCE["and"]:
        return True  # for the reader
    return own < outer or (own == outer and position > 0)


def _aggregate_head(expr: Aggregate) -> str:
    if not (expr.labels or expr.without):
        return expr.op
    return f"{expr.op} {'without' if expr.without else 'by'} ({', '.join(expr.labels)}) "


def _arguments(expr: Aggregate) -> tuple[Expr, ...]:
    return (expr.operand,) if expr.parameter is None else (expr.parameter, expr.operand)


def _operator(expr: Binary) -> str:
    matching, text = expr.matching, f"{expr.op} bool" if expr.returns_bool else expr.op
    if matching.on or matching.labels or matching.group:
        text += f" {'on' if matching.on else 'ignoring'} ({', '.join(matching.labels)})"
    return f"{text} group_{matching.group} ({', '.join(matching.include)})" if matching.group else text


def _selector_parts(expr: Selector) -> tuple[str, list[str]]:
    in_braces = not expr.names or any(matcher.label == "__name__" for matcher in expr.matchers)
    return "" if in_braces else expr.names[0], [*map(matcher_text, dict.fromkeys(expr.matchers))]


def _time_suffix(expr: Selector | Subquery) -> str:
    window = f"[{expr.window}:{expr.step}]" if isinstance(expr, Subquery) else expr.window and f"[{expr.window}]"
    return window + (expr.offset and f" offset {expr.offset}") + (expr.at and f" @ {expr.at}")


# Laying out


@lru_cache(maxsize=CACHED_NODES)
def _length(expr: Expr) -> int:
    """On one line. What holds a comment, or a part that is too long already, is not written out to be measured."""
    if isinstance(expr, Named) or sum(map(_length, children(expr))) > WIDTH:
        return _NEVER_FITS
    return _NEVER_FITS if "\n" in (line := one_line(expr)) else len(line)


@lru_cache(maxsize=512)  # lines are large, and a part mostly comes again within its panel
def _lines(expr: Expr, width: int) -> Lines:
    if _length(expr) <= width:
        return (one_line(expr),)
    match expr:
        case Aggregate():
            return _call_lines(f"{_aggregate_head(expr)}(", _arguments(expr), width)
        case Call() if expr.name in RELABELLING:
            return _relabelling_lines(expr, width)
        case Call():
            return _call_lines(f"{expr.name}(", expr.args, width)
        case Binary():
            return _chain_lines(expr, width)
        case Selector() if expr.matchers:
            name, matchers = _selector_parts(expr)
            return (f"{name}{{", *_indented(_filled(matchers, _inner(width))), f"}}{_time_suffix(expr)}")
        case Subquery():
            suffix = _time_suffix(expr)
            if _precedence(expr.operand) < _ATOM or _length(expr.operand) <= width:
                return _ending(_parenthesised(expr.operand, width), suffix)
            return _ending(_lines(expr.operand, width), suffix)
        case Named():
            return (*_comment(expr.name, width), *_lines(expr.operand, width))
        case LabelFilter():
            return _lines(expr.spelt_out, width)
        case Raw():
            return _raw_lines(expr)
    return (one_line(expr),)


def _inner(width: int) -> int:
    return inner if (inner := width - len(_INDENT)) > _NARROWEST else _NARROWEST


def _indented(lines: Iterable[str]) -> list[str]:
    return [line and _INDENT + line for line in lines]


def _ending(lines: Lines, suffix: str) -> Lines:
    """The suffix takes a line of its own where a comment might swallow it."""
    return (*lines[:-1], lines[-1] + suffix) if "#" not in lines[-1] else (*lines, suffix.lstrip())


def _filled(items: list[str], width: int) -> list[str]:
    """A list with commas, on as few lines as hold it."""
    if len(whole := ", ".join(items)) < width:
        return [whole]
    lines: list[str] = []
    for item in items:
        if lines and len(lines[-1]) + len(item) + len(", ,") <= width:
            lines[-1] += f", {item}"
        else:
            lines.append(item)
    return [f"{line}," for line in lines[:-1]] + lines[-1:]


def _wrapped(head: str, width: int) -> list[str]:
    """The start of an aggregate or an operator, whose label lists may be too long for one line."""
    if len(head) <= width:
        return [head]
    return textwrap.wrap(head, width, subsequent_indent=2 * _INDENT, break_long_words=False)


@lru_cache(maxsize=1024)
def _comment(name: str, width: int) -> Lines:
    return tuple(f"# {line}" for line in textwrap.wrap(" ".join(name.split()), width - 2, break_long_words=False))


def _raw_lines(expr: Raw) -> Lines:
    if "`" in expr.text:  # such a string may span lines, and indenting would change it
        return (expr.text,)
    first, _, rest = expr.text.partition("\n")
    return tuple(line.rstrip() for line in (first, *filter(None, textwrap.dedent(rest).split("\n"))))


def _parenthesised(expr: Expr, width: int) -> Lines:
    return ("(", *_indented(_lines(expr, _inner(width))), ")")


def _call_lines(head: str, args: tuple[Expr, ...], width: int) -> Lines:
    if len(args) > 1 and isinstance(args[0], (Number, Text)):
        head, args = f"{head}{one_line(args[0])},", args[1:]
    body: list[str] = []
    for index, arg in enumerate(args, 1):
        lines = _lines(arg, _inner(width) - (index < len(args)))
        body += _ending(lines, ",") if index < len(args) else lines
    return (*_wrapped(head, width), *_indented(body), ")")


def _relabelling_lines(expr: Expr, width: int) -> Lines:
    """Nested relabellings open together, and then take a line each, in the order in which they apply."""
    calls: list[Call] = []
    while isinstance(expr, Call) and expr.name in RELABELLING and len(calls) < width // len("label_replace("):
        calls.append(expr)
        expr = expr.args[0]
    body = list(_ending(_lines(expr, _inner(width) - 1), ","))
    for call in reversed(calls):
        body += _filled([*map(one_line, call.args[1:])], _inner(width) - 1)
        body[-1] += "" if call is calls[0] else "),"
    return ("".join(f"{call.name}(" for call in calls), *_indented(body), ")")


def _steps(expr: Binary) -> list[Binary]:
    """It, and the operators of the same precedence to its left. `^` binds to the right, so it forms no chain."""
    steps = [expr]
    while expr.op != "^" and isinstance(left := steps[-1].left, Binary) and _precedence(left) == _precedence(expr):
        steps.append(left)
    return steps


def _trails(step: Binary) -> bool:
    """Whether it is short enough, as `> 0` is, to end the last line of its left operand."""
    right = step.right
    return _length(right) <= _NARROWEST and right.type == "scalar" and not _needs_parentheses(right, step, 1)


def _chain_lines(expr: Binary, width: int) -> Lines:
    """Operators of one precedence line up, each before its right operand. A number trails what it applies to."""
    steps = _steps(expr)
    lines = _operand_lines("", steps[-1], 0, width)
    for step in reversed(steps):
        if _trails(step) and len(lines[-1]) + len(tail := f" {_operator(step)} {one_line(step.right)}") <= width:
            lines = _ending(lines, tail)
        else:
            lines += _operand_lines(f"{_operator(step)} ", step, 1, width)
    return lines


def _operand_lines(operator: str, parent: Binary, position: int, width: int) -> Lines:
    operand = parent.right if position else parent.left
    comments: list[str] = []
    while isinstance(operand, Named):
        comments += _comment(operand.name, width)
        operand = operand.operand
    needed = _needs_parentheses(operand, parent, position)
    length = _length(operand) + 2 * needed
    if len(operator) + length <= width:
        return (*comments, operator + _inline(operand, needed))
    if operator and length <= _inner(width):
        return (*comments, *_wrapped(operator.rstrip(), width), _INDENT + _inline(operand, needed))
    lines = _parenthesised(operand, width) if needed or _is_chain(operand) else _block(operand, width)
    if len(operator) + len(lines[0]) > width and lines[0] != "(":
        return (*comments, *_wrapped(operator.rstrip(), width), *_indented(_lines(operand, _inner(width))))
    return (*comments, *_wrapped(operator + lines[0], width), *lines[1:])


def _is_chain(expr: Expr) -> bool:
    """Whether its own operators would start lines, where they could be taken for those of its parent."""
    if not isinstance(expr, Binary):
        return isinstance(expr, (LabelFilter, Named))
    steps = _steps(expr)
    return not all(map(_trails, steps)) or isinstance(steps[-1].left, Named)


def _block(expr: Expr, width: int) -> Lines:
    """Broken even if it would fit, since an operator takes part of its first line."""
    if isinstance(expr, Aggregate):
        return _call_lines(f"{_aggregate_head(expr)}(", _arguments(expr), width)
    return _lines(expr, width)
