"""A query is a value: it knows its labels and unit, and prints its own PromQL."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from dashgen.dsl import operators, units
from dashgen.dsl.arguments import require
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.exporter import Exporter
from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.origin import Origin, here
from dashgen.dsl.printed import CLUSTER, Binding, Context, Printed, either, finished, summed_apart
from dashgen.dsl.site import Matcher
from dashgen.dsl.text import label_join, label_replace, number, quoted
from dashgen.dsl.threshold import Bound, Threshold
from dashgen.dsl.units import Unit

Labels = tuple[str, ...]
Printer = Callable[[Context, Labels], Printed]
_T = TypeVar("_T")

_TARGET_WIDE = {"node", "instance", "namespace"}  # a group with one of these still has its target's labels
_COUNTING = {"count": units.COUNT, "group": units.COUNT, "present": units.COUNT}


def distinct(*groups: Iterable[_T]) -> tuple[_T, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))


@dataclass(frozen=True, eq=False)
class Query:
    """An instant vector with one series for each value of `key` in each cluster.

    `carry` labels describe a series without identifying it. They are printed only if something asks for them.
    """

    printer: Printer = field(repr=False)
    key: Labels
    carry: Labels
    unit: Unit
    metrics: tuple[MetricFacts, ...] = ()
    exporters: tuple[Exporter, ...] = ()
    bounds: tuple[Bound, ...] = ()
    across_clusters: bool = False
    summands: Query | None = field(default=None, repr=False)  # a sum of sums is printed as one
    # The highest of the devices needs no series for each device: this gives a metric's highest by coarser labels.
    highest_by: Callable[[Labels], Query] | None = field(default=None, repr=False)
    origin: Origin = field(default_factory=here)

    @property
    def labels(self) -> Labels:
        return distinct(self.key, self.carry)

    def print(self, context: Context, wanted: Iterable[str] = ()) -> Printed:
        return self.printer(context, tuple(name for name in distinct(wanted) if name in self.carry))

    def render(self, context: Context, wanted: Iterable[str] = ()) -> Printed:
        """The finished query, in its unit and under neutral label names."""
        return finished(self.print(context, wanted), context)

    def derive(self, printer: Printer, *others: Query, **changes: object) -> Query:
        """A query of the same shape that also reads `others`."""
        sources = (self, *others)
        inherited = {
            "metrics": distinct(*(query.metrics for query in sources)),
            "exporters": distinct(*(query.exporters for query in sources)),
            "bounds": distinct(*(query.bounds for query in sources)),
            "across_clusters": any(query.across_clusters for query in sources),
            "summands": None,
            "highest_by": None,
            "origin": here(),
        }
        return replace(self, printer=printer, **{**inherited, **changes})  # type: ignore[arg-type]

    def _map(self, change: Callable[[Printed], Printed], **changes: object) -> Query:
        return self.derive(lambda context, wanted: change(self.print(context, wanted)), **changes)

    def _require(self, names: Iterable[str]) -> None:
        if missing := [name for name in names if name not in (*self.labels, CLUSTER)]:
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
        return self.aggregate("quantile", by, carry, across_clusters, f"{number(share)}, ")

    def aggregate(self, op: str, by: Labels, carry: Labels = (), across: bool = False, parameter: str = "") -> Query:
        self._require((*by, *carry))
        key = tuple(name for name in by if name != CLUSTER)
        devices = [exporter for exporter in self.exporters if set(exporter.device_key) <= set(key)]
        described = [name for exporter in devices for name in exporter.device_labels if name in self.labels]
        merges_clusters = CLUSTER not in by and (across or not by)
        source = self.highest_by(key) if self.highest_by and op == "max" and not devices else self

        def printer(context: Context, wanted: Labels) -> Printed:
            if not (devices or _TARGET_WIDE.intersection(key)):
                context = replace(context, kept=())
            inner = source.print(context, (*key, *wanted))
            names = distinct([CLUSTER] if context.in_rule or not merges_clusters else [], key, wanted, context.kept)
            names = tuple(name for name in names if name in inner.carriers)
            cheaper = summed_apart(inner, names) if op == "sum" and context.ranged else None
            grouped = cheaper or inner.grouped(op, names, parameter)
            return grouped._replace(scale=1) if op in _COUNTING else grouped

        carried = tuple(name for name in distinct(carry, described) if name not in key)
        unit = _COUNTING.get(op, self.unit)
        across = self.across_clusters or merges_clusters
        return self.derive(printer, key=key, carry=carried, unit=unit, across_clusters=across)

    def top(self, count: int, *per: str, lowest: bool = False) -> Query:
        """The `count` highest series, in all or for each value of `per`."""
        require("top's count", count, int)
        self._require(per)

        def printer(context: Context, wanted: Labels) -> Printed:
            inner = self.print(context, (*wanted, *per))
            groups = distinct([CLUSTER] if per or context.in_rule else [], per)
            ranked = inner.grouped("bottomk" if lowest else "topk", groups, f"{count}, ")
            return inner.rewritten(ranked.text)

        return self.derive(printer)

    def steady_top(self, count: int) -> Query:
        """For graphs: the same `count` series at every step, those with the highest total over the time range."""
        return self.only(self.over_time("sum", "$__range", "$__interval", at_end=True).top(count))

    # Time

    def over_time(self, function: str, window: str, step: str = "1m", at_end: bool = False) -> Query:
        """avg, min, max, sum, count, last or present of this query's past. A metric's own over_time is cheaper."""

        def printer(context: Context, wanted: Labels) -> Printed:
            inner = self.print(context, wanted)
            if function in ("sum", "count"):  # a node whose label was respelt must not be split in two
                inner = inner.relabelled(name for name, stored in inner.carriers.items() if len(stored) > 1)
            anchor = " @ end()" if at_end else ""
            text = f"{function}_over_time({inner.operand(Binding.ATOM)}[{window}:{step}]{anchor})"
            return inner.rewritten(text)._replace(historic=True, scale=1 if function in _COUNTING else inner.scale)

        return self.derive(printer, unit=_COUNTING.get(function, self.unit))

    def integral(self) -> Query:
        """For panels: the area under this query over the time range. Watts give joules, and a count seconds."""
        unit = {units.WATTS: units.JOULES, units.COUNT: units.SECONDS, units.RATIO: units.SECONDS}.get(self.unit)
        # How many steps fit into the range depends on their alignment and on the server, so they are counted.
        seconds_a_step = "$__range_s / scalar(count_over_time(vector(1)[$__range:$__interval]))"
        return self.over_time("sum", "$__range", "$__interval")._map(
            lambda total: total.rewritten(f"{total.text} * {seconds_a_step}", Binding.MULTIPLY), unit=unit or units.NONE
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
        return self._map(lambda printed: operators.number_with(other, "-", printed))

    def __rtruediv__(self, other: float) -> Query:
        unit = self.unit if self.unit == units.RATIO else units.NONE
        return self._map(lambda printed: operators.number_with(other, "/", printed), unit=unit)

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
                lambda context, wanted: bound.compare(lambda c: self.print(c, wanted), self.unit, self.key, context),
                bounds=distinct(self.bounds, [bound]),
            )
        if isinstance(other, int | float):
            return self._map(lambda printed: operators.with_number(printed, op, other))
        if not isinstance(other, Query):
            raise DeclarationError(f"{op} needs a query or a number. Reduce a metric first, as with .per_device().")
        if op in "*/":
            unit = (units.product if op == "*" else units.quotient)(self.unit, other.unit)
        else:
            unit = self.unit
            self._require_unit(units.NONE in (unit, other.unit) or unit == other.unit, op, other.unit)
        return self._join(op, other, other.key, unit=unit, carry=distinct(self.carry, other.carry))

    def _require_unit(self, fits: bool, op: str, other: Unit) -> None:
        if not fits:
            raise DeclarationError(
                f"{self.unit.name} {op} {other.name} mixes units. Convert one with .in_unit() or correct the unit."
            )

    def _join(self, op: str, other: Query, on: Labels, **changes: object) -> Query:
        self._require(on)
        other._require(on)

        def printer(context: Context, wanted: Labels) -> Printed:
            taken = [name for name in wanted if name not in self.labels]
            left = self.print(context, (*wanted, *on))
            right = other.print(replace(context, kept=()), (*on, *taken))
            result = operators.joined(left, op, right, on, taken)
            needed = [n for n in result.carriers if n not in on or n in (CLUSTER, *self.key, *wanted, *context.kept)]
            return result if len(needed) == len(result.carriers) else result.grouped("max", needed)

        return self.derive(printer, other, **changes)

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
            lambda context, wanted: either([side.print(context, (*key, *wanted)) for side in sides], key),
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
        return self.derive(lambda context, wanted: self.print(context, (*wanted, label)).filtered(matcher))

    # Labels

    def with_label(self, label: str, value: str) -> Query:
        """Add a constant label to the key."""
        require("the label's value", value, str)
        return self._map(lambda printed: printed.marked(label, value), key=distinct(self.key, [label]))

    def label_from(self, label: str, sources: str | Labels, rewrites: dict[str, str] | None = None) -> Query:
        """Make a label from others, joined by ":". `rewrites` maps regexes to values; the default copies."""
        names = (sources,) if isinstance(sources, str) else sources
        self._require(names)
        if label in self.key:
            raise DeclarationError(f"{label!r} identifies the series. Aggregate it away before making it anew.")
        base = replace(self, carry=tuple(name for name in self.carry if name != label or name in names))

        def printer(context: Context, wanted: Labels) -> Printed:
            inner = base.print(context, (*wanted, *names)).relabelled(names)
            text, source = inner.text, names[0]
            if len(names) > 1:
                source = f"joined_{label}"
                text = label_join(text, source, ":", names)
            for regex, value in (rewrites or {"(.*)": "$1"}).items():
                text = label_replace(text, label, value, source, regex)
            return inner.rewritten(text, carriers={**inner.carriers, label: (label,)}, loose=True)

        return self.derive(printer, carry=distinct(self.carry, [label]))

    def value_as(self, label: str, replacing: Labels = ()) -> Query:
        """Move each value, such as a fault code, into a label, which takes the place of `replacing` in the key."""

        def change(inner: Printed) -> Printed:
            names = [name for name in inner.carriers if name not in replacing]
            counted = inner.at_scale().grouped("count_values", names, f"{quoted(label)}, ")
            return counted._replace(carriers={**counted.carriers, label: (label,)})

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
        rest = "".join(f", {number(argument)}" for argument in arguments)
        return self._map(lambda p: (inner := p.at_scale()).rewritten(f"{function}({inner.text}{rest})"))

    def ignoring_variables(self, *labels: str) -> Query:
        """Leave out the dashboard's filters on these labels."""

        def printer(context: Context, wanted: Labels) -> Printed:
            filters = tuple(matcher for matcher in context.filters if matcher.label not in labels)
            return self.print(replace(context, filters=filters), wanted)

        return self.derive(printer)

    def narrowed(self, **regexes: str) -> Query:
        """Filter every selector inside on neutral labels, as a dashboard variable does."""
        added = tuple(Matcher(label, "=~", regex) for label, regex in regexes.items())
        return self.derive(lambda c, wanted: self.print(replace(c, filters=(*c.filters, *added)), wanted))

    def depending(self, choose: Callable[[Context], Query]) -> Query:
        """A query of this shape whose form depends on the site's settings."""
        return self.derive(lambda context, wanted: choose(context).print(context, wanted))


def first_of(queries: Sequence[Query]) -> Query:
    return queries[0].otherwise(*queries[1:]) if len(queries) > 1 else queries[0]
