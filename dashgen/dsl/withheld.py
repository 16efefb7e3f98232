"""Alerts that a site's settings hold back. They never reach ALERTS, yet their devices are as faulty as before."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from dashgen.dsl.alert import Alert
from dashgen.dsl.duration import seconds
from dashgen.dsl.helper_series import HelperSeries, recorded, remembered
from dashgen.dsl.lowered import Context, Lowered
from dashgen.dsl.memory import current_time, older_than
from dashgen.dsl.query import Labels, Query, distinct, first_of
from dashgen.dsl.site import Site
from dashgen.dsl.stored import firing_alerts
from dashgen.dsl.units import NONE
from dashgen.expr.text import literal_regex
from dashgen.expr.tree import Matcher


def due_times(catalog: str, alerts: Sequence[Alert], site: Site) -> HelperSeries:
    """For each result of these alerts' own conditions, the time at which its `for` is over."""
    name = re.sub(r"\W", "_", catalog)  # an alert may give any text as its catalog
    about = "Results of the alerts that the settings may hold back, each with its `for` in seconds."
    results = first_of([_wait(alert, site) for alert in alerts])
    waits = recorded(f"{name}:alert_wait", replace(results, key=distinct(results.key, ["device"])), about)
    about = "From when each of those would fire. So a device counts as faulty whether or not its alert is raised."
    return remembered(
        f"{name}:alert_due", waits, lambda own: (waits * 0 + own).otherwise(current_time(waits) + waits), about
    )


def _wait(alert: Alert, site: Site) -> Query:
    results = alert.when.aggregate("group", alert.labels).as_unit(NONE)

    def lowering(context: Context, wanted: Labels) -> Lowered:
        found = results.lower(replace(context, alert=alert.name)).relabelled(alert.labels)
        return found.times(seconds(alert.for_at(site) or "0s")).at_scale()

    return results.derive(lowering, carry=()).with_label("alertname", alert.name)


def with_withheld(raised: Query, catalog: str, matchers: Callable[[Context], Sequence[Matcher]]) -> Query:
    """`raised` reads the catalog's warnings and critical alerts. This adds those held back that pass `matchers`."""

    def choose(context: Context) -> Query:
        if catalog not in context.due_times:
            return raised
        return raised.otherwise(withheld(context, catalog, raised.key, matchers))

    return raised.depending(choose)


def withheld(context: Context, catalog: str, key: Labels, matchers: Callable[[Context], Sequence[Matcher]]) -> Query:
    """1 for each alert that would fire, of a catalog in `context.due_times`, by those of `key` that they have."""
    due: Query = context.due_times[catalog]
    for label, op, value in matchers(context):
        due = due.having(label, value if "~" in op else literal_regex(value), negate=op.startswith("!"))
    firing = due.min(*(label for label in key if label in due.labels))
    return older_than(firing, "0s").ignoring_variables(*set(due.labels) - {"node"}) * 0 + 1


def firing_or_withheld(catalog: str, also: Labels = ()) -> Query:
    """For `only` and `unless`: the catalog's warnings and critical alerts, also those that the settings hold back."""
    return with_withheld(firing_alerts(catalog, severity="critical|warning", also=also), catalog, lambda _: ())
