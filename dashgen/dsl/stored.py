"""Queries on series that no exporter serves: `up`, `ALERTS` and recorded ones."""

from collections.abc import Callable, Iterable

from dashgen.dsl.lowered import CLUSTER, Context, Lowered
from dashgen.dsl.query import Labels, Query, distinct
from dashgen.dsl.units import COUNT, NONE, Unit
from dashgen.expr.text import simplest_matcher
from dashgen.expr.tree import Call, Matcher, Selector


def stored_series(
    name: str,
    key: Labels,
    carry: Labels = (),
    unit: Unit = NONE,
    matchers: Callable[[Context], Iterable[Matcher]] = lambda context: (),
    filtered_by: Labels = (),
    highest_over: str = "",
) -> Query:
    """`filtered_by` names the labels that variables filter on. Copies, such as a replica's, are merged."""

    def lowering(context: Context, wanted: Labels) -> Lowered:
        cluster = context.site.cluster_label
        stored_as = {CLUSTER: (cluster,), **{label: (label,) for label in distinct(key, wanted, context.kept)}}
        read = Selector((name,), (*matchers(context), *context.filters_on(filtered_by)), highest_over)
        return Lowered(Call("max_over_time", (read,)) if highest_over else read, stored_as).grouped("max", stored_as)

    return Query(lowering, key, carry, unit)


def up(*key: str) -> Query:
    """Whether each scrape target answers: 1 or 0."""
    return stored_series("up", key or ("job", "instance"))


def firing_alerts(*catalogs: str, severity: str = ".+", also: Labels = (), within: str = "") -> Query:
    """One series for each firing alert of these catalogs, or of all. `also` names further labels to keep.

    With a duration as `within`, those that fired at any time in it.
    """
    matchers = (
        Matcher("alertstate", "=", "firing"),
        simplest_matcher("catalog", "=~", "|".join(catalogs) or ".+"),
        simplest_matcher("severity", "=~", severity),
    )
    key = ("alertname", "severity", "catalog", "node", "device", "instance", "namespace", "pod", *also)
    return stored_series(
        "ALERTS", key, unit=COUNT, matchers=lambda _: matchers, filtered_by=("node",), highest_over=within
    )
