"""Totals over the time range. Each evaluation records what has accrued since the one before, and a panel adds it up."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dashgen.dsl import units
from dashgen.dsl.alternatives import can_run
from dashgen.dsl.arguments import require
from dashgen.dsl.duration import seconds
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.helper_series import HelperSeries, recorded
from dashgen.dsl.lowered import CLUSTER, Context, Lowered
from dashgen.dsl.query import Labels, Query, distinct
from dashgen.dsl.series import HOLD
from dashgen.expr.tree import Aggregate, Binary, Call, Expr, Named, Number, Raw, on, union

SILENCE = "6m"  # how long a node's last figures stand in: longer than an exporter's restart

_CLOCK = recorded(
    "ruler:time",
    Query(lambda context, wanted: Lowered(Call("vector", (Call("time", ()),)), {}), (), (), units.NONE),
    "When these rules ran. Each total weighs its value by the time since the evaluation before.",
).placed(timed=True)


@dataclass(frozen=True)
class Accumulated:
    """A query's area under the curve. Watts give joules, and a count seconds."""

    series: HelperSeries

    def having(self, label: str, regex: str, negate: bool = False) -> Accumulated:
        return Accumulated(self.series.having(label, regex, negate))

    def total(self, window: str = "$__range") -> Query:
        """For each key. On a graph, divide two totals over "$__rate_interval"."""
        return self.series.past("sum", window)

    def share_of_range(self) -> Query:
        """Of a query that is 1 while something holds: for how much of the time range it did."""
        share = self.total()._map(lambda low: low.with_expr(Binary("/", low.expr, Raw("$__range_s", "scalar"))))
        return share.apply("clamp_max", 1).as_unit(units.RATIO)


def accumulated(name: str, query: Query, about: str) -> Accumulated:
    """Record `query` times the seconds since the last evaluation, so that totals hold at any ruler interval.

    A total reads every sample of the range, so sum the query by a few labels first. Only its key is kept.
    A pause of the rules counts if it is shorter than HOLD.
    """
    require("the accumulated query", query, Query)

    def lowering(context: Context, wanted: Labels) -> Lowered:
        # Not time() less the last one: a ruler that writes remotely sees its own series late, and would count double.
        step = Aggregate("max", Call("idelta", (replace(_CLOCK.selector(context), window=HOLD),)))
        # VictoriaMetrics takes a lone sample for a rise from 0.
        elapsed = Call("scalar", (Binary("<=", step, Number(seconds(HOLD))),))
        now = query.lower(context.keeping_nothing()).at_scale()
        # Without a step the product is NaN, which would spoil every sum.
        return now.with_expr(Binary(">", Binary("*", now.expr, elapsed), Number(float("-inf"))))

    accrued = query.derive(lowering, carry=(), unit=query.unit.times_seconds)
    return Accumulated(recorded(name, accrued, about).placed(timed=True))


def node_figures(catalog: str, name: str, query: Query, about: str) -> HelperSeries:
    """Record figures by `node` for `bridged`. They get the label `catalog`."""
    require("the nodes' query", query, Query)
    if "node" not in query.key:
        raise DeclarationError("node_figures needs a query by node. Name it in the sum(...).")
    return recorded(name, query.with_label("catalog", catalog), about, carry=()).placed()


def bridged(sources: Sequence[HelperSeries]) -> Query:
    """The node_figures of the catalogs that the site runs. A node that has none now keeps its last for SILENCE.

    So a failed scrape takes nothing from a total, and a node that reports never shows what has ended.
    """
    key = distinct(*(source.key for source in sources))

    def lowering(context: Context, wanted: Labels) -> Lowered:
        cluster = context.site.cluster_label
        stored_as = {CLUSTER: (cluster,), **{name: (name,) for name in key}}
        now = [source.selector(context) for source in sources if can_run(source, context.site)]
        if not now:
            return Lowered(Binary(">", Call("vector", (Number(0),)), Number(0)), stored_as)
        last = union(*(Call("last_over_time", (replace(each, window=SILENCE),)) for each in now))
        silent = Named(last, "A silent node keeps its last figures.")
        both: Expr = Binary("or", union(*now), silent, on(cluster, "catalog", "node"))
        return Lowered(both, stored_as).grouped("max", stored_as)

    every = sources[0].derive(lowering, *sources, key=key, carry=())
    return replace(every, needs_any_of=tuple(exporter.name for exporter in every.exporters))
