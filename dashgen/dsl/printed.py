"""PromQL text on its way out, with the work that is still owed on it.

Relabelling and scaling cost Prometheus time for every series they touch. So both stay pending, as `carriers` and
`scale`, until a join needs them or the query ends, by which time aggregation has left few series.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from dashgen.dsl.site import Matcher, Site
from dashgen.dsl.text import label_join, label_replace, number

CLUSTER = "cluster"


@dataclass(frozen=True)
class Context:
    """Where a query is being printed."""

    site: Site
    in_rule: bool = False
    filters: tuple[Matcher, ...] = ()  # on neutral labels, from dashboard variables and per-model thresholds
    kept: tuple[str, ...] = ()  # stored labels that ride along where they are not aggregated away
    alert: str = ""
    ranged: bool = False  # evaluated at every step of a graph, so a longer query is worth it if it is cheaper
    # Selections already printed for this site. Copies of the context share it.
    printed: dict[object, "Printed"] = field(default_factory=dict, repr=False, compare=False)


class Binding(IntEnum):
    """How tightly the outermost operator binds."""

    OR = 1
    AND = 2
    COMPARE = 3
    ADD = 4
    MULTIPLY = 5
    ATOM = 6


Carriers = Mapping[str, tuple[str, ...]]  # each neutral label, and the stored labels that hold it for now


class Printed(NamedTuple):
    text: str
    carriers: Carriers
    binding: Binding = Binding.ATOM
    scale: float = 1  # still to be multiplied in; never negative
    historic: bool = False  # reads the past, so one node may appear under two spellings of its label
    loose: bool = False  # the series have more labels than `carriers` lists
    alternatives: tuple["Printed", ...] = ()  # the branches, if this is an `or`
    alternatives_on: tuple[str, ...] = ()
    ungrouped: str = ""  # the selection that this groups, if that is all it does

    def rewritten(
        self, text: str, binding: Binding = Binding.ATOM, carriers: Carriers | None = None, loose: bool | None = None
    ) -> "Printed":
        carriers = self.carriers if carriers is None else carriers
        return Printed(text, carriers, binding, self.scale, self.historic, self.loose if loose is None else loose)

    def operand(self, at_least: int) -> str:
        return self.text if self.binding >= at_least else f"({self.text})"

    def stored(self, names: Iterable[str] | None = None) -> tuple[str, ...]:
        """The stored labels behind these neutral ones, or behind all."""
        chosen = self.carriers if names is None else names
        return tuple(dict.fromkeys(label for name in chosen for label in self.carriers.get(name, (name,))))

    def times(self, factor: float) -> "Printed":
        return self._replace(scale=self.scale * factor, alternatives=())

    def at_scale(self, scale: float = 1) -> "Printed":
        """The same values, with `scale` left pending."""
        if scale == self.scale:
            return self
        divisor = number(scale / self.scale) if 0 < self.scale < scale else ""
        operation = f"/ {divisor}" if divisor.isdigit() else f"* {number(self.scale / scale)}"
        text = f"{self.operand(Binding.MULTIPLY)} {operation}"
        return self.rewritten(text, Binding.MULTIPLY)._replace(scale=scale)

    def grouped(self, op: str, names: Iterable[str], parameter: str = "") -> "Printed":
        carriers = {name: self.carriers.get(name, (name,)) for name in names}
        labels = ", ".join(self.stored(carriers))
        head = f"{op} by ({labels}) " if labels else op
        return self.rewritten(f"{head}({parameter}{self.text})", carriers=carriers, loose=False)

    def relabelled(self, names: Iterable[str], merge: str = "max") -> "Printed":
        """These labels under their neutral names. Series that then coincide are merged."""
        pending = [name for name in names if self.carriers.get(name, (name,)) != (name,)]
        if not pending:
            return self
        text = self.text
        for name in pending:
            text = _copied(text, name, self.carriers[name])
        carriers = {**self.carriers, **{name: (name,) for name in pending}}
        return self.rewritten(text, carriers=carriers).grouped(merge, carriers)

    def marked(self, label: str, value: str) -> "Printed":
        text = label_replace(self.text, label, value.replace("$", "$$"))
        return self.rewritten(text, carriers={**self.carriers, label: (label,)})

    def filtered(self, matcher: Matcher) -> "Printed":
        """Filter on a label that no selector can see. vector(1) has no labels, so it matches an unset one."""
        base = self.relabelled([matcher.label])
        keep, mark = "and" if matcher.op == "=~" else "unless", f"unmatched_{matcher.label}"
        marked = label_replace(label_replace(base.text, mark, "1"), mark, "", matcher.label, matcher.value)
        text = f"{marked} {keep} on ({mark}) vector(1)"
        return base.rewritten(text, Binding.AND, loose=base.loose or keep == "unless")


def _copied(text: str, name: str, sources: Sequence[str]) -> str:
    """Set a label to the last source that has a value.

    The first step matches every series: VictoriaMetrics 1.79 puts garbage in a new label where the regex fails.
    """
    if name in sources:
        # Overwriting a label can make two series equal, which Prometheus refuses. The joined one keeps them apart.
        joined = f"all_{name}"
        return label_replace(label_join(text, joined, "\t", sources), name, "$1", joined, "(?:.*\t)?([^\t]+)\t*|\t*")
    for index, source in enumerate(sources):
        text = label_replace(text, name, "$1", source, "(.+)" if index else "(.*)")
    return text


def finished(printed: Printed, context: Context) -> Printed:
    """Settle all that is pending. A rule keeps the site's own cluster label too, for routing."""
    if context.in_rule and CLUSTER in printed.carriers:
        printed = printed._replace(carriers={**printed.carriers, **{s: (s,) for s in printed.stored([CLUSTER])}})
    printed = printed.relabelled(printed.carriers)
    if printed.loose:
        printed = printed.grouped("max", printed.carriers)
    return printed.at_scale()


