"""A query as an expression tree, with the work that is still owed on it.

Relabelling and scaling cost Prometheus time for every series they touch. So both stay pending, as `stored_as` and
`scale`, until a join needs them or the query ends, by which time aggregation has left few series.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple

from dashgen.dsl.site import Site
from dashgen.expr.printer import printed
from dashgen.expr.text import rounded
from dashgen.expr.tree import (
    ALL_LABELS,
    Aggregate,
    Binary,
    Expr,
    LabelFilter,
    Matcher,
    Number,
    label_join,
    label_replace,
    on,
    union,
    walk,
)

CLUSTER = "cluster"


@dataclass(frozen=True)
class Context:
    """Where a query is used."""

    site: Site
    in_rule: bool = False
    filters: tuple[Matcher, ...] = ()  # on neutral labels, from dashboard variables and per-model thresholds
    kept: tuple[str, ...] = ()  # stored labels that stay on the series, unless an aggregate merges their targets
    alert: str = ""
    ranged: bool = False  # evaluated at every step of a graph, so a longer query is worth it if it is cheaper
    alert_of: Mapping[int, str] = field(default_factory=dict, repr=False)  # by the id() of the alert's Threshold
    not_hardware: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)  # alerts' names, by catalog
    namespace_teams: Any = field(default=None, repr=False)  # a Query, where a namespace label names the team
    due_times: Mapping[str, Any] = field(default_factory=dict, repr=False)  # of alerts held back, by catalog
    # Copies of the context share these two: the helper series that have been read, and what has been lowered.
    recordings: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    cache: dict[object, "Lowered"] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def use(self) -> object:
        """What a lowered query depends on."""
        return id(self.site), self.in_rule, self.filters, self.kept, self.alert, self.ranged

    def filters_on(self, labels: Collection[str]) -> list[Matcher]:
        """The filters on the cluster and on these labels, for a series that stores them under their neutral names."""
        clusters = [m._replace(label=self.site.cluster_label) for m in self.filters if m.label == CLUSTER]
        return clusters + [matcher for matcher in self.filters if matcher.label in labels]

    def keeping_nothing(self) -> "Context":
        return replace(self, kept=()) if self.kept else self


StoredAs = Mapping[str, tuple[str, ...]]  # each neutral label, and the stored labels that hold it for now


class Lowered(NamedTuple):
    expr: Expr
    stored_as: StoredAs
    scale: float = 1  # still to be multiplied in; never negative
    reads_past: bool = False  # so one node may appear under two spellings of its label
    extra_labels: bool = False  # the series have more labels than `stored_as` lists

    @property
    def text(self) -> str:
        return printed(self.expr)

    def with_expr(self, expr: Expr) -> "Lowered":
        return Lowered(expr, self.stored_as, self.scale, self.reads_past, self.extra_labels)

    def with_label(self, expr: Expr, label: str) -> "Lowered":
        """`expr` is this query with one more label."""
        return self._replace(expr=expr, stored_as={**self.stored_as, label: (label,)})

    def stored(self, names: Iterable[str] | None = None) -> tuple[str, ...]:
        """The stored labels behind these neutral ones, or behind all."""
        forms = self.stored_as.values() if names is None else [self.stored_as.get(name, (name,)) for name in names]
        return distinct_labels(*chain(*forms))

    def times(self, factor: float) -> "Lowered":
        return self._replace(scale=self.scale * factor)

    def at_scale(self, scale: float = 1) -> "Lowered":
        """The same values, with `scale` left pending."""
        if scale == self.scale:
            return self
        if 0 < self.scale < scale and float(divisor := rounded(scale / self.scale)).is_integer():
            op, operand = "/", divisor  # `/ 100` reads better than `* 0.01`
        else:
            op, operand = "*", rounded(self.scale / scale)
        return self._replace(expr=Binary(op, self.expr, Number(operand)), scale=scale)

    def grouped(self, op: str, names: Iterable[str], parameter: Expr | None = None) -> "Lowered":
        stored_as = {name: self.stored_as.get(name, (name,)) for name in names}
        labels = distinct_labels(*chain(*stored_as.values()))
        return Lowered(Aggregate(op, self.expr, labels, parameter), stored_as, self.scale, self.reads_past)

    def relabelled(self, names: Iterable[str], merge: str = "max") -> "Lowered":
        """These labels under their neutral names. Series that then coincide are merged."""
        pending = [name for name in names if self.stored_as.get(name, (name,)) != (name,)]
        if not pending:
            return self
        expr = self.expr
        for name in pending:
            expr = _copied(expr, name, self.stored_as[name])
        stored_as = {**self.stored_as, **{name: (name,) for name in pending}}
        return self._replace(expr=expr, stored_as=stored_as).grouped(merge, stored_as)

    def marked(self, label: str, value: str) -> "Lowered":
        return self.with_label(label_replace(self.expr, label, value.replace("$", "$$")), label)

    def filtered(self, matcher: Matcher) -> "Lowered":
        base = self.relabelled([matcher.label])
        return base._replace(expr=LabelFilter(base.expr, matcher), extra_labels=base.extra_labels or matcher.op == "!~")


@lru_cache(maxsize=4096)  # thousands of steps have the same few hundred lists of labels
def distinct_labels(*labels: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(labels))


def _copied(expr: Expr, name: str, sources: tuple[str, ...]) -> Expr:
    """Set a label to the last source that has a value.

    The first step matches every series: VictoriaMetrics 1.79 puts garbage in a new label where the regex fails.
    """
    if name in sources:
        # Overwriting a label can make two series equal, which Prometheus refuses. The joined one keeps them apart.
        joined = f"all_{name}"
        return label_replace(label_join(expr, joined, "\t", sources), name, "$1", joined, "(?:.*\t)?([^\t]+)\t*|\t*")
    for index, source in enumerate(sources):
        expr = label_replace(expr, name, "$1", source, "(.+)" if index else "(.*)")
    return expr


def finished(lowered: Lowered, context: Context) -> Lowered:
    """Settle all that is pending. A rule keeps the site's own cluster label too, for routing."""
    if context.in_rule and CLUSTER in lowered.stored_as:
        own = {label: (label,) for label in lowered.stored([CLUSTER])}
        lowered = lowered._replace(stored_as={**lowered.stored_as, **own})
    lowered = lowered.relabelled(lowered.stored_as)
    if lowered.extra_labels:
        lowered = lowered.grouped("max", lowered.stored_as)
    return lowered.at_scale()


