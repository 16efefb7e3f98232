"""Parses each distinct query once, and infers its labels and units."""

from collections import defaultdict
from typing import Any

from dashgen.checks.knowledge import CataloguedMetric, Knowledge, Recorded
from dashgen.checks.pieces import DocumentQuery
from dashgen.checks.shapes import mapping, text
from dashgen.expr.tree import Aggregate, Binary, Call, Expr, Selector
from dashgen.promql.errors import PromqlError
from dashgen.promql.labels import UNKNOWN, Labels, added, infer_labels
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


class Analyser:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._by_text: dict[str, QueryFacts] = {}
        self._by_variables: dict[tuple[str, ...], QueryFacts] = {}  # a variable can change what is inferred of a node

    def facts(self, query: DocumentQuery) -> QueryFacts:
        """Also registers a recording rule's series, for later queries. Raises PromqlError for an unreadable one."""
        if (facts := self._by_text.get(query.text)) is None:
            try:
                tree = parse_any_version(query.text)
            except PromqlError:
                if query.role == "record":  # its readers should not be told that there is no such series
                    self.knowledge.record(text(query.model, "record"), Recorded(UNKNOWN, ()))
                raise
            facts = QueryFacts(tree, self.knowledge, self._by_variables.get(tree.variables))
            self._by_text[query.text] = self._by_variables[tree.variables] = facts
        if query.role == "record":
            self._by_variables.clear()
            labels = facts.result.plus(added(mapping(query.model, "labels"), usual=True))
            if declared := query.where.declared:
                labels = labels.plus(added(declared.labels, usual=False))
            self.knowledge.record(text(query.model, "record"), Recorded(labels, facts.values.of[facts.tree.root]))
        return facts
