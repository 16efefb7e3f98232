"""A dashboard's variables. Each is narrowed by those before it."""

from dataclasses import replace

from dashgen.dsl.dashboard import Dashboard, Variable
from dashgen.dsl.document import Json
from dashgen.dsl.helper_series import HelperSeries
from dashgen.dsl.lowered import CLUSTER, Context
from dashgen.dsl.query import Query
from dashgen.dsl.selection import label_values_selector, stored_labels
from dashgen.dsl.site import Matcher
from dashgen.dsl.team_filter import TeamFilter
from dashgen.expr.printer import one_line
from dashgen.render import grafanalib_adapter as grafana
from dashgen.render.team_variable import team_matcher, team_variable


def filters(dashboard: Dashboard) -> tuple[Matcher, ...]:
    own = (team_matcher(v) if isinstance(v, TeamFilter) else _matcher(v.label) for v in dashboard.variables)
    return (_matcher(CLUSTER), *own)


def _matcher(label: str) -> Matcher:
    return Matcher(label, "=~", f"${label}")


def render_variables(dashboard: Dashboard, context: Context) -> list[Json]:
    site = context.site
    # `up` has the cluster label whichever exporters and versions a site runs.
    models = [
        grafana.datasource_variable(site.grafana.datasource),
        grafana.variable(CLUSTER, "Cluster", f"label_values(up, {site.cluster_label})", "", include_all=True),
    ]
    for index, variable in enumerate(dashboard.variables, 1):
        if isinstance(variable, TeamFilter) and not variable.hidden:
            models.append(team_variable(site))
            continue
        query, regex = _lookup(variable, replace(context, filters=filters(dashboard)[:index]))
        title = variable.title or variable.label.replace("_", " ").capitalize()
        models.append(
            grafana.variable(variable.label, title, query, regex, variable.include_all, variable.hidden, variable.past)
        )
    return models


def values_query(variable: Variable) -> Query:
    source = variable.values_from
    return source if isinstance(source, Query) else source.per(variable.label)


def _lookup(variable: Variable, context: Context) -> tuple[str, str]:
    """label_values() reads no samples, but knows just one stored label. Otherwise a query must work them out."""
    source, label = variable.values_from, variable.label
    if variable.past and isinstance(source, HelperSeries):
        return f"label_values({one_line(source.selector(context))}, {label})", ""
    if not isinstance(source, Query):
        stored = stored_labels(source.selection.metric, label, context.site)
        if len(stored) == 1 and (selector := label_values_selector(source.selection, context)):
            return f"label_values({one_line(selector)}, {stored[0]})", ""
    values = values_query(variable).aggregate("group", (label,), across=True)
    # Grafana finds the query inside query_result() only if it is on one line.
    return f"query_result({one_line(values.render(context).expr)})", f'/{label}="([^"]+)"/'
