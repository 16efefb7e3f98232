"""Which team a workload belongs to, by the site's `teams` or else by its namespace's label."""

from collections.abc import Iterable

from dashgen.dsl.arguments import require
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.exporter import Exporter
from dashgen.dsl.lowered import Context, Lowered
from dashgen.dsl.query import Labels, Query, distinct
from dashgen.dsl.site import TEAM
from dashgen.expr.tree import label_replace

NAMESPACE, ACCOUNT = "namespace", "account"
_UNSET = "-"  # no team has this name


def with_team(query: Query, otherwise: str = "") -> Query:
    """The query with the label `team`, from its `account` or else its `namespace`. Others get `otherwise`, or none.

    Apply it before merging clusters, since a namespace's label may differ between them.
    """
    require("with_team's query", query, Query)
    require("with_team's otherwise", otherwise, str)
    sources = tuple(label for label in (NAMESPACE, ACCOUNT) if label in query.labels)
    if not sources:
        raise DeclarationError("with_team needs a query with namespace or account. Name one in its per(...).")
    return with_team_from(query, sources, otherwise)


def with_team_from(query: Query, sources: Labels, otherwise: str) -> Query:
    """Of the labels in `sources`, the last that names a team wins."""

    def lowering(context: Context, wanted: Labels) -> Lowered:
        if TEAM not in wanted:
            return query.lower(context, wanted)
        teams = context.site.teams
        if not context.site.has_teams:
            return query.lower(context, wanted).marked(TEAM, otherwise)
        base = query
        if context.namespace_teams is not None and NAMESPACE in sources and TEAM not in query.labels:
            base = (query * context.namespace_teams.ignoring_variables(TEAM)).otherwise(query)
        inner = base.lower(context, (*wanted, *sources)).relabelled(sources)
        # Every series gets the label first: VictoriaMetrics 1.79 puts garbage in a new one where a regex fails.
        expr = label_replace(inner.expr, TEAM, (otherwise or _UNSET).replace("$", "$$"), TEAM)
        for source in sources:
            for team in sorted(teams, reverse=True):  # so the first by name wins where regexes overlap
                expr = label_replace(expr, TEAM, team, source, any_of(teams[team]))
        return inner.with_label(expr if otherwise else label_replace(expr, TEAM, "", TEAM, _UNSET), TEAM)

    return query.derive(lowering, carry=distinct(query.carry, [TEAM]))


def any_of(regexes: Iterable[str]) -> str:
    """A flag such as (?i) must not reach the regexes after its own."""
    return "|".join(f"(?:{regex})" if "(?" in regex else regex for regex in regexes)


def team_sources(query: Query, shown: Labels) -> Labels:
    """The labels that name a workload's owner, of a query that shows these. A scrape target's namespace does not."""
    namespace = NAMESPACE in shown and not any(map(_has_targets_namespace, query.exporters))
    return (NAMESPACE,) * namespace + (ACCOUNT,) * (ACCOUNT in query.labels)


def _has_targets_namespace(exporter: Exporter) -> bool:
    label = exporter.label(NAMESPACE)
    return label is not None and label.from_target
