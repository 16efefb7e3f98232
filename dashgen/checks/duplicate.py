"""Two things with one name, uid, id or title."""

import os
from collections.abc import Hashable, Iterator

from dashgen.checks.check import Check
from dashgen.checks.context import CheckContext
from dashgen.checks.finding import Problem, Where
from dashgen.checks.pieces import DocumentPanel, rules_of, variables_of
from dashgen.checks.shapes import mapping, mappings, named, text
from dashgen.dsl.document import DashboardDocument, RuleDocument

_Claim = tuple[Hashable, Where, str]  # the value that must be unique, its place, and its description


def _run(context: CheckContext) -> Iterator[Problem]:
    claims: list[_Claim] = []
    for dashboard, panels in zip(context.documents.dashboards, context.panels, strict=True):
        claims += _dashboard_claims(dashboard, panels, context.linting)
    for document in context.documents.rules:
        claims += _rule_claims(document, context.linting)
    for key, where, what in claims:
        if (earlier := context.seen.setdefault(key, where)) is not where:
            is_exact = not context.linting or earlier.place == ("dashboard",)
            also = f", first at {earlier.declared.origin}" if earlier.declared and is_exact else ""
            yield Problem(where, f"{what} is used twice{also}", "rename or remove one of the two")


def _dashboard_claims(document: DashboardDocument, panels: list[DocumentPanel], linting: bool) -> Iterator[_Claim]:
    model, here = document.model, id(document)
    where = Where(document, ("dashboard",), named("dashboard", text(model, "title")), model, "uid")
    for key in ("uid", "title"):
        # Lint often meets one dashboard in several delivery formats, each in a folder of its own.
        folder = os.path.dirname(where.declared.origin.file) if linting and where.declared else ""
        if text(model, key):
            yield (key, model[key], folder), where.at(model, key), f"the {key} {model[key][:80]!r}"
    for variable in variables_of(document):
        yield (here, variable.place), variable, "the variable's name"
    for panel in panels:
        if panel.where.place[1:]:
            yield (here, panel.where.place), panel.where.at(panel.model, "id"), f"the panel id {panel.model['id']}"
        if text(panel.model, "title") and not linting:
            yield (here, panel.row, text(panel.model, "type"), panel.model["title"]), panel.where, "the title"
        for target in mappings(panel.model, "targets"):
            if reference := text(target, "refId"):
                yield (panel, reference), panel.where.at(target, "refId"), f"the refId {reference[:80]}"


def _rule_claims(document: RuleDocument, linting: bool) -> Iterator[_Claim]:
    for group in document.groups:
        name = text(group, "name")
        where = Where(document, ("rule", name, 0), named("group", name), group, "name")
        yield (id(document), "group", name), where, "the group's name"
    origins: set[Hashable] = set()
    for where in rules_of(document):
        rule, name = where.holder, text(where.holder, where.key)
        labels = mapping(rule, "labels")
        whole = (name, text(rule, "expr"), text(rule, "for"), frozenset((key, text(labels, key)) for key in labels))
        yield (id(document), whole), where, "the same rule"
        # One declaration may give several rules of one name, such as one for each model.
        origin = (name, where.declared and where.declared.origin)
        if where.key == "alert" and not linting and origin not in origins:
            origins.add(origin)
            yield ("alert", name), where, "the alert's name"


CHECK = Check("duplicate", _run, in_lint="warning")
