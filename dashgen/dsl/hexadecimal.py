"""Codes in hexadecimal, which neither PromQL nor alert templates can print."""

from collections.abc import Callable

from dashgen.dsl.lowered import Context, Lowered
from dashgen.dsl.query import Labels, Query
from dashgen.expr.tree import Binary, Call, Expr, Named, Number, label_join, label_replace

_PLACES = 8
_ZERO = 20  # the pair for the digit 0, so that no pair starts with a zero that would be dropped
_LETTERS = "ABCDEF"


def hex_text(code: int) -> str:
    return f"0x{code:0{_PLACES}X}"


def value_as_hex(
    codes: Query, label: str, replacing: Labels = (), between: Callable[[Query], Query] | None = None
) -> Query:
    """As Query.value_as, for 32-bit codes other than 0, spelt as by hex_text. It prints `codes` eight times.

    It has two long halves. `between` can record the first as a helper series, so that each fits in one rule.
    """
    paired = codes.derive(lambda context, wanted: _in_pairs(codes.lower(context, wanted))).value_as(label, replacing)
    if between:
        paired = between(paired)

    def lowering(context: Context, wanted: Labels) -> Lowered:
        inner = paired.lower(context, wanted)
        spelt = Named(_spelt(inner.expr, label), "The code in hexadecimal.")
        return inner.with_expr(spelt).grouped("max", inner.stored_as)

    return paired.derive(lowering)


def _in_pairs(codes: Lowered) -> Lowered:
    """A number with two decimal digits for each hex digit. Sixteen digits are still exact in a float."""
    codes = codes.at_scale()
    pairs = Binary(">", codes.expr, Number(0))
    for place in range(1, _PLACES):
        higher_digits = Call("floor", (Binary("/", codes.expr, Number(16**place)),))
        pairs = Binary("+", pairs, Binary("*", higher_digits, Number((100 - 16) * 100 ** (place - 1))))
    return codes.with_expr(Binary("+", pairs, Number(int(str(_ZERO) * _PLACES))))


def _spelt(expr: Expr, label: str) -> Expr:
    """A regex can only copy, so the letters are appended to the pairs, and each pair picks its own."""
    expr = label_replace(expr, label, f"$1 {_LETTERS}", label, "(.+)")
    letters = "|".join(f"{_ZERO + 10 + index}.*({letter})" for index, letter in enumerate(_LETTERS))
    picked = "".join(f"${group}" for group in range(1, len(_LETTERS) + 2))
    digits = [f"hex{place}" for place in range(_PLACES)]
    for place, digit in enumerate(digits):
        regex = f".{{{2 * place}}}(?:{_ZERO // 10}(.)|{letters}).*"
        expr = label_replace(expr, digit, picked if place else f"0x{picked}", label, regex)
    return label_join(expr, label, "", tuple(digits))
