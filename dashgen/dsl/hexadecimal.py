"""Codes in hexadecimal, which neither PromQL nor alert templates can print."""

from dashgen.dsl.printed import Binding, Context, Printed
from dashgen.dsl.query import Labels, Query
from dashgen.dsl.text import label_join, label_replace

_PLACES = 8
_ZERO = 20  # the pair for the digit 0, so that no pair starts with a zero that would be dropped
_LETTERS = "ABCDEF"


def hex_text(code: int) -> str:
    return f"0x{code:0{_PLACES}X}"


def value_as_hex(codes: Query, label: str, replacing: Labels = ()) -> Query:
    """As Query.value_as, for 32-bit codes other than 0, spelt as by hex_text. It prints `codes` eight times."""
    paired = codes.derive(lambda context, wanted: _in_pairs(codes.print(context, wanted))).value_as(label, replacing)

    def printer(context: Context, wanted: Labels) -> Printed:
        inner = paired.print(context, wanted)
        return inner.rewritten(_spelt(inner.text, label)).grouped("max", inner.carriers)

    return paired.derive(printer)


def _in_pairs(codes: Printed) -> Printed:
    """A number with two decimal digits for each hex digit. Sixteen digits are still exact in a float."""
    code = codes.at_scale().operand(Binding.MULTIPLY)
    carries = (f"floor({code} / {16**place}) * {(100 - 16) * 100 ** (place - 1)}" for place in range(1, _PLACES))
    text = " + ".join((f"({code} > 0)", *carries, str(_ZERO) * _PLACES))
    return codes.rewritten(text, Binding.ADD)._replace(scale=1)


def _spelt(text: str, label: str) -> str:
    """A regex can only copy, so the letters are appended to the pairs, and each pair picks its own."""
    text = label_replace(text, label, f"$1 {_LETTERS}", label, "(.+)")
    letters = "|".join(f"{_ZERO + 10 + index}.*({letter})" for index, letter in enumerate(_LETTERS))
    picked = "".join(f"${group}" for group in range(1, len(_LETTERS) + 2))
    digits = [f"hex{place}" for place in range(_PLACES)]
    for place, digit in enumerate(digits):
        regex = f".{{{2 * place}}}(?:{_ZERO // 10}(.)|{letters}).*"
        text = label_replace(text, digit, picked if place else f"0x{picked}", label, regex)
    return label_join(text, label, "", digits)
