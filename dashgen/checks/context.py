"""Everything that the checks read. Each distinct query is parsed and analysed once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from dashgen.checks.evidence import unconfirmed_markers
from dashgen.checks.finding import Problem
from dashgen.checks.knowledge import CataloguedMetric, Knowledge, Recorded
from dashgen.checks.pieces import DocumentQuery, dashboard_queries, panels_of, rule_queries, variables_of
from dashgen.checks.shapes import mapping, text
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.document import Documents
from dashgen.dsl.site import Site
from dashgen.expr.tree import Aggregate, Binary, Call, Expr, Selector
from dashgen.promql.errors import PromqlError
from dashgen.promql.labels import Labels, added, infer_labels
from dashgen.promql.parse import parse_any_version
from dashgen.promql.quantities import Values
from dashgen.promql.tree import Tree


class QueryFacts:
    """What is known of one query."""

    def __init__(self, tree: Tree, knowledge: Knowledge, earlier: "QueryFacts | None" = None) -> None:
        """Queries have many nodes in common, so it builds on what was inferred for an `earlier` one."""
        self.tree = tree
        self.labels: dict[Expr, Labels] = infer_labels(tree, knowledge.labels, earlier.labels if earlier else None)
        self.values: Values = Values(tree, knowledge.quantities, earlier.values if earlier else None)
        by_kind: dict[type, list[Any]] = defaultdict(list)
        for node in tree.nodes:
            by_kind[type(node)].append(node)
        self.selectors: list[Selector] = by_kind[Selector]
        self.aggregates: list[Aggregate] = by_kind[Aggregate]
        self.binaries: list[Binary] = by_kind[Binary]
        self.calls: list[Call] = by_kind[Call]
        self.joins = [node for node in self.binaries if node.joins]
        self.catalogued: list[tuple[Selector, CataloguedMetric]] = [
            (selector, known) for selector in self.selectors for known in knowledge.catalogued(selector)
        ]

    @property
    def result(self) -> Labels:
        return self.labels[self.tree.root]


class CheckContext:
    def __init__(self, documents: Documents, catalogs: Sequence[Catalog], site: Site, linting: bool) -> None:
        self.documents = documents
        self.site = site
        self.linting = linting  # the documents are other people's, written for a site that we do not know
        self.knowledge = Knowledge(catalogs, site)
        self.panels = [list(panels_of(dashboard)) for dashboard in documents.dashboards]
        self.queries = [query for document in documents.rules for query in rule_queries(document)]
        for dashboard, panels in zip(documents.dashboards, self.panels, strict=True):
            self.queries += dashboard_queries(dashboard, panels)
        if linting:
            self.knowledge.unconfirmed = unconfirmed_markers(catalogs, site, self.queries)
        self.unreadable: dict[DocumentQuery, PromqlError] = {}
        self.facts: dict[DocumentQuery, QueryFacts] = {}
        self._analyse()

    def analysed(self, *roles: str) -> Iterator[tuple[DocumentQuery, QueryFacts]]:
        return ((query, facts) for query, facts in self.facts.items() if not roles or query.role in roles)

    def variables_beside(self, query: DocumentQuery) -> frozenset[str]:
        """The variables of the query's dashboard."""
        return self._variables.get(id(query.where.document), frozenset())

    @cached_property
    def _variables(self) -> dict[int, frozenset[str]]:
        dashboards = self.documents.dashboards
        return {id(d): frozenset(text(where.holder, "name") for where in variables_of(d)) for d in dashboards}

    def _analyse(self) -> None:
        by_text: dict[str, QueryFacts] = {}
        by_variables: dict[tuple[str, ...], QueryFacts] = {}  # a variable can change what is inferred of a node
        for query in sorted(self.queries, key=lambda query: query.role != "record"):  # recording rules first
            try:
                tree = parse_any_version(query.text)
            except PromqlError as error:
                self.unreadable[query] = error
                continue
            facts = by_text.get(query.text) or QueryFacts(tree, self.knowledge, by_variables.get(tree.variables))
            self.facts[query] = by_text[query.text] = by_variables[tree.variables] = facts
            if query.role == "record":
                by_variables.clear()  # a series that was unknown is known from here on
                labels = facts.result.plus(added(mapping(query.model, "labels"), usual=True))
                if declared := query.where.declared:
                    labels = labels.plus(added(declared.labels, usual=False))
                self.knowledge.record(text(query.model, "record"), Recorded(labels, facts.values.of[facts.tree.root]))


def problem(query: DocumentQuery, reason: str, fix: str, focus: str = "", doubtful: bool = False) -> Problem:
    return Problem(query.where, reason, fix, query.text, focus, doubtful)
