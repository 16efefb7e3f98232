"""Checks a build while it is rendered: each dashboard as soon as the series that it reads are known."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress

from dashgen.checks.analysis import Analyser
from dashgen.checks.context import CheckContext
from dashgen.checks.finding import Finding, Where
from dashgen.checks.knowledge import Knowledge
from dashgen.checks.pieces import dashboard_queries, panels_of, rule_queries
from dashgen.checks.run import CHECKS, run_checks
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.document import DashboardDocument, Documents, RuleDocument
from dashgen.dsl.origin import Origin
from dashgen.dsl.site import Site
from dashgen.expr.tree import Selector
from dashgen.promql.errors import PromqlError
from dashgen.promql.parse import parse_any_version


class BuildChecks:
    def __init__(self, catalogs: Sequence[Catalog], site: Site) -> None:
        """`catalogs` is every known catalog, enabled or not."""
        self._analyser = Analyser(Knowledge(catalogs, site))
        self._seen: dict[Hashable, Where] = {}
        self._waiting: list[DashboardDocument] = []
        self._findings: list[Finding] = []

    def add(self, dashboard: DashboardDocument, helpers: RuleDocument) -> None:
        """`helpers` supply the labels and units of the series that the dashboard reads; `finish` checks them."""
        # Once one waits, all do, so that the later of two duplicates is reported.
        if self._waiting or self._reads_unknown_series(dashboard, helpers):
            self._waiting.append(dashboard)
            return
        for query in rule_queries(helpers):
            with suppress(PromqlError):
                self._analyser.facts(query)
        self._findings += self._checked([dashboard], [])

    def finish(self, rules: Iterable[RuleDocument], dashboards: Iterable[DashboardDocument] = ()) -> list[Finding]:
        """All findings, by check."""
        found = [*self._checked([], rules), *self._findings, *self._checked([*self._waiting, *dashboards], [])]
        order = [check.id for check in CHECKS]
        return sorted(dict.fromkeys(found), key=lambda finding: order.index(finding.check))

    def _reads_unknown_series(self, dashboard: DashboardDocument, helpers: RuleDocument) -> bool:
        """Whether either reads a recorded series whose rule has not come yet."""
        names: set[str] = set()
        for query in (*rule_queries(helpers), *dashboard_queries(dashboard, list(panels_of(dashboard)))):
            with suppress(PromqlError):
                nodes = parse_any_version(query.text).nodes
                names.update(*[node.names for node in nodes if isinstance(node, Selector)])
        arriving = (rule["record"] for _, rule in helpers.rules())
        return any(":" in name for name in names.difference(self._analyser.knowledge.recorded, arriving))

    def _checked(self, dashboards: Iterable[DashboardDocument], rules: Iterable[RuleDocument]) -> list[Finding]:
        documents = Documents(tuple(dashboards), tuple(rules), {})
        return run_checks(CheckContext(documents, self._analyser, linting=False, seen=self._seen), _declared_origin)


def check_build(documents: Documents, catalogs: Sequence[Catalog], site: Site) -> list[Finding]:
    """Checks documents that are all rendered already."""
    return BuildChecks(catalogs, site).finish(documents.rules, documents.dashboards)


def _declared_origin(where: Where) -> Origin | None:
    return where.declared.origin if where.declared else None
