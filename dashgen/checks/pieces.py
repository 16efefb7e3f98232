"""The panels, variables, rules and queries of a document, in every shape that Grafana and Prometheus load."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from dashgen.checks.finding import Where
from dashgen.checks.shapes import mapping, mappings, named, text
from dashgen.dsl.document import DashboardDocument, Json, RuleDocument
from dashgen.promql.strings import VARIABLE_PATTERN

Role = Literal["panel", "variable", "annotation", "alert", "record"]

METRICSQL_RULES = "VMRule"  # lint names a rule document after its Kubernetes kind

_VARIABLE_QUERY = re.compile(r"(label_values|query_result)\s*\((.*)\)", re.DOTALL)
_OTHER_LANGUAGE = re.compile(r"loki|logs?\b|victoria|influx|elastic|graphite|sql|tempo|cloudwatch", re.IGNORECASE)
# Each branch starts with a plain character, which lets the search skip ahead.
_LOG_PIPELINE = re.compile(r"\}\s*(?:\||![=~]\s*[\"`])|b(?<!\wb)ytes_(?:over_time|rate)\b|_(?<!\w_)time:")


@dataclass(frozen=True, eq=False)
class DocumentPanel:
    where: Where
    model: Json
    row: int  # how many rows come before it

    @property
    def overrides(self) -> list[Json]:
        """The properties that its overrides set."""
        overrides = mappings(mapping(self.model, "fieldConfig"), "overrides")
        return [setting for override in overrides for setting in mappings(override, "properties")]


@dataclass(frozen=True, eq=False)
class DocumentQuery:
    text: str
    role: Role
    where: Where
    model: Json  # the target, variable, annotation or rule
    panel: DocumentPanel | None = None
    listed_label: str = ""  # of label_values()
    surely_promql: bool = True

    @property
    def is_rule(self) -> bool:
        return self.role in ("alert", "record")


def panels_of(document: DashboardDocument) -> Iterator[DocumentPanel]:
    old_rows = [{**row, "type": "row"} for row in mappings(document.model, "rows")]
    pending = [*mappings(document.model, "panels"), *old_rows][::-1]
    row = 0
    while pending:
        model = pending.pop()
        row += model.get("type") == "row"
        place = ("panel", model["id"]) if isinstance(model.get("id"), int) else ("panel",)
        yield DocumentPanel(Where(document, place, named("panel", text(model, "title")), model, "title"), model, row)
        pending += reversed(mappings(model, "panels"))


def variables_of(document: DashboardDocument) -> Iterator[Where]:
    for variable in mappings(mapping(document.model, "templating"), "list"):
        name = text(variable, "name")
        yield Where(document, ("variable", name), named("variable", name), variable, "name")


def rules_of(document: RuleDocument) -> Iterator[Where]:
    for group in document.groups:
        for index, rule in enumerate(mappings(group, "rules")):
            key = "alert" if "alert" in rule else "record"
            if key in rule:
                yield Where(document, ("rule", text(group, "name"), index), named(key, text(rule, key)), rule, key)


def rule_queries(document: RuleDocument) -> Iterator[DocumentQuery]:
    others = {
        id(rule) for g in document.groups if text(g, "type") not in ("", "prometheus") for rule in mappings(g, "rules")
    }
    for where in rules_of(document):
        rule = where.holder
        # vmalert's groups can be in other languages, and YAML reads Helm's {{ }} as a mapping.
        if id(rule) not in others and not isinstance(rule.get("expr"), dict):
            role: Role = "alert" if "alert" in rule else "record"
            expr = text(rule, "expr")
            sure = document.name != METRICSQL_RULES and not _LOG_PIPELINE.search(expr)
            yield DocumentQuery(expr, role, where.at(rule, "expr"), rule, surely_promql=sure)


def dashboard_queries(document: DashboardDocument, panels: list[DocumentPanel]) -> Iterator[DocumentQuery]:
    sources = _Datasources(document)
    for panel in panels:
        for target in mappings(panel.model, "targets"):
            expr = text(target, "expr")
            if expr.strip() and (sure := sources.speaks_promql(expr, panel.model, target)) is not None:
                place = ("target", *panel.where.place[1:], text(target, "refId"))
                where = panel.where._replace(place=place, holder=target, key="expr")
                yield DocumentQuery(expr, "panel", where, target, panel, surely_promql=sure)
    for where in variables_of(document):
        variable = where.holder
        holder = mapping(variable, "query") or variable
        found = _VARIABLE_QUERY.fullmatch(text(holder, "query").strip())
        if found and variable.get("type", "query") == "query":
            expr, _, label = found[2].rpartition(",") if found[1] == "label_values" else (found[2], "", "")
            if expr.strip() and (sure := sources.speaks_promql(expr, variable)) is not None:
                yield DocumentQuery(expr, "variable", where.at(holder, "query"), variable, None, label.strip(), sure)
    for annotation in mappings(mapping(document.model, "annotations"), "list"):
        holder = annotation if text(annotation, "expr") else mapping(annotation, "target")
        expr, name = text(holder, "expr"), text(annotation, "name")
        if expr.strip() and (sure := sources.speaks_promql(expr, annotation)) is not None:
            where = Where(document, ("annotation", name), named("annotation", name), holder, "expr")
            yield DocumentQuery(expr, "annotation", where, annotation, surely_promql=sure)


class _Datasources:
    def __init__(self, document: DashboardDocument) -> None:
        variables = (where.holder for where in variables_of(document))
        self._types = {text(v, "name"): text(v, "query") for v in variables if v.get("type") == "datasource"}
        self._types |= {text(item, "name"): text(item, "pluginId") for item in mappings(document.model, "__inputs")}

    def speaks_promql(self, expr: str, *holders: Json) -> bool | None:
        """True for PromQL, False if unsure, None for another language. The innermost data source decides."""
        for holder in reversed(holders):
            name = text(holder, "datasource") or text(mapping(holder, "datasource"), "uid")
            variable = self._types.get(name.strip("${}[]"), "") if VARIABLE_PATTERN.fullmatch(name) else ""
            if kind := variable or text(mapping(holder, "datasource"), "type"):
                return True if "prometheus" in kind else False if "metrics" in kind else None
            if _OTHER_LANGUAGE.search(name):
                return False
        return not _LOG_PIPELINE.search(expr)
