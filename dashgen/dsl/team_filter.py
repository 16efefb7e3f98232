"""The Team picker of the pages that list workloads."""

from dataclasses import dataclass, replace

from dashgen.dsl.dashboard import Dashboard, Variable
from dashgen.dsl.query import Query
from dashgen.dsl.site import TEAM, Site
from dashgen.dsl.teams import ACCOUNT, NAMESPACE, team_sources


@dataclass(frozen=True, eq=False)
class TeamFilter(Variable):
    """Each team stands for its regexes, which filter the label `narrows`."""

    narrows: str = NAMESPACE


def with_team_filter(dashboard: Dashboard, site: Site) -> Dashboard:
    """A page gets the picker if it has one for workloads' namespaces, or else if it lists accounts."""
    if not site.has_teams or any(variable.label == TEAM for variable in dashboard.variables):
        return dashboard
    for index, variable in enumerate(dashboard.variables):
        if variable.label in (NAMESPACE, ACCOUNT) and not variable.hidden:
            source = variable.values_from
            values = source if isinstance(source, Query) else source.per(variable.label)
            if variable.label in team_sources(values, (variable.label,)):
                return _inserted(dashboard, index, TeamFilter(TEAM, values, narrows=variable.label))
    queries = (query for row in dashboard.rows for panel in row.panels for query in panel.queries)
    by_account = next((query for query in queries if ACCOUNT in query.key), None)
    if by_account is None or dashboard.needs():  # a page about one node shows all that runs there
        return dashboard
    return _inserted(dashboard, len(dashboard.variables), TeamFilter(TEAM, by_account, narrows=ACCOUNT))


def _inserted(dashboard: Dashboard, index: int, variable: Variable) -> Dashboard:
    return replace(dashboard, variables=(*dashboard.variables[:index], variable, *dashboard.variables[index:]))
