"""When the server has data from each exporter, in each cluster."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from dashgen.backtest.history import Answer, Unread
from dashgen.backtest.spans import Span
from dashgen.backtest.values import SeriesKey, value_at
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.selection import spellings
from dashgen.dsl.site import Site
from dashgen.expr.printer import one_line
from dashgen.expr.tree import Aggregate, Selector, union


def coverage_query(catalog: Catalog, site: Site, stored: Collection[str]) -> str | None:
    """The number of series of its markers in each cluster, or None if the server has no marker."""
    names = [each.name for marker in catalog.markers for each in spellings(marker, site) if each.name in stored]
    scope = tuple(site.catalog(catalog.name).selector)
    counts = [Aggregate("count", Selector((name,), scope), (site.cluster_label,)) for name in names]
    return one_line(union(*counts)) if counts else None


@dataclass
class Coverage:
    clusters: dict[str, list[Span]] = field(default_factory=lambda: defaultdict(list))
    unread: list[Unread] = field(default_factory=list)
    most_series: int = 0

    @property
    def spans(self) -> list[Span]:
        return [span for spans in self.clusters.values() for span in spans]

    def add(self, answer: Answer, times: range) -> None:
        """`answer` is that of `coverage_query`."""
        counts: dict[SeriesKey, float] = {}
        self.unread += [answer.unread] if answer.unread else []
        for time in range(times.start, answer.unread.span.start, times.step) if answer.unread else times:
            if time in answer.starts:
                counts.clear()
            counts |= {key: value_at(value or 0, time) for key, value in answer.changes.get(time, {}).items()}
            self.most_series = max(self.most_series, round(sum(counts.values())))
            for key in filter(counts.get, counts):
                spans = self.clusters["".join(value for _, value in key)]
                start = spans.pop().start if spans and spans[-1].end == time else time
                spans.append(Span(start, time + times.step))
