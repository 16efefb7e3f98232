"""Readings that need the stored series itself: its name, or the time of its sample."""

from collections.abc import Callable, Sequence

from dashgen.dsl.lowered import CLUSTER, Context, Lowered
from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.query import Labels, Query, distinct
from dashgen.dsl.selection import any_name, has_label, scope, spellings, stored_labels
from dashgen.dsl.units import SECONDS, Unit
from dashgen.expr.tree import Call, Expr, Selector, label_replace, union


def by_name(label: str, *metrics: MetricFacts, more: Labels = (), offset: str = "") -> Query:
    """Each device's values of metrics that share labels and unit, with the name in `label`. It needs one selector."""

    def named(read: Selector) -> Expr:
        return label_replace(Selector(read.names, read.matchers, "", offset), label, "$1", "__name__", "(.+)")

    first = metrics[0]
    return _read(metrics, (*more, label), first.unit, named) * (first.exposed[0].unit.factor / first.unit.factor)


def sample_time(metric: MetricFacts, *more: str) -> Query:
    """When each device was last sampled, for each value of `more`.

    An exporter that sets its own timestamps gets no stale markers, and only this tells a series that has ended.
    """
    return _read((metric,), more, SECONDS, lambda read: Call("timestamp", (read,)))


def _read(metrics: Sequence[MetricFacts], more: Labels, unit: Unit, wrap: Callable[[Selector], Expr]) -> Query:
    first, exporter = metrics[0], metrics[0].exporter
    key = (*exporter.device_key, *more)

    def lowering(context: Context, wanted: Labels) -> Lowered:
        exposed = [name for metric in metrics for name in spellings(metric, context.site)]
        early, late = scope(exporter, exposed[0].labels, context)
        names = distinct([CLUSTER], key, wanted, context.kept)
        grouping = distinct(names, (matcher.label for matcher in late))
        stored_as = {name: stored_labels(first, name, context.site) for name in grouping}
        served = tuple(name.name for name in exposed)
        apart = context.site.exact_names and not context.in_rule  # rules are fitted to each format later
        reads = [Selector((name,), tuple(early)) for name in served] if apart else [any_name(served, early)]
        lacking = [name for name in exporter.device_key if apart and not has_label(first, name, context.site)]
        lowered = Lowered(union(*map(wrap, reads)), stored_as).grouped("max", (n for n in grouping if n not in lacking))
        lowered = lowered._replace(stored_as=stored_as)
        lowered = lowered.relabelled(name for name in grouping if len(stored_as[name]) > 1)
        for matcher in late:
            lowered = lowered.filtered(matcher)
        return lowered if grouping == names else lowered.grouped("max", names)

    carry = tuple(name for name in exporter.device_labels if name not in key)
    return Query(lowering, key, carry, unit, tuple(metrics), (exporter,))
