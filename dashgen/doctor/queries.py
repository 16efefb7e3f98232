"""The alerts and panels of a build, and what their queries ask of the data."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from dashgen.doctor.unfold import RecordedSeries
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.document import Declared, Documents
from dashgen.dsl.regex import accepts, matches_empty
from dashgen.dsl.site import Matcher
from dashgen.expr.tree import CACHED_NODES, Aggregate, Expr, LabelFilter, Selector, children, walk
from dashgen.promql.errors import PromqlError
from dashgen.promql.strings import VARIABLE_PATTERN


class Need(NamedTuple):
    """One name in one selector."""

    name: str
    matchers: tuple[Matcher, ...]  # without those on dashboard variables, which open on All
    labels: frozenset[str]  # neutral labels that a filter further out requires


class NodeInContext(NamedTuple):
    """A node in its context. Repeated parts of a query share one node, but not always the filters further out."""

    node: Expr
    labels: frozenset[str]

    @property
    def operands(self) -> tuple["NodeInContext", ...]:
        return _operands(self)


@lru_cache(maxsize=CACHED_NODES)  # most alerts unfold to the same helper series
def _operands(step: NodeInContext) -> tuple[NodeInContext, ...]:
    labels = step.labels | _filtered_on(step.node)
    return tuple(NodeInContext(child, labels) for child in children(step.node))


@dataclass(frozen=True, eq=False)
class Reading:
    """One query."""

    written: Expr
    expr: Expr  # with recorded series unfolded
    known_names: frozenset[str]  # what a regex on __name__ is tried against

    @cached_property
    def steps(self) -> list[NodeInContext]:
        """Operands first, and the whole query last."""
        contexts: dict[Expr, set[frozenset[str]]] = defaultdict(set, {self.expr: {frozenset()}})
        steps = []
        for node in reversed(list(walk(self.expr))):
            for step in [NodeInContext(node, labels) for labels in contexts[node]]:
                steps.append(step)
                for operand in step.operands:
                    contexts[operand.node].add(operand.labels)
        return steps[::-1]

    @cached_property
    def needs(self) -> dict[NodeInContext, tuple[Need, ...]]:
        found = {}
        for step in self.steps:
            if isinstance(step.node, Selector):
                fixed = [m for m in step.node.matchers if not VARIABLE_PATTERN.search(m.value)]
                matchers = tuple(m for m in fixed if m.label != "__name__")
                names = step.node.names or _matching(tuple(m for m in fixed if m not in matchers), self.known_names)
                found[step] = tuple(Need(name, matchers, step.labels) for name in names)
        return found

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(need.name for needs in self.needs.values() for need in needs)

    @cached_property
    def grouped_by(self) -> frozenset[str]:
        aggregates = (node for node in walk(self.written) if isinstance(node, Aggregate) and not node.without)
        return frozenset(label for node in aggregates for label in node.labels)


@dataclass(frozen=True, eq=False)
class AlertOrPanel:
    kind: Literal["alert", "panel", "record"]  # a recording rule is judged as they are, but not listed
    name: str
    readings: tuple[Reading, ...]
    dashboard: str = ""  # a panel's
    severity: str = ""  # an alert's

    def __str__(self) -> str:
        return f"{self.dashboard}: {self.name}" if self.dashboard else self.name


def items_of(documents: Documents, catalogs: Sequence[Catalog], recorded: RecordedSeries) -> list[AlertOrPanel]:
    known = frozenset(e.name for catalog in catalogs for metric in catalog.metrics for e in metric.exposed)
    items = [
        AlertOrPanel("record", name, (Reading(Selector((name,)), recorded.unfold(Selector((name,))), known),))
        for name in recorded.names
    ]
    for document in documents.rules:
        for place, rule in document.rules():
            if "alert" in rule:
                readings = tuple(_readings(known, recorded, [(document.declared.get(place), rule["expr"])]))
                items.append(AlertOrPanel("alert", rule["alert"], readings, severity=rule["labels"]["severity"]))
    for dashboard in documents.dashboards:
        for panel in (each for top in dashboard.model["panels"] for each in (top, *top.get("panels", ()))):
            queries = (
                (dashboard.declared.get(("target", panel["id"], target["refId"])), target.get("expr", ""))
                for target in panel.get("targets", ())
            )
            readings = tuple(_readings(known, recorded, queries))
            items.append(AlertOrPanel("panel", panel.get("title", ""), readings, dashboard=dashboard.uid))
    return [item for item in items if item.readings]


def _readings(
    known: frozenset[str], recorded: RecordedSeries, queries: Iterable[tuple[Declared | None, str]]
) -> Iterator[Reading]:
    for declared, text in queries:
        try:
            written = recorded.tree(declared, text)
        except PromqlError:
            continue  # the build reports it, at its line
        yield Reading(written, recorded.unfold(written), known)


def _filtered_on(node: Expr) -> set[str]:
    """The label that `Query.having` insists on."""
    match node:
        case LabelFilter(_, (label, "=~", regex)) if not VARIABLE_PATTERN.search(regex) and not matches_empty(regex):
            return {label}
    return set()


@lru_cache(maxsize=256)
def _matching(matchers: tuple[Matcher, ...], names: frozenset[str]) -> tuple[str, ...]:
    return tuple(sorted(name for name in names if matchers and all(accepts(matcher, name) for matcher in matchers)))
