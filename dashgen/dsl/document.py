"""Rendered dashboards and rules, with where each piece came from. Checks, formats and push read these."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.origin import Origin
from dashgen.dsl.units import Unit
from dashgen.expr.tree import Expr

Json = dict[str, Any]

# ("dashboard",), ("panel", id), ("target", panel id, refId), ("variable", name), ("annotation", name)
# or ("rule", group name, index in the group)
Place = tuple[str | int, ...]


class Declared(NamedTuple):
    """What the DSL knows about a piece and its text does not show."""

    origin: Origin
    unit: Unit | None = None  # of the query's result
    metrics: tuple[MetricFacts, ...] = ()  # what the query reads; empty for a plain grafanalib panel
    across_clusters: bool = False  # the query merges clusters on purpose
    expr: Expr | None = None  # what the text was printed from. The checks leave it alone, and read the text
    labels: tuple[str, ...] = ()  # of a rule's results; at some sites no exporter fills one of them
    subset_of: str = ""  # the helper series that this one narrows only to save work


@dataclass(frozen=True)
class DashboardDocument:
    model: Json  # Grafana's classic model
    declared: Mapping[Place, Declared] = field(default_factory=dict)

    @property
    def uid(self) -> str:
        return str(self.model["uid"])


@dataclass(frozen=True)
class RuleDocument:
    name: str  # a catalog's, "fleet" or "recording"
    groups: list[Json]  # as in a Prometheus rule file
    declared: Mapping[Place, Declared] = field(default_factory=dict)

    def rules(self) -> Iterator[tuple[Place, Json]]:
        for group in self.groups:
            yield from ((("rule", group["name"], index), rule) for index, rule in enumerate(group["rules"]))


@dataclass(frozen=True)
class Documents:
    dashboards: tuple[DashboardDocument, ...]
    rules: tuple[RuleDocument, ...]
    runbooks: Mapping[str, str]  # Markdown by alert name
    warnings: tuple[str, ...] = ()  # findings that do not stop a build
