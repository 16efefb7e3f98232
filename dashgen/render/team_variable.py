"""The Team picker as a Grafana variable."""

from dashgen.dsl.document import Json
from dashgen.dsl.site import TEAM, Matcher, Site
from dashgen.dsl.team_filter import TeamFilter
from dashgen.dsl.teams import any_of


def team_matcher(variable: TeamFilter) -> Matcher:
    """`pipe` joins the chosen values without escaping them, since they are regexes already."""
    return Matcher(variable.narrows, "=~", f"${{{variable.label}:pipe}}")


def team_variable(site: Site) -> Json:
    # A value lands between PromQL's quotes, and in Grafana's list a bare comma would end it.
    values = {team: any_of(regexes).replace("\\", "\\\\") for team, regexes in site.teams.items()}
    return {
        "name": TEAM,
        "label": "Team",
        "type": "custom",
        "query": ", ".join(f"{team} : " + value.replace(",", "\\,") for team, value in values.items()),
        "options": [{"text": team, "value": value, "selected": False} for team, value in values.items()],
        "multi": True,
        "includeAll": True,
        "allValue": ".*",
        "current": {"text": ["All"], "value": ["$__all"]},
    }
