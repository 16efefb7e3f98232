"""Everything that the checks read."""

from collections.abc import Hashable, Iterator
from functools import cached_property

from dashgen.checks.analysis import Analyser, QueryFacts
from dashgen.checks.evidence import unconfirmed_markers
from dashgen.checks.finding import Problem, Where
from dashgen.checks.pieces import DocumentQuery, dashboard_queries, panels_of, rule_queries, variables_of
from dashgen.checks.shapes import text
from dashgen.dsl.document import Documents
from dashgen.promql.errors import PromqlError


class CheckContext:
    def __init__(
        self, documents: Documents, analyser: Analyser, linting: bool, seen: dict[Hashable, Where] | None = None
    ) -> None:
        """`seen` has the names and uids from earlier documents; the duplicate check adds to it."""
        self.documents = documents
        self.knowledge = analyser.knowledge
        self.site = self.knowledge.site
        self.linting = linting  # the documents are other people's, written for a site that we do not know
        self.seen = {} if seen is None else seen
        self.panels = [list(panels_of(dashboard)) for dashboard in documents.dashboards]
        self.queries = [query for document in documents.rules for query in rule_queries(document)]
        for dashboard, panels in zip(documents.dashboards, self.panels, strict=True):
            self.queries += dashboard_queries(dashboard, panels)
        if linting:
            self.knowledge.unconfirmed = unconfirmed_markers(self.knowledge.catalogs, self.site, self.queries)
        self.unreadable: dict[DocumentQuery, PromqlError] = {}
        self.facts: dict[DocumentQuery, QueryFacts] = {}
        for query in sorted(self.queries, key=lambda query: query.role != "record"):  # recording rules first
            try:
                self.facts[query] = analyser.facts(query)
            except PromqlError as error:
                self.unreadable[query] = error

    def analysed(self, *roles: str) -> Iterator[tuple[DocumentQuery, QueryFacts]]:
        return ((query, facts) for query, facts in self.facts.items() if not roles or query.role in roles)

    def variables_beside(self, query: DocumentQuery) -> frozenset[str]:
        """The variables of the query's dashboard."""
        return self._variables.get(id(query.where.document), frozenset())

    @cached_property
    def _variables(self) -> dict[int, frozenset[str]]:
        dashboards = self.documents.dashboards
        return {id(d): frozenset(text(where.holder, "name") for where in variables_of(d)) for d in dashboards}


def problem(query: DocumentQuery, reason: str, fix: str, focus: str = "", doubtful: bool = False) -> Problem:
    return Problem(query.where, reason, fix, query.text, focus, doubtful)
