"""Queries on series that no exporter serves: `up`, `ALERTS` and recorded ones."""

from collections.abc import Callable, Iterable

from dashgen.dsl.printed import CLUSTER, Context, Printed
from dashgen.dsl.query import Labels, Query, distinct
from dashgen.dsl.site import Matcher
from dashgen.dsl.text import selector
from dashgen.dsl.units import COUNT, NONE, Unit


def stored_series(
    name: str,
    key: Labels,
    carry: Labels = (),
    unit: Unit = NONE,
    matchers: Callable[[Context], Iterable[Matcher]] = lambda context: (),
    filtered_by: Labels = (),
) -> Query:
    """`filtered_by` names the labels that variables filter on. Copies, such as a replica's, are merged."""

    def printer(context: Context, wanted: Labels) -> Printed:
        cluster = context.site.cluster_label
        filters = [m._replace(label=cluster) for m in context.filters if m.label == CLUSTER]
        filters += [m for m in context.filters if m.label in filtered_by]
        carriers = {CLUSTER: (cluster,), **{label: (label,) for label in distinct(key, wanted, context.kept)}}
        return Printed(selector(name, [*matchers(context), *filters]), carriers).grouped("max", carriers)

    return Query(printer, key, carry, unit)


def up(*key: str) -> Query:
    """Whether each scrape target answers: 1 or 0."""
    return stored_series("up", key or ("job", "instance"))


def firing_alerts(*catalogs: str, severity: str = ".+") -> Query:
    """One series for each firing alert of these catalogs, or of all."""
    matchers = (
        Matcher("alertstate", "=", "firing"),
        Matcher("catalog", "=~", "|".join(catalogs) or ".+"),
        Matcher("severity", "=~", severity),
    )
    key = ("alertname", "severity", "catalog", "node", "device", "instance", "namespace", "pod")
    return stored_series("ALERTS", key, unit=COUNT, matchers=lambda context: matchers, filtered_by=("node",))