def aligned(sides: Sequence[Printed], matched: Sequence[str], shared: Iterable[str]) -> list[Printed]:
    """The sides, relabelled just enough that the `shared` labels look alike and the `matched` ones can match."""
    historic = any(side.historic for side in sides)
    unsettled = []
    for name in shared:
        forms = {side.carriers[name] for side in sides if name in side.carriers}
        if len(forms) > 1 or (historic and name in matched and any(len(form) > 1 for form in forms)):
            unsettled.append(name)
    return [side.relabelled(unsettled) for side in sides]


def either(sides: Sequence[Printed], key: Sequence[str]) -> Printed:
    """For each value of `key`, the series of the first side that has one."""
    if len(sides) == 1:
        return sides[0]
    names = list(dict.fromkeys(name for side in sides for name in side.carriers))
    key = [name for name in names if name in key or name == CLUSTER]
    sides = aligned(sides, key, names)
    carriers = {name: next(side.carriers[name] for side in sides if name in side.carriers) for name in names}
    merged = Printed("", carriers, historic=any(s.historic for s in sides), loose=any(s.loose for s in sides))
    on = merged.stored(key)
    branches = [b for side in sides for b in (side.alternatives if side.alternatives_on == on else ()) or (side,)]
    scale = next((branch.scale for branch in branches if branch.scale), 1)
    operator = "or" if on == merged.stored() and not merged.loose else f"or on ({', '.join(on)})"
    text = _nested([branch.at_scale(scale).operand(Binding.AND) for branch in branches], operator)
    return merged._replace(text=text, binding=Binding.OR, scale=scale, alternatives=tuple(branches), alternatives_on=on)


def summed_apart(printed: Printed, names: Sequence[str]) -> Printed | None:
    """The sum of `a or b` as that of a, plus that of b where there is no a. This spares the `or` its copy of a."""
    if len(printed.alternatives) != 2 or not printed.alternatives[0].ungrouped:
        return None
    first, second = printed.alternatives
    on = ", ".join(printed.alternatives_on)
    rest = second.rewritten(f"{second.operand(Binding.AND)} unless on ({on}) ({first.ungrouped})", Binding.AND)
    terms = [term.grouped("sum", names).marked("term", str(index)) for index, term in enumerate((first, rest))]
    return either(terms, [*names, "term"]).grouped("sum", names)


def _nested(texts: Sequence[str], operator: str) -> str:
    """Each `or` copies its left side, so the first branch, which usually holds the data, goes through just one."""
    rest = f" {operator} ".join(texts[1:])
    return f"{texts[0]} {operator} {rest if len(texts) == 2 else f'({rest})'}"
