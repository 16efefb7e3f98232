"""A short cut for queries whose single series cost far more to work out than their totals."""

from dataclasses import dataclass, field, fields
from typing import Any

from dashgen.dsl.lowered import CLUSTER, Context
from dashgen.dsl.query import Labels, Lowering, Query


def with_subtotals(query: Query, subtotals: Query, members: Query) -> Query:
    """The same query, whose sum, count and mean over whole groups are worked out without it.

    `subtotals` is the query's sum for each group, such as a node, and `members` has a series for each of the
    query's. Any other use, and any grouping or filter that splits a group, reads the query itself.
    """
    own: dict[str, Any] = {each.name: getattr(query, each.name) for each in fields(Query)} | {"summands": None}
    return _Subtotalled(**own, plain=query, subtotals=subtotals, members=members)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Subtotalled(Query):
    plain: Query = field(repr=False)
    subtotals: Query = field(repr=False)
    members: Query = field(repr=False)

    def derive(self, printer: Lowering, *others: Query, **changes: object) -> Query:
        return self.plain.as_unit(self.unit).derive(printer, *others, **changes)

    def aggregate(self, op: str, by: Labels, carry: Labels = (), across: bool = False, parameter: str = "") -> Query:
        long_way = self.plain.as_unit(self.unit).aggregate(op, by, carry, across, parameter)
        splitting = set(self.labels) - {CLUSTER, *self.subtotals.labels}
        if op not in ("sum", "count", "avg") or splitting & {*by, *carry}:
            return long_way
        total = self.subtotals.aggregate("sum", by, carry, across)
        count = self.members.aggregate("count", by, carry, across)
        short = (total if op == "sum" else count if op == "count" else total / count).as_unit(long_way.unit)

        def choose(context: Context) -> Query:
            return long_way if any(matcher.label in splitting for matcher in context.filters) else short

        return short.depending(choose)
