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
from dashgen.dsl.query import Labels, Query, distinct, first_of
from dashgen.dsl.series import HOLD
from dashgen.dsl.site import Site
from dashgen.expr.text import literal_regex
from dashgen.expr.tree import Aggregate, Binary, Call, Expr, Named, Number, Raw, on, union

BRIDGED_GAP = "6m"  # how long a silent node's last values stand in: longer than an exporter's restart
STEP_AHEAD = "-$__interval"  # the offset at which a graph's point covers the step that starts there
_GROUP = "totals"  # the rule group of the clock, and of every total that is weighed by it

_CLOCK = recorded(
    "ruler:time",
    Query(lambda context, wanted: Lowered(Call("vector", (Call("time", ()),)), {}), (), (), units.NONE),
    "When these rules ran. Each total weighs its value by the time since the evaluation before.",
).in_fleet_file(_GROUP)


@dataclass(frozen=True)
class Accumulated:
    """What `accumulated` returns: a query's area under the curve. Watts give joules, and a count seconds."""

    series: HelperSeries

    def having(self, label: str, regex: str, negate: bool = False) -> Accumulated:
        """Only the series whose label matches, or with `negate` those whose label does not."""
        return Accumulated(self.series.having(label, regex, negate))

    def total(self, window: str = "$__range") -> Query:
        """Each key's total over the window."""
        return self.series.past("sum", window)

    def total_ahead(self) -> Query:
        """For a Graph with `ahead`: the total of the step that starts at each point. Divide one by another."""
        return self.series.past("sum", "$__rate_interval", offset=STEP_AHEAD)

    def is_recorded(self, site: Site) -> bool:
        """Whether the site runs the exporters that it needs."""
        return can_run(self.series, site)

    def cost(self, site: Site) -> Query:
        """Of devices by `model`: their hours at the site's prices. A model without a price has no series."""
        own, general = site.cost.models, site.cost.device_hour
        if general is None and not own:
            raise DeclarationError("cost needs a price. Ask site.cost.has_prices first, in a SitePanel.")
        parts = [
            (self.having("model", literal_regex(*(model for model in own if own[model] == price))), price)
            for price in dict.fromkeys(own.values())
        ]
        if general is not None:
            parts.append((self.without_own_price(site), general))
        priced = first_of([part.total().in_unit(units.HOURS) * price for part, price in parts])
        return priced.as_unit(units.Unit(site.cost.currency, "money", f"suffix: {site.cost.currency}"))

    def without_own_price(self, site: Site) -> Accumulated:
        """Of devices by `model`: those that `cost.models` does not name."""
        return self.having("model", literal_regex(*site.cost.models), negate=True) if site.cost.models else self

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
    return Accumulated(recorded(name, accrued, about).in_fleet_file(_GROUP))


def recorded_by_node(catalog: str, name: str, query: Query, about: str, group: str = "") -> HelperSeries:
    """Record a source for `with_gaps_bridged`, with the label `catalog`. Without `node`, a cluster is one node."""
    require("the nodes' query", query, Query)
    return recorded(name, query.with_label("catalog", catalog), about, carry=()).in_fleet_file(group)


def with_gaps_bridged(sources: Sequence[HelperSeries]) -> Query:
    """Those series from `recorded_by_node` that the site has. A silent node keeps its last values for BRIDGED_GAP.

    So a failed scrape takes nothing from a total, and a node that reports never shows what has ended.
    """

    def lowering(context: Context, wanted: Labels) -> Lowered:
        cluster, running = context.site.cluster_label, [each for each in sources if can_run(each, context.site)]
        stored_as = {CLUSTER: (cluster,), **{name: (name,) for each in running for name in each.key}}
        now = [source.selector(context) for source in running]
        last = union(*(Call("last_over_time", (replace(each, window=BRIDGED_GAP),)) for each in now))
        silent = Named(last, "A silent node keeps its last figures.")
        both: Expr = Binary("or", union(*now), silent, on(cluster, "catalog", "node"))
        return Lowered(both, stored_as).grouped("max", stored_as)

    every = sources[0].derive(lowering, *sources, key=distinct(*(each.key for each in sources)), carry=())
    if len(sources) == 1:
        return every
    # A source that joins two exporters brings nothing to a site that has only the first.
    enough = distinct(*(each.needs_any_of or [each.exporters[0].name] for each in sources))
    return replace(every, exporters=tuple(each for each in every.exporters if each.name in enough), needs_any_of=enough)
