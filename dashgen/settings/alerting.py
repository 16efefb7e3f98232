"""The settings that shape alerts: each one's own, and the labels, teams and exclusions of all."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property, partial

from dashgen.dsl.regex import full_match
from dashgen.dsl.site import SEVERITIES, TEAM, AlertSettings, Exclusion, Matcher, Site
from dashgen.dsl.suggest import suggest
from dashgen.inputs.text import quote
from dashgen.settings import values
from dashgen.settings.known import KnownAlert, KnownNames
from dashgen.settings.problems import Keys
from dashgen.settings.section import Sections

ALERT_LABELS = ("severity", "catalog", "alertname")
NEUTRAL_LABELS = ("cluster", "node", "device", "model", "namespace", "pod", *ALERT_LABELS)


class AlertReader:
    """`site` has the settings that do not concern alerts."""

    def __init__(self, sections: Sections, known: KnownNames, site: Site) -> None:
        self._sections, self._problems = sections, sections.problems
        self._known = known.alerts
        self._site = site
        self._has_teams = site.has_teams

    def alert(self, name: str) -> AlertSettings:
        keys, known = ("alerts", name), self._known[name]
        threshold = partial(values.threshold, alert=known)
        wait = partial(values.wait, alert=known)
        given = self._sections.mapping(keys, threshold=threshold, runbook_url=values.link, **{"for": wait})
        given["for_"] = given.pop("for", None)
        if given.get("models") and not known.per_model:
            self._problems.at_key((*keys, "models"), "this alert has no threshold per device model; remove 'models'")
        if given.get("clusters") and "gmp-rules" in self._site.outputs:
            fix = "give each cluster a file of its own, with `extends` and `threshold`"
            self._problems.at_key((*keys, "clusters"), f"Google's ClusterRules refuse to match on the cluster; {fix}")
        for key in given.keys() & {"models", "clusters"}:
            given[key] = self._sections.mapping((*keys, key), **dict.fromkeys(given[key], threshold))
        self._check_fixed_labels((*keys, "labels"), {name: known})
        if TEAM in given.get("labels", {}) and self._has_teams and known.of_workload:
            fix = f"remove it, or give alert_labels a {TEAM} for the workloads that have none"
            self._problems.at_key((*keys, "labels", TEAM), f"{name} gets the label {TEAM!r} from its workload; {fix}")
        given["exclude"] = self._exclusions((*keys, "exclude"), [name], "this alert does not have")
        return AlertSettings(**given)

    def labels(self) -> Mapping[str, str]:
        built = {
            name: alert
            for name, alert in self._known.items()
            if all(map(self._site.runs, alert.catalogs)) and self._sections.typed(("alerts", name)).get("enabled", True)
        }
        self._check_fixed_labels(("alert_labels",), built)
        return self._sections.mapping(("alert_labels",))

    def exclusions(self) -> tuple[Exclusion, ...]:
        return self._exclusions(("exclude",), self._known, "no alert has")

    def _check_fixed_labels(self, keys: Keys, alerts: Mapping[str, KnownAlert]) -> None:
        """A fixed value would make two results of one alert alike, and Prometheus then fails the whole rule."""
        for label in self._sections.typed(keys):
            setter = next((name for name, alert in alerts.items() if label in alert.labels), "")
            if label in (*NEUTRAL_LABELS, self._site.cluster_label, "instance"):
                setter = "dashgen"
            if setter:
                fix = "use the key 'severity' of each alert" if label == "severity" else "choose another name"
                self._problems.at_key((*keys, label), f"{setter} sets the label {label!r} itself; {fix}")

    def _exclusions(self, keys: Keys, alerts: Collection[str], lacking: str) -> tuple[Exclusion, ...]:
        each = [self._labels_of(name) for name in alerts]
        every = sorted(set().union(*each))

        def exclusion(text: str) -> Exclusion:
            matchers = values.selector(text)
            if not matchers:
                raise ValueError("would exclude everything; give matchers such as 'namespace=\"dev\"'")
            named = {matcher.label for matcher in matchers}
            if unknown := sorted(named.difference(every)):
                raise ValueError(f"names the label {quote(unknown[0])}, which {lacking}; {suggest(unknown[0], every)}")
            if not any(named <= labels for labels in each):
                raise ValueError("names labels that no alert has together; give each as an entry of its own")
            for matcher in matchers:
                self._check_value(matcher)
            return matchers

        return tuple(sorted(set(self._sections.items(keys, exclusion))))

    def _check_value(self, matcher: Matcher) -> None:
        """A mistyped value would exclude nothing, or everything if it is negated."""
        label, op, value = matcher
        is_regex = "~" in op
        if is_regex:
            values.refuse_glob(value)
        if not (choices := self._choices.get(label)):
            return
        possible = [*choices, ""] if label == TEAM else choices  # a workload may have no team
        # In a plain list of names, a right one must not hide a wrong one.
        for part in value.split("|") if is_regex and re.fullmatch(r"[\w-]+(\|[\w-]+)+", value) else [value]:
            if not any(full_match(part, each) if is_regex else part == each for each in possible):
                raise ValueError(f"names the {label} {quote(part)}, which no alert has; {suggest(part, choices)}")

    @cached_property
    def _choices(self) -> Mapping[str, list[str]]:
        """The values of each label whose values are all known without the data."""
        choices = {"alertname": sorted(self._known), "severity": list(SEVERITIES)}
        choices["catalog"] = sorted({alert.catalog for alert in self._known.values()})
        site, typed = self._site, self._sections.typed
        from_queries = any(TEAM in alert.labels for alert in self._known.values())
        if not (site.kubernetes.team_label or TEAM in site.keep_labels or from_queries):
            fixed = (typed(("alert_labels",)), *(typed(("alerts", name, "labels")) for name in self._known))
            choices[TEAM] = sorted({*site.teams, *(labels[TEAM] for labels in fixed if TEAM in labels)})
        return choices

    def _labels_of(self, name: str) -> set[str]:
        site, known = self._site, self._known[name]
        fixed = (*self._sections.typed(("alert_labels",)), *self._sections.typed(("alerts", name, "labels")))
        team = [TEAM] if self._has_teams and known.of_workload else []
        return {*ALERT_LABELS, "cluster", site.cluster_label, *site.keep_labels, *known.labels, *fixed, *team}


def read_teams(sections: Sections) -> Mapping[str, tuple[str, ...]]:
    """Each team's regexes. Two teams may not claim one name, as far as that can be told without the data."""
    names = sorted(sections.typed(("teams",)))
    teams = {team: tuple(sorted(set(sections.items(("teams", team), values.team_member)))) for team in names}
    for team in names:
        for index, member in enumerate(sections.typed(("teams", team))):
            others = (other for other in names if other != team and member in teams[team])
            if rival := next((o for o in others if any(_covers(regex, member) for regex in teams[o])), ""):
                sections.problems.bad_value(("teams", team, index), f"also belongs to the team {rival}; give it to one")
    return teams


def _covers(regex: str, member: str) -> bool:
    return regex == member or full_match(regex, member)
