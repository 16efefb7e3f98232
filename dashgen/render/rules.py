"""Alerts, and the helper series that they and the panels read, as rule groups."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dashgen.dsl.alert import Alert, rule_file
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.dashboard import Dashboard
from dashgen.dsl.document import Declared, Json, Place, RuleDocument
from dashgen.dsl.helper_series import Recording
from dashgen.dsl.lowered import CLUSTER, Context, finished
from dashgen.dsl.site import Site
from dashgen.expr.printer import printed
from dashgen.expr.simplify import simplified
from dashgen.expr.tree import Expr, Named, metric_names
from dashgen.render import alert_settings
from dashgen.render.alert_page import dashboard_link, holders, job_link, node_name
from dashgen.render.alert_text import template

MAX_RULES_IN_GROUP = 20  # Mimir's default limit


class _Rule(NamedTuple):
    model: Json
    declared: Declared
    file: str
    group: str = ""
    after: str = ""  # the helper series that it follows in the same group


class RuleRenderer:
    def __init__(self, dashboard_context: Context) -> None:
        self._read_by_panels = dashboard_context.recordings  # grows as dashboards are rendered
        kept = dashboard_context.site.keep_labels
        self._context = replace(dashboard_context, in_rule=True, kept=kept, recordings={}, cache={})
        self._rendered: dict[str, _Rule] = {}
        self._helpers_sent: set[str] = set()

    def new_helpers(self) -> RuleDocument:
        """The helper series that panels have read since the last call. Call it after each dashboard."""
        names = [name for name in self._read_by_panels if name not in self._helpers_sent]
        self._register_panel_helpers(names)
        return _document("helpers", [("helpers", list(self._helpers(names, self._helpers_sent)))])

    def files(
        self, alerts: Sequence[Alert], dashboards: Mapping[str, Dashboard], catalogs: Sequence[Catalog] = ()
    ) -> list[RuleDocument]:
        """Each helper series stands before the first rule that reads it. Render the panels first, so theirs count."""
        context = self._context
        self._register_panel_helpers(self._read_by_panels)
        recorded: set[str] = set()
        node_names = {catalog.name: catalog.node_names for catalog in catalogs}
        inventories = {catalog.name: catalog.inventory for catalog in catalogs}
        rules: list[_Rule] = []
        for alert in sorted(alerts, key=lambda alert: alert.file == "fleet"):
            held_by = holders(alert, inventories.get(alert.catalog), context)
            named = node_name(alert, node_names.get(alert.catalog), context)
            rule = _alert(alert, named.text, held_by.text, dashboards, context)
            rules += (*self._helpers([*_names_in(rule), *held_by.reads, *named.reads], recorded), rule)
        rules += self._helpers(self._read_by_panels, recorded)
        return [_document(name, list(_groups(name, own, context.site))) for name, own in _by_file(rules).items()]

    def _register_panel_helpers(self, names: Iterable[str]) -> None:
        for name in names:
            self._read_by_panels[name].register(self._context)

    def _helpers(self, names: Iterable[str], done: set[str]) -> Iterator[_Rule]:
        """The rules of those names that are helper series and not yet `done`, each after the rules that it reads."""
        for name in names:
            if name in self._context.recordings and name not in done:
                done.add(name)
                if name not in self._rendered:
                    self._rendered[name] = _helper(name, self._context.recordings[name], self._context)
                yield from self._helpers(_names_in(self._rendered[name]), done)
                yield self._rendered[name]


def _by_file(rules: Sequence[_Rule]) -> dict[str, list[_Rule]]:
    """A helper series that reads one of fleet.yaml goes there too."""
    by_file: dict[str, list[_Rule]] = defaultdict(list)
    in_fleet_file: set[str] = set()
    for rule in rules:
        name = rule.model.get("record")
        if name and (rule.file == "fleet" or in_fleet_file.intersection(_names_in(rule))):
            in_fleet_file.add(name)
        by_file["fleet" if name in in_fleet_file else rule.file].append(rule)
    return by_file


def _names_in(rule: _Rule) -> tuple[str, ...]:
    assert rule.declared.expr is not None
    return metric_names(rule.declared.expr)


def _document(name: str, groups: Sequence[tuple[str, Sequence[_Rule]]]) -> RuleDocument:
    models = [{"name": group, "rules": [rule.model for rule in rules]} for group, rules in groups]
    declared: dict[Place, Declared] = {
        ("rule", group, index): rule.declared for group, rules in groups for index, rule in enumerate(rules)
    }
    return RuleDocument(name, models, declared)


def _groups(file: str, rules: Sequence[_Rule], site: Site) -> Iterator[tuple[str, list[_Rule]]]:
    """Two groups can get the same name, which the checks report."""
    for own in dict.fromkeys(["", *(rule.group for rule in rules)]):
        stem = site.uid(f"{file}-{own}" if own else file)
        for number, members in enumerate(_in_groups([rule for rule in rules if rule.group == own]), 1):
            yield f"{stem}-{number}" if number > 1 else stem, members


def _in_groups(rules: Sequence[_Rule]) -> list[list[_Rule]]:
    """In order and within the limit, except that a rule which follows another moves up to it, with what it reads."""
    groups: list[list[_Rule]] = []
    pending = list(rules)
    followed = {rule.after for rule in rules}
    while pending:
        together = [pending.pop(0)]
        if together[0].model.get("record") in followed:
            moved = _followers(together[0], pending)
            together += [rule for rule in pending if rule.model.get("record") in moved]
            pending = [rule for rule in pending if rule.model.get("record") not in moved]
        if not groups or len(groups[-1]) + len(together) > MAX_RULES_IN_GROUP:
            groups.append([])
        groups[-1] += together
    return groups


def _followers(first: _Rule, later: Sequence[_Rule]) -> set[str]:
    """The names of the rules that follow the first, or one of its followers, and of all that they read."""
    names: set[str] = set()
    for rule in later:
        if rule.after in names or rule.after == first.model["record"]:
            names.add(rule.model["record"])
    for rule in reversed(later):  # a rule stands after those that it reads
        names.update(_names_in(rule) if rule.model.get("record") in names else ())
    return names


def _helper(name: str, recording: Recording, context: Context) -> _Rule:
    query, shape = recording.definition(), recording.shape
    lowered = query.lower(context, shape.labels)
    if lowered.stored_as.keys() - {CLUSTER, *shape.labels, *context.kept}:
        lowered = lowered.grouped("max", (CLUSTER, *shape.labels, *context.kept))
    # Only our own queries read it, so it needs no `cluster` beside the site's label of another name.
    cluster = {label: (label,) for label in lowered.stored([CLUSTER])}
    others = {label: stored for label, stored in lowered.stored_as.items() if label != CLUSTER}
    expr: Expr = simplified(finished(lowered._replace(stored_as=cluster | others), context).expr)
    expr = Named(expr, recording.about)
    whole = recording.subset_of.name_at(context.site) if recording.subset_of else ""
    declared = Declared(recording.origin, query.unit, query.metrics, expr=expr, labels=shape.labels, subset_of=whole)
    file, after = recording.file or rule_file(shape), recording.after.name_at(context.site) if recording.after else ""
    return _Rule({"record": name, "expr": printed(expr)}, declared, file, recording.group, after)


def _alert(alert: Alert, named: str, held_by: str, dashboards: Mapping[str, Dashboard], context: Context) -> _Rule:
    site = context.site
    condition = alert_settings.condition(alert, context)
    expr, carried = condition.expr, tuple(condition.stored_as)
    annotations = {
        "summary": template(alert.summary, alert, site) + named,
        "description": template(alert.description, alert, site) + held_by,
    }
    annotations |= dashboard_link(alert, dashboards, site) | job_link(alert, dashboards, site)
    annotations |= alert_settings.annotations(alert, site)
    wait = alert.for_at(site)
    model = {
        "alert": alert.name,
        "expr": printed(expr),
        **({"for": wait} if wait else {}),
        "labels": alert_settings.fixed_labels(alert, site),
        "annotations": annotations,
    }
    declared = Declared(alert.origin, alert.when.unit, alert.when.metrics, expr=expr, labels=carried)
    return _Rule(model, declared, alert.file)
