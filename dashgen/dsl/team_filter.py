"""The Team picker of the pages that list workloads."""

from dataclasses import dataclass, replace

from dashgen.dsl.dashboard import Dashboard, Variable
from dashgen.dsl.query import Query
from dashgen.dsl.raw import raw
from dashgen.dsl.site import TEAM, Site
from dashgen.dsl.teams import ACCOUNT, NAMESPACE, team_sources, with_team
from dashgen.dsl.units import NONE

_MEMBERS = "team_namespaces"


@dataclass(frozen=True, eq=False)
class TeamFilter(Variable):
    """Its values are regexes for the label `narrows`. They are those of the site's `teams`, unless it is hidden."""

    narrows: str = NAMESPACE


def with_team_filter(dashboard: Dashboard, site: Site, namespace_teams: Query | None) -> Dashboard:
    """A page gets the picker if it has one for workloads' namespaces, or else if it lists accounts."""
    if not (site.has_teams and dashboard.team_picker) or any(each.label == TEAM for each in dashboard.variables):
        return dashboard
    place = _place(dashboard)
    if place is None:
        return dashboard
    index, picker = place
    added: tuple[Variable, ...] = (picker,) if site.teams else ()
    if namespace_teams is not None and picker.narrows == NAMESPACE:
        added = _from_labels(namespace_teams)
    return replace(dashboard, variables=(*dashboard.variables[:index], *added, *dashboard.variables[index:]))


def _place(dashboard: Dashboard) -> tuple[int, TeamFilter] | None:
    for index, variable in enumerate(dashboard.variables):
        if variable.label in (NAMESPACE, ACCOUNT) and not variable.hidden:
            source = variable.values_from
            values = source if isinstance(source, Query) else source.per(variable.label)
            if variable.label in team_sources(values, (variable.label,)):
                return index, TeamFilter(TEAM, values, narrows=variable.label)
    queries = (query for row in dashboard.rows for panel in row.panels for query in panel.queries)
    by_account = next((query for query in queries if ACCOUNT in query.key), None)
    if by_account is None or dashboard.needs():  # a page about one node shows all that runs there
        return None
    return len(dashboard.variables), TeamFilter(TEAM, by_account, narrows=ACCOUNT)


def _from_labels(namespace_teams: Query) -> tuple[Variable, Variable]:
    """Only the data knows these teams, so a hidden variable looks up the namespaces of the chosen ones."""
    teams = with_team(namespace_teams.ignoring_variables(TEAM))
    chosen = teams.having(TEAM, f"${TEAM}").label_from(_MEMBERS, NAMESPACE).max(_MEMBERS, across_clusters=True)
    # This has no team, so only All passes it. Then the page needs no rule, and its queries no list of namespaces.
    anything = raw(f'label_replace(vector(1), "{_MEMBERS}", ".*", "", "")', NONE, (_MEMBERS, TEAM))
    everything = anything.having(TEAM, f"${TEAM}").max(_MEMBERS, across_clusters=True)
    members = everything.otherwise(chosen.unless(everything, on=()))
    return Variable(TEAM, teams), TeamFilter(_MEMBERS, members, hidden=True)
