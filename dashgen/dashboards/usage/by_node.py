"""What each source of holders records by node: the devices that are held, and those of them that are idle."""

from dataclasses import replace

from dashgen import Alert, HelperSeries, Query, Threshold, recorded_by_node, units

BY_OWNER = ("node", "namespace", "model")
# Rule groups, so that figures which are compared see the same scrapes.
POD_RULES, JOB_RULES = "usage-pods", "usage-jobs"


def threshold_of(alert: Alert) -> Threshold:
    """The alert's own object, so that a site's override counts here too."""
    return alert.when.bounds[0].threshold


def first_for_each(labels: tuple[str, ...], *queries: Query, carry: tuple[str, ...] = ()) -> Query:
    """For each value of `labels`, all the series of the first query that has any."""
    key = tuple(dict.fromkeys(label for query in queries for label in query.key))
    first, *rest = (replace(q, key=labels, carry=tuple(n for n in q.labels if n not in labels)) for q in queries)
    return first.otherwise(*rest).max(*key, carry=carry)


def or_vacant(figures: Query, nodes: Query) -> Query:
    """-1 for each of `nodes` that has no figure. That tells a node whose last workload has left from a silent one."""
    return first_for_each(nodes.key, figures, nodes.as_unit(figures.unit) * 0 - 1)


def held_devices(catalog: str, held: Query, group: str = POD_RULES) -> HelperSeries:
    about = "The devices that workloads hold, or -1 where they hold none."
    return recorded_by_node(catalog, f"usage_{catalog}:held", held.as_unit(units.COUNT), about, group)


def idle_devices(catalog: str, idle: Query, group: str = POD_RULES) -> HelperSeries:
    about = "The held devices that are idle."
    return recorded_by_node(catalog, f"usage_{catalog}:idle", idle.as_unit(units.COUNT), about, group)


def if_running(catalog: str, query: Query, otherwise: Query) -> Query:
    """`query` at a site that runs the catalog. What reads the result is built at other sites too."""
    exporter = next(each for each in query.exporters if each.name == catalog)
    return otherwise.depending(lambda context: query if context.site.runs(exporter) else otherwise)
