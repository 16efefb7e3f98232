"""What a site's settings add to an alert: fixed labels, annotations, its team, and the results that it leaves out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from dashgen.dsl.alert import Alert
from dashgen.dsl.lowered import CLUSTER, Context, Lowered
from dashgen.dsl.query import Labels
from dashgen.dsl.regex import accepts
from dashgen.dsl.site import TEAM, Exclusion, Site
from dashgen.dsl.teams import team_sources, with_team_from
from dashgen.expr.text import literal_regex, matcher_list
from dashgen.expr.tree import Binary, Call, Expr, Matcher, Named, Number, label_replace, on
from dashgen.render.alert_text import literal


def condition(alert: Alert, context: Context) -> Lowered:
    site, query = context.site, alert.when
    if sources := _team_sources(alert, site):
        query = with_team_from(query, sources, site.alert_labels.get(TEAM, ""))

    def lowering(context: Context, wanted: Labels) -> Lowered:
        result = query.lower(context, wanted)
        for exclusion in exclusions(alert, site):
            result = _without(result, exclusion, _fixed(alert, site), site)
        return result

    return query.derive(lowering).render(replace(context, alert=alert.name), labels(alert, site))


def labels(alert: Alert, site: Site) -> Labels:
    """Those that the condition gives."""
    sources = _team_sources(alert, site)
    return tuple(dict.fromkeys((*alert.labels, *sources, TEAM))) if sources else alert.labels


def fixed_labels(alert: Alert, site: Site) -> dict[str, str]:
    return {name: literal(value) for name, value in _fixed(alert, site).items() if name != "alertname"}


def annotations(alert: Alert, site: Site) -> dict[str, str]:
    own = site.alert(alert.name)
    runbook = own.runbook_url or (site.runbook_url and f"{site.runbook_url}/{alert.name}.md")
    texts = {**({"runbook_url": runbook} if runbook else {}), **own.annotations}
    return {name: literal(text) for name, text in texts.items()}


def exclusions(alert: Alert, site: Site) -> list[Exclusion]:
    """Those that can match: they name only labels that the alert has, and agree with its fixed ones."""
    fixed = _fixed(alert, site)
    varying = {CLUSTER, site.cluster_label, *site.keep_labels, *labels(alert, site)}
    return [
        exclusion
        for exclusion in dict.fromkeys((*site.exclude, *site.alert(alert.name).exclude))
        if all(accepts(m, fixed[m.label]) if m.label in fixed else m.label in varying for m in exclusion)
    ]


def _team_sources(alert: Alert, site: Site) -> Labels:
    return team_sources(alert.when, alert.labels) if site.has_teams else ()


def _fixed(alert: Alert, site: Site) -> dict[str, str]:
    added = dict(sorted({**site.alert_labels, **site.alert(alert.name).labels}.items()))
    if _team_sources(alert, site):
        added.pop(TEAM, None)  # the condition sets it, where no workload does
    return {"alertname": alert.name, "severity": alert.severity_at(site), "catalog": alert.catalog, **added}


def _without(result: Lowered, exclusion: Exclusion, fixed: Mapping[str, str], site: Site) -> Lowered:
    matchers = [m._replace(label=CLUSTER) if m.label == site.cluster_label else m for m in exclusion]
    matchers = [matcher for matcher in matchers if matcher.label not in fixed]
    if any(matcher.label not in result.stored_as for matcher in matchers):  # a kept label that this alert sums away
        return result
    result = result.relabelled(matcher.label for matcher in matchers if matcher.label != CLUSTER)
    stored = [matcher._replace(label=result.stored([matcher.label])[0]) for matcher in matchers]
    rest = result.with_expr(_unless_all(result.expr, stored)).grouped("max", result.stored_as)
    return rest.with_expr(Named(rest.expr, f"The settings exclude {matcher_list(exclusion)}."))


def _unless_all(expr: Expr, matchers: Sequence[Matcher]) -> Expr:
    """Each matcher marks the series that fail it. vector(1) has no labels, so it pairs with the unmarked ones."""
    marks = [f"not_excluded_{number}" for number in range(1, len(matchers) + 1)]
    for mark, (label, op, value) in zip(marks, matchers, strict=True):
        regex = value if "~" in op else literal_regex(value)
        if op.startswith("!"):  # or `namespace!="prod"` would also take every alert that has no namespace
            expr = label_replace(expr, mark, "1", label, f"{regex}|")
        else:
            expr = label_replace(label_replace(expr, mark, "1"), mark, "", label, regex)
    return Binary("unless", expr, Call("vector", (Number(1),)), on(*marks))
