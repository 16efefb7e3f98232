"""Binary operators on printed queries."""

from collections.abc import Sequence

from dashgen.dsl.printed import CLUSTER, Binding, Printed, aligned
from dashgen.dsl.text import number

SET_OPERATORS = ("and", "unless")
_BINDINGS = {
    **dict.fromkeys(SET_OPERATORS, Binding.AND),
    **dict.fromkeys(("==", "!=", ">", ">=", "<", "<="), Binding.COMPARE),
    **dict.fromkeys("+-", Binding.ADD),
    **dict.fromkeys("*/%", Binding.MULTIPLY),
}


def with_number(left: Printed, op: str, value: float) -> Printed:
    binding = _BINDINGS[op]
    if op == "*" and value >= 0:
        return left.times(value)
    if op == "/" and value > 0:
        return left.times(1 / value)
    if binding != Binding.COMPARE or not left.scale:
        left = left.at_scale()
    return left.rewritten(f"{left.operand(binding)} {op} {number(value / left.scale)}", binding)


def number_with(value: float, op: str, right: Printed) -> Printed:
    right, binding = right.at_scale(), _BINDINGS[op]
    return right.rewritten(f"{number(value)} {op} {right.operand(binding + 1)}", binding)


def joined(left: Printed, op: str, right: Printed, on: Sequence[str], taken: Sequence[str] = ()) -> Printed:
    """Each left series with the right one that agrees on `on`. `taken` labels are copied from the right."""
    matched = [CLUSTER] if CLUSTER in left.carriers and CLUSTER in right.carriers else []
    matched += [name for name in on if name != CLUSTER]
    left, right = aligned([left, right], matched, matched)
    left, right, scale = _common_scale(left, op, right)
    stored = left.stored(matched)
    if set(left.stored()) == set(right.stored()) == set(stored) and not (left.loose or right.loose):
        matching = ""
    elif op in SET_OPERATORS:
        matching = f" on ({', '.join(stored)})"
    else:
        matching = f" on ({', '.join(stored)}) group_left ({', '.join(right.stored(taken))})"
    binding = _BINDINGS[op]
    text = f"{left.operand(binding)} {op}{matching} {right.operand(binding + 1)}"
    carriers = {**left.carriers, **{name: right.carriers.get(name, (name,)) for name in taken}}
    return left.rewritten(text, binding, carriers)._replace(scale=scale, historic=left.historic or right.historic)


def _common_scale(left: Printed, op: str, right: Printed) -> tuple[Printed, Printed, float]:
    if op in SET_OPERATORS:
        return left, right, left.scale
    if op == "*":
        return left, right, left.scale * right.scale
    if op == "/":
        right = right if right.scale else right.at_scale()
        return left, right, left.scale / right.scale
    scale = left.scale or right.scale or 1
    return left.at_scale(scale), right.at_scale(scale), scale