def aligned(sides: Sequence[Lowered], matched: Sequence[str], shared: Iterable[str]) -> list[Lowered]:
    """The sides, relabelled just enough that the `shared` labels look alike and the `matched` ones can match."""
    reads_past = any(side.reads_past for side in sides)
    unsettled = []
    for name in shared:
        forms = {side.stored_as[name] for side in sides if name in side.stored_as}
        if len(forms) > 1 or (reads_past and name in matched and any(len(form) > 1 for form in forms)):
            unsettled.append(name)
    return [side.relabelled(unsettled) for side in sides] if unsettled else list(sides)


def either(sides: Sequence[Lowered], key: Sequence[str]) -> Lowered:
    """For each value of `key`, the series of the first side that has one."""
    if len(sides) == 1:
        return sides[0]
    names = list(dict.fromkeys(name for side in sides for name in side.stored_as))
    key = [name for name in names if name in key or name == CLUSTER]
    sides = aligned(sides, key, names)
    merged = Lowered(
        sides[0].expr,
        {name: next(side.stored_as[name] for side in sides if name in side.stored_as) for name in names},
        next((side.scale for side in sides if side.scale), 1),
        any(side.reads_past for side in sides),
        any(side.extra_labels for side in sides),
    )
    stored_key = merged.stored(key)
    matching = ALL_LABELS if stored_key == merged.stored() and not merged.extra_labels else on(*stored_key)

    def branches(expr: Expr) -> list[Expr]:
        if isinstance(expr, Binary) and expr.op == "or" and expr.matching is matching:
            return [*branches(expr.left), *branches(expr.right)]
        return [expr]

    first, *rest = (branch for side in sides for branch in branches(side.at_scale(merged.scale).expr))
    # Each `or` copies its left side, so the first branch, which usually holds the data, goes through just one.
    return merged.with_expr(union(first, union(*rest, matching=matching), matching=matching))


def summed_apart(lowered: Lowered, names: Sequence[str]) -> Lowered | None:
    """The sum of `a or b` as that of a, plus that of b where there is no a. This spares the `or` its copy of a."""
    match lowered.expr:
        case Binary("or", Aggregate() as first, second, matching) if _is_one_read(first) and _is_one_read(second):
            terms: tuple[Expr, Expr] = (first, Binary("unless", second, first, matching))
            sums = [
                lowered.with_expr(term).grouped("sum", names).marked("term", str(i)) for i, term in enumerate(terms)
            ]
            return either(sums, [*names, "term"]).grouped("sum", names)
    return None


def _is_one_read(expr: Expr) -> bool:
    return sum(isinstance(node, Aggregate) for node in walk(expr)) == 1
