"""promql-parser takes time and memory quadratic in a query's depth, then overflows its stack. Refuse first."""

import re

from dashgen.promql.errors import PromqlError
from dashgen.promql.strings import without_strings

MAX_LENGTH = 1_000_000
MAX_DEPTH = 200  # nested parentheses plus chained operators
MAX_OPERATIONS = 5000

_OPERATION = re.compile(r"[-+*/%^(\[@$]|[<>]=?|[=!]=|\b(?:or|and|unless|atan2)\b", re.IGNORECASE)
_STRUCTURE = re.compile(rf"(?=[-+*/%^()\[@$<>=!oau])(?:\)|{_OPERATION.pattern})", re.IGNORECASE)


def check_size(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise PromqlError(f"it is longer than {MAX_LENGTH:,} characters", certain=False)
    if len(text) > 2 * MAX_OPERATIONS and len(_OPERATION.findall(without_strings(text))) > MAX_OPERATIONS:
        raise PromqlError(f"it has more than {MAX_OPERATIONS:,} operations", certain=False)


def check_depth(masked: str) -> None:
    """`masked` has no strings left, so it is ASCII and every operator in it is real."""
    if _most_operations(masked) > MAX_DEPTH and _depth(_STRUCTURE.findall(masked)) > MAX_DEPTH:
        raise PromqlError(f"it nests or chains more than {MAX_DEPTH} operations deep", certain=False)


def _most_operations(masked: str) -> int:
    """No fewer than its operations, and far quicker to count than its depth."""
    letters = masked.encode().lower().translate(None, b"-+*/%^([@$<>=")
    return len(masked) - len(letters) + sum(map(letters.count, (b"or", b"and", b"unless", b"atan2")))


def _depth(tokens: list[str]) -> int:
    operators, deepest = [0], [0]  # for each open parenthesis
    for token in tokens:
        if token == "(":
            operators.append(0)
            deepest.append(0)
        elif token != ")":
            operators[-1] += 1
        elif len(operators) > 1:
            closed = 1 + operators.pop() + deepest.pop()
            deepest[-1] = max(deepest[-1], closed)
    return sum(operators) + max(deepest) + len(operators) - 1
