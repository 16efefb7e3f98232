"""The alerts and panels of a build, and what their queries ask of the data."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from dashgen.dsl.document import Documents
from dashgen.dsl.site import Matcher
from dashgen.promql.errors import PromqlError
from dashgen.promql.parse import parse_any_version
from dashgen.promql.regex import matches_empty
from dashgen.promql.strings import VARIABLE_PATTERN
from dashgen.promql.tree import Aggregate, Binary, Call, Node, Selector, Text, Tree, children


class Need(NamedTuple):
    """One name in one selector."""

    name: str
    matchers: tuple[Matcher, ...]  # without those on dashboard variables, which open on All
    labels: frozenset[str]  # neutral labels that a filter further out requires


@dataclass(frozen=True, eq=False)
class Reading:
    """One query."""

    text: str
    tree: Tree

    @cached_property
    def needs(self) -> dict[Selector, tuple[Need, ...]]:
        required: dict[Node, frozenset[str]] = {self.tree.root: frozenset()}
        found = {}
        for node in reversed(self.tree.nodes):  # parents first
            labels = required.get(node, frozenset())
            if isinstance(node, Selector):
                fixed = (m for m in node.matchers if m.label != "__name__" and not VARIABLE_PATTERN.search(m.value))
                matchers = tuple(fixed)
                found[node] = tuple(Need(name, matchers, labels) for name in node.names)
            required |= dict.fromkeys(children(node), labels | _filtered_on(node))
        return found

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(name for selector in self.needs for name in selector.names)

    @cached_property
    def grouped_by(self) -> frozenset[str]:
        aggregates = (node for node in self.tree.nodes if isinstance(node, Aggregate) and not node.without)
        return frozenset(label for node in aggregates for label in node.labels)


@dataclass(frozen=True, eq=False)
class Item:
    kind: Literal["alert", "panel"]
    name: str
    readings: tuple[Reading, ...]
    dashboard: str = ""  # a panel's
    severity: str = ""  # an alert's

    def __str__(self) -> str:
        return f"{self.dashboard}: {self.name}" if self.dashboard else self.name


def items_of(documents: Documents) -> list[Item]:
    items = [
        Item("alert", rule["alert"], tuple(_readings(rule["expr"])), severity=rule["labels"]["severity"])
        for document in documents.rules
        for group in document.groups
        for rule in group["rules"]
        if "alert" in rule
    ]
    for dashboard in documents.dashboards:
        for panel in (each for top in dashboard.model["panels"] for each in (top, *top.get("panels", ()))):
            readings = tuple(_readings(*(target.get("expr", "") for target in panel.get("targets", ()))))
            items.append(Item("panel", panel.get("title", ""), readings, dashboard=dashboard.uid))
    return [item for item in items if item.readings]


def _readings(*texts: str) -> Iterator[Reading]:
    for text in filter(None, texts):
        try:
            yield Reading(text, parse_any_version(text))
        except PromqlError:
            continue  # the build reports it, at its line


def _filtered_on(node: Node) -> set[str]:
    """The label that `Query.having` insists on. It prints as label_replace(...) unless on (mark) vector(1)."""
    match node:
        case Binary("unless", Call("label_replace", (_, _, _, Text(label), Text(regex))), Call("vector")):
            return {label} if matches_empty(regex) is False and not VARIABLE_PATTERN.search(regex) else set()
    return set()
