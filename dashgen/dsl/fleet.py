"""Totals of the signals over any set of catalogs. They read recorded series where the site has switched those on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from dashgen.dsl import signals
from dashgen.dsl.arguments import require
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.faults import faulty_devices
from dashgen.dsl.lowered import CLUSTER, Context, Lowered
from dashgen.dsl.query import Labels, Query, distinct, first_of
from dashgen.dsl.signals import Signal
from dashgen.dsl.site import Matcher
from dashgen.dsl.stored import stored_series
from dashgen.dsl.units import COUNT
from dashgen.expr.tree import union

_WHOSE = ("catalog", "vendor")
LEVEL_LABELS = {
    "device": (*_WHOSE, "model", "node", "device"),
    "node": (*_WHOSE, "model", "node"),
    "cluster": (*_WHOSE, "model"),
}


@dataclass(frozen=True)
class Fleet:
    """Every method groups by any of cluster, catalog, vendor, model and node, and gives one total without them."""

    catalogs: tuple[Catalog, ...]

    def __post_init__(self) -> None:
        require("Fleet's catalogs", self.catalogs, tuple[Catalog, ...])

    def having(self, signal: Signal) -> tuple[Catalog, ...]:
        return tuple(c for c in self.catalogs if c.signals and c.signals.get(signal) is not None)

    def devices(self, *by: str) -> Query:
        return self._total(signals.DEVICES, by, "count", "sum")

    def utilization(self, *by: str) -> Query:
        """The mean over devices, each weighing the same."""
        signal = signals.UTILIZATION

        def weighted(total: Callable[[str], Query]) -> Query:
            return (total("sum") / total("count")).as_unit(signal.unit)

        if len(self.having(signal)) == 1 or set(_WHOSE) & set(by):
            live = self._live(signal, by, "avg", "max")
        elif by:
            live = weighted(lambda op: self._live(signal, by, op, "sum"))
        else:
            live = _mean_of_all(self._queries(signal))
        return _either(live, by, lambda level: weighted(lambda op: self.recorded(signal, level, op, by, "sum")))

    def memory_used(self, *by: str) -> Query:
        return self._total(signals.MEMORY_USED, by, "sum", "sum")

    def memory_share(self, *by: str) -> Query:
        """Used over used plus free, in a form that reads each once."""
        return 1 / (self._total(signals.MEMORY_FREE, by, "sum", "sum") / self.memory_used(*by) + 1)

    def power(self, *by: str) -> Query:
        return self._total(signals.POWER, by, "sum", "sum")

    def temperature(self, *by: str) -> Query:
        """Of the hottest device."""
        return self._total(signals.TEMPERATURE, by, "max", "max")

    def faulty(self, *by: str, zeros: bool = True) -> Query:
        """How many devices have a fault, are lost or have an alert: 0 where none has, unless `zeros` is off.

        In a rule it counts by the devices' own metrics alone, since an alert that read alerts would never end.
        """
        judged = self._merged({catalog: faulty_devices(catalog) for catalog in self.having(signals.DEVICES)}, by)
        judged = judged if zeros else judged > 0

        def choose(context: Context) -> Query:
            if not context.in_rule:
                return judged
            own = self._live(signals.FAULTY, by, "count", "sum")
            devices = Fleet(self.having(signals.FAULTY))._live(signals.DEVICES, by, "count", "sum")
            return own.or_zero(devices) if zeros else own

        return judged.depending(choose)

    def per_device(self, signal: Signal) -> Query:
        """A signal that has a value, for each device."""
        by = ("model", "node", "device")
        if len(self.having(signal)) > 1:
            by = (*_WHOSE, *by)  # type: ignore[assignment]
        return _either(self._live(signal, by, "max", "max"), by, lambda _: self.recorded(signal, "device", "max", by))

    def recorded(self, signal: Signal, level: str, operation: str, by: Labels, merge: str = "max") -> Query:
        ours = [Matcher("catalog", "=~", "|".join(catalog.name for catalog in self.having(signal)))]
        labels = LEVEL_LABELS[level]
        unit = COUNT if operation == "count" else signal.unit
        series = stored_series(signal.recorded(level, operation), labels, (), unit, lambda _: ours, labels)
        return _grouped(series, merge, by)

    def _total(self, signal: Signal, by: Labels, within: str, merge: str) -> Query:
        live = self._live(signal, by, within, merge)
        return _either(live, by, lambda level: self.recorded(signal, level, signal.rollups[0], by, merge))

    def _live(self, signal: Signal, by: Labels, within: str, merge: str) -> Query:
        return self._merged(self._queries(signal), by, within, merge)

    def _queries(self, signal: Signal) -> dict[Catalog, Query]:
        queries = {c: query for c in self.catalogs if c.signals and (query := c.signals.get(signal)) is not None}
        if not queries:
            raise DeclarationError(f"no catalog has the signal {signal.field}. Ask Fleet.having() first.")
        return queries

    def _merged(self, catalogs: Mapping[Catalog, Query], by: Labels, within: str = "sum", merge: str = "sum") -> Query:
        """Aggregate inside each catalog first, so that only its few results are relabelled."""
        totals = []
        for catalog, query in catalogs.items():
            own = tuple(name for name in by if name in (CLUSTER, *query.labels))
            total = _grouped(query, within, own)
            names = {"catalog": catalog.name, "vendor": catalog.vendor}
            for label in distinct([name for name in _WHOSE if name in by], ["catalog"] * (len(catalogs) > 1)):
                total = total.with_label(label, names[label])
            totals.append(total)
        union = first_of(totals)
        union = replace(union, carry=distinct(union.carry, (n for n in by if n not in (CLUSTER, *union.key))))
        return union if len(catalogs) == 1 or "catalog" in by else _grouped(union, merge, by)


def _mean_of_all(queries: Mapping[Catalog, Query]) -> Query:
    """It reads each device once, where a sum over a count would read it twice."""
    (_, first), *others = queries.items()

    def lowering(context: Context, wanted: Labels) -> Lowered:
        own = first.lower(context)
        # Each catalog keeps its stored labels, and a mark keeps apart those that happen to be alike.
        rest = [query.lower(context).at_scale(own.scale).marked("catalog", c.name).expr for c, query in others]
        every = own.with_expr(union(own.expr, union(*rest)))
        return every.grouped("avg", [CLUSTER] if context.in_rule else [])

    return first.avg().derive(lowering, *queries.values())


def _grouped(query: Query, op: str, by: Labels) -> Query:
    across = "node" not in by
    return query.sum(*by, across_clusters=across) if op == "sum" else query.aggregate(op, by, across=across)


def _either(live: Query, by: Labels, recorded: Callable[[str], Query]) -> Query:
    def choose(context: Context) -> Query:
        if context.in_rule or not context.site.recording_rules:
            return live
        by_node = "node" in by or any(matcher.label == "node" for matcher in context.filters)
        return recorded("node" if by_node else "cluster")

    return live.depending(choose)
