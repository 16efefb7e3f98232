"""A query is a value: it knows its labels and unit, and lowers itself to an expression tree."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TypeVar

from dashgen.dsl import operators, units
from dashgen.dsl.arguments import require
from dashgen.dsl.duration import seconds
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.exporter import Exporter
from dashgen.dsl.lowered import CLUSTER, Context, Lowered, distinct_labels, either, finished, summed_apart
from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.origin import Origin, here
from dashgen.dsl.threshold import Bound, Threshold
from dashgen.dsl.units import Unit
from dashgen.expr.simplify import simplified
from dashgen.expr.text import number
from dashgen.expr.tree import (
    Aggregate,
    Binary,
    Call,
    Matcher,
    Named,
    Number,
    Raw,
    Subquery,
    Text,
    label_join,
    label_replace,
)

Labels = tuple[str, ...]
Lowering = Callable[[Context, Labels], Lowered]
_T = TypeVar("_T")

_TARGET_WIDE = {"node", "instance", "namespace"}  # a group with one of these still has its target's labels
_COUNTING = {"count": units.COUNT, "group": units.COUNT, "present": units.COUNT}


def distinct(*groups: Iterable[_T]) -> tuple[_T, ...]:
    return tuple(dict.fromkeys(chain.from_iterable(groups)))


@dataclass(frozen=True, eq=False)
class Query:
    """An instant vector with one series for each value of `key` in each cluster.

    `carry` labels describe a series without identifying it. They are worked out only if something asks for them.
    """

    printer: Lowering = field(repr=False)  # gives the tree, with those of the carried labels that are asked for
    key: Labels
    carry: Labels
    unit: Unit
    metrics: tuple[MetricFacts, ...] = ()
    exporters: tuple[Exporter, ...] = ()
    bounds: tuple[Bound, ...] = ()
    across_clusters: bool = False
    summands: Query | None = field(default=None, repr=False)  # a sum of sums is lowered as one
    # The highest of the devices needs no series for each device: this gives a metric's highest by coarser labels.
    highest_by: Callable[[Labels], Query] | None = field(default=None, repr=False)
    origin: Origin = field(default_factory=here)
    needs_any_of: tuple[str, ...] = ()  # catalogs among its exporters, of which a site need run only one

    def __post_init__(self) -> None:
        # Python turns `a > b` into `b < a` if b's class derives from a's, so no query may be of this class itself.
        if type(self) is Query:
            object.__setattr__(self, "__class__", _PlainQuery)

    @property
    def labels(self) -> Labels:
        return distinct_labels(*self.key, *self.carry)

    def lower(self, context: Context, wanted: Iterable[str] = ()) -> Lowered:
        carried = distinct_labels(*filter(self.carry.__contains__, wanted)) if self.carry else ()
        request = (self, carried, context.use)
        if (lowered := context.cache.get(request)) is None:
            lowered = context.cache[request] = self.printer(context, carried)
        return lowered

    print = lower  # its released name

    def render(self, context: Context, wanted: Iterable[str] = (), unwanted: Iterable[str] = ()) -> Lowered:
        """The finished query: in its unit, under neutral label names, without `unwanted` ones, and simplified."""
        try:
            lowered = self.lower(context, wanted)
            if dropped := lowered.stored_as.keys() & unwanted:
                lowered = lowered.grouped("max", (name for name in lowered.stored_as if name not in dropped))
            lowered = finished(lowered, context)
            return lowered.with_expr(simplified(lowered.expr))
        except RecursionError:
            raise DeclarationError("the query nests too many steps. Keep it below 200.", self.origin) from None

    def derive(self, printer: Lowering, *others: Query, **changes: object) -> Query:
        """A query of the same shape that also reads `others`."""
        state = vars(self).copy()
        state.update(printer=printer, summands=None, highest_by=None, origin=here())
        for other in others:
            for name in ("metrics", "exporters", "bounds", "needs_any_of"):
                if (theirs := getattr(other, name)) and theirs != state[name]:
                    state[name] = distinct(state[name], theirs)
            state["across_clusters"] |= other.across_clusters
        state.update(changes)
        derived = object.__new__(type(self))  # replace() takes five times as long, and most steps come this way
        object.__setattr__(derived, "__dict__", state)
        return derived

    def _map(self, change: Callable[[Lowered], Lowered], **changes: object) -> Query:
        return self.derive(lambda context, wanted: change(self.lower(context, wanted)), **changes)

    def _require(self, names: Iterable[str]) -> None:
        if missing := [name for name in names if name not in self.key and name not in self.carry and name != CLUSTER]:
            raise DeclarationError(
                f"the query has no label {missing[0]!r}, only {', '.join((CLUSTER, *self.labels))}. "
                "Name it in the per(...) or aggregation before this, as a key or under carry=."
            )

    # Aggregation. With no labels it gives one total; otherwise clusters stay apart. Rules never merge clusters.

    def sum(self, *by: str, carry: Labels = (), across_clusters: bool = False) -> Query:
        self._require((*by, *carry))
        terms = self if self.summands is None else self.summands
        return replace(terms.aggregate("sum", by, carry, across_clusters), summands=terms)

    def avg(self, *by: str, carry: Labels = (), across_clusters: bool = False) -> Query:
        return self.aggregate("avg", by, carry, across_clusters)

    def min(self, *by: str, carry: Labels = (), across_clusters: bool = False) -> Query:
        return self.aggregate("min", by, carry, across_clusters)

    def max(self, *by: str, carry: Labels = (), across_clusters: bool = False) -> Query:
        return self.aggregate("max", by, carry, across_clusters)

    def count(self, *by: str, carry: Labels = (), across_clusters: bool = False) -> Query:
        return self.aggregate("count", by, carry, across_clusters)

    def quantile(self, share: float, *by: str, carry: Labels = (), across_clusters: bool = False) -> Query:
        return self.aggregate("quantile", by, carry, across_clusters, number(share))

    def aggregate(self, op: str, by: Labels, carry: Labels = (), across: bool = False, parameter: str = "") -> Query:
        self._require((*by, *carry))
        key = tuple(name for name in by if name != CLUSTER)
        devices = [exporter for exporter in self.exporters if set(exporter.device_key) <= set(key)]
        described = [name for exporter in devices for name in exporter.device_labels if name in self.labels]
        argument = operators.scalar(parameter.rstrip(", ")) if parameter else None
        merges_clusters = CLUSTER not in by and (across or not by)
        source = self.highest_by(key) if self.highest_by and op == "max" and not devices else self

        def lowering(context: Context, wanted: Labels) -> Lowered:
            if not (devices or _TARGET_WIDE.intersection(key)):
                context = context.keeping_nothing()
            inner = source.lower(context, (*key, *wanted))
            cluster = [CLUSTER] if context.in_rule or not merges_clusters else []
            names = distinct_labels(*cluster, *key, *wanted, *context.kept)
            names = tuple(filter(inner.stored_as.__contains__, names))
            cheaper = summed_apart(inner, names) if op == "sum" and context.ranged else None
            grouped = cheaper or inner.grouped(op, names, argument)
            return grouped._replace(scale=1) if op in _COUNTING else grouped

        carried = tuple(name for name in distinct_labels(*carry, *described) if name not in key)
        unit = _COUNTING.get(op, self.unit)
        across = self.across_clusters or merges_clusters
        return self.derive(lowering, key=key, carry=carried, unit=unit, across_clusters=across)

    def top(self, count: int, *per: str, lowest: bool = False) -> Query:
        """The `count` highest series, in all or for each value of `per`."""
        require("top's count", count, int)
        self._require(per)

        def lowering(context: Context, wanted: Labels) -> Lowered:
            inner = self.lower(context, (*wanted, *per))
            groups = distinct([CLUSTER] if per or context.in_rule else [], per)
            ranked = Aggregate("bottomk" if lowest else "topk", inner.expr, inner.stored(groups), Number(count))
            return inner.with_expr(ranked)

        return self.derive(lowering)

    def steady_top(self, count: int) -> Query:
        """For graphs: the same `count` series at every step, those with the highest total over the time range."""
        return self.only(self.over_time("sum", "$__range", "$__interval", at_end=True).top(count))

    # Time

    def over_time(self, function: str, window: str, step: str = "1m", at_end: bool = False) -> Query:
        """avg, min, max, sum, count, last or present of this query's past. A metric's own over_time is cheaper."""

        def lowering(context: Context, wanted: Labels) -> Lowered:
            inner = self.lower(context, wanted)
            if function in ("sum", "count"):  # a node whose label was respelt must not be split in two
                inner = inner.relabelled(name for name, stored in inner.stored_as.items() if len(stored) > 1)
            past = Call(f"{function}_over_time", (Subquery(inner.expr, window, step, "", "end()" if at_end else ""),))
            return inner._replace(expr=past, reads_past=True, scale=1 if function in _COUNTING else inner.scale)

        return self.derive(lowering, unit=_COUNTING.get(function, self.unit))

    def integral(self, window: str = "") -> Query:
        """For panels: the area under this query. Watts give joules, and a count seconds.

        It samples `window` each minute. Without one it samples the time range at each step of the panel, which
        over days is only an estimate; `accumulated` gives the true total.
        """
        span, step = (window, "1m") if window else ("$__range", "$__interval")
        length = Number(seconds(window)) if window else Raw("$__range_s", "scalar")
        # How many steps fit into the range depends on their alignment and on the server, so they are counted.
        steps = Call("scalar", (Call("count_over_time", (Subquery(Call("vector", (Number(1),)), span, step),)),))
        return self.over_time("sum", span, step)._map(
            lambda total: total.with_expr(Binary("/", Binary("*", total.expr, length), steps)),
            unit=self.unit.times_seconds,
        )

    # Arithmetic and comparison. Two queries match on the right one's key.

    def __add__(self, other: Query | float) -> Query:
        return self._binary("+", other)

    def __sub__(self, other: Query | float) -> Query:
        return self._binary("-", other)

    def __mul__(self, other: Query | float) -> Query:
        return self._binary("*", other)

    def __truediv__(self, other: Query | float) -> Query:
        return self._binary("/", other)

    def __mod__(self, other: float) -> Query:
        return self._binary("%", other)

    def __rsub__(self, other: float) -> Query:
        return self._map(lambda lowered: operators.number_with(other, "-", lowered))

    def __rtruediv__(self, other: float) -> Query:
        unit = self.unit if self.unit == units.RATIO else units.NONE
        return self._map(lambda lowered: operators.number_with(other, "/", lowered), unit=unit)

    def __gt__(self, other: Query | Threshold | float) -> Query:
        return self._binary(">", other)

    def __ge__(self, other: Query | Threshold | float) -> Query:
        return self._binary(">=", other)

    def __lt__(self, other: Query | Threshold | float) -> Query:
        return self._binary("<", other)

    def __le__(self, other: Query | Threshold | float) -> Query:
        return self._binary("<=", other)

    def equals(self, other: Query | float) -> Query:
        return self._binary("==", other)

    def differs_from(self, other: Query | float) -> Query:
        return self._binary("!=", other)

    def __bool__(self) -> bool:
        raise DeclarationError(
            "a query has no truth value. For `and`, `or` and `a < q < b` write .only(), .otherwise() and (q > a) < b."
        )

    def _binary(self, op: str, other: Query | Threshold | float) -> Query:
        if isinstance(other, Threshold):
            unit = other.unit or self.unit
            self._require_unit(unit.dimension == self.unit.dimension, op, unit)
            bound = Bound(other, op, unit, "model" in self.labels)
            return self.derive(
                lambda context, wanted: bound.compare(lambda c: self.lower(c, wanted), self.unit, self.key, context),
                bounds=distinct(self.bounds, [bound]),
            )
        if isinstance(other, int | float):
            return self._map(lambda lowered: operators.with_number(lowered, op, other))
        if not isinstance(other, Query):
            raise DeclarationError(f"{op} needs a query or a number. Reduce a metric first, as with .per_device().")
        if op in "*/":
            unit = (units.product if op == "*" else units.quotient)(self.unit, other.unit)
        else:
            unit = self.unit
            self._require_unit(units.NONE in (unit, other.unit) or unit == other.unit, op, other.unit)
        return self._join(op, other, other.key, unit=unit, carry=distinct_labels(*self.carry, *other.carry))

    def _require_unit(self, fits: bool, op: str, other: Unit) -> None:
        if not fits:
            raise DeclarationError(
                f"{self.unit.name} {op} {other.name} mixes units. Convert one with .in_unit() or correct the unit."
            )

    def _join(self, op: str, other: Query, on: Labels, **changes: object) -> Query:
        self._require(on)
        other._require(on)

        def lowering(context: Context, wanted: Labels) -> Lowered:
            taken = [name for name in wanted if name not in self.key and name not in self.carry]
            left = self.lower(context, (*wanted, *on))
            right = other.lower(context.keeping_nothing(), (*on, *taken))
            result = operators.joined(left, op, right, on, taken)
            needed = [n for n in result.stored_as if n not in on or n in (CLUSTER, *self.key, *wanted, *context.kept)]
            return result if len(needed) == len(result.stored_as) else result.grouped("max", needed)

        return self.derive(lowering, other, **changes)

    # Sets

    def only(self, other: Query, on: Labels | None = None) -> Query:
        """The series that have a partner in `other`, by default on the key labels that both have."""
        return self._join("and", other, self._shared_key(other) if on is None else on)

    def unless(self, other: Query, on: Labels | None = None) -> Query:
        return self._join("unless", other, self._shared_key(other) if on is None else on)

    def _shared_key(self, other: Query) -> Labels:
        shared = tuple(name for name in other.key if name in self.labels)
        if other.key and not shared:
            raise DeclarationError("the two queries share no key label, so they cannot match. Say which with on=.")
        return shared

    def otherwise(self, *others: Query) -> Query:
        """For each key, the first of these queries that has a series."""
        sides = (self, *others)
        key = distinct(*(side.key for side in sides))
        carry = tuple(name for name in distinct(*(side.carry for side in sides)) if name not in key)
        return self.derive(
            lambda context, wanted: either([side.lower(context, (*key, *wanted)) for side in sides], key),
            *others,
            key=key,
            carry=carry,
        )

    def or_zero(self, base: Query) -> Query:
        """0 wherever `base` has a series and this has none, so that "none" differs from "no data"."""
        return self.otherwise(base * 0)

    def having(self, label: str, regex: str, negate: bool = False) -> Query:
        """Filter on a label that was made after selection. On stored labels, a metric's `matching` is cheaper."""
        require("the regex", regex, str)
        self._require([label])
        matcher = Matcher(label, "!~" if negate else "=~", regex)
        return self.derive(lambda context, wanted: self.lower(context, (*wanted, label)).filtered(matcher))

    # Labels

    def with_label(self, label: str, value: str) -> Query:
        """Add a constant label to the key."""
        require("the label's value", value, str)
        return self._map(lambda lowered: lowered.marked(label, value), key=distinct(self.key, [label]))

    def label_from(self, label: str, sources: str | Labels, rewrites: dict[str, str] | None = None) -> Query:
        """Make a label from others, joined by ":". `rewrites` maps regexes to values; the default copies."""
        names = (sources,) if isinstance(sources, str) else sources
        self._require(names)
        if label in self.key:
            raise DeclarationError(f"{label!r} identifies the series. Aggregate it away before making it anew.")
        base = replace(self, carry=tuple(name for name in self.carry if name != label or name in names))

        def lowering(context: Context, wanted: Labels) -> Lowered:
            inner = base.lower(context, (*wanted, *names)).relabelled(names)
            expr, source = inner.expr, names[0]
            if len(names) > 1:
                source = f"joined_{label}"
                expr = label_join(expr, source, ":", names)
            for regex, value in (rewrites or {"(.*)": "$1"}).items():
                expr = label_replace(expr, label, value, source, regex)
            return inner.with_label(expr, label)._replace(extra_labels=True)

        return self.derive(lowering, carry=distinct(self.carry, [label]))

    def not_carrying(self, *labels: str) -> Query:
        """The query without these carried labels, so that a join takes them from its other side."""
        return self.derive(self.printer, carry=tuple(name for name in self.carry if name not in labels))

    def value_as(self, label: str, replacing: Labels = ()) -> Query:
        """Move each value, such as a fault code, into a label, which takes the place of `replacing` in the key."""

        def change(inner: Lowered) -> Lowered:
            names = [name for name in inner.stored_as if name not in replacing]
            counted = inner.at_scale().grouped("count_values", names, Text(label))
            return counted.with_label(counted.expr, label)

        key = distinct([name for name in self.key if name not in replacing], [label])
        return self._map(change, key=key, unit=units.COUNT)

    # Units, functions and context

    def as_unit(self, unit: Unit) -> Query:
        """Say what the result is, where arithmetic has hidden it."""
        require("the unit", unit, Unit)
        return replace(self, unit=unit, summands=None, highest_by=None)

    def in_unit(self, unit: Unit) -> Query:
        self._require_unit(unit.dimension == self.unit.dimension, "as", unit)
        return (self * (self.unit.factor / unit.factor)).as_unit(unit)

    def apply(self, function: str, *arguments: float) -> Query:
        """A PromQL function of the value, such as abs, floor or clamp_min."""
        rest = tuple(map(Number, arguments))
        return self._map(lambda low: (inner := low.at_scale()).with_expr(Call(function, (inner.expr, *rest))))

    def named(self, name: str) -> Query:
        """Say what this step is. The name is printed as a comment above it."""
        require("the step's name", name, str)
        return self._map(lambda lowered: lowered.with_expr(Named(lowered.expr, name)))

    def ignoring_variables(self, *labels: str) -> Query:
        """Leave out the dashboard's filters on these labels."""

        def lowering(context: Context, wanted: Labels) -> Lowered:
            filters = tuple(matcher for matcher in context.filters if matcher.label not in labels)
            return self.lower(replace(context, filters=filters), wanted)

        return self.derive(lowering)

    def narrowed(self, **regexes: str) -> Query:
        """Filter every selector inside on neutral labels, as a dashboard variable does."""
        added = tuple(Matcher(label, "=~", regex) for label, regex in regexes.items())
        return self.derive(lambda c, wanted: self.lower(replace(c, filters=(*c.filters, *added)), wanted))

    def depending(self, choose: Callable[[Context], Query]) -> Query:
        """A query of this shape whose form depends on the site's settings."""
        return self.derive(lambda context, wanted: choose(context).lower(context, wanted))


class _PlainQuery(Query):
    pass


def first_of(queries: Sequence[Query]) -> Query:
    return queries[0].otherwise(*queries[1:]) if len(queries) > 1 else queries[0]
