"""When the server has data from each exporter, in each cluster."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from dashgen.backtest.history import Answer, History, Unread
from dashgen.backtest.spans import Span, merged, outside
from dashgen.backtest.values import SeriesKey, value_at
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.selection import spellings
from dashgen.dsl.site import Site
from dashgen.expr.printer import one_line
from dashgen.expr.tree import Aggregate, Matcher, Selector


def markers_of(catalog: Catalog, site: Site, stored: Collection[str]) -> list[Selector]:
    """Selectors for those of the catalog's marker metrics that the server has."""
    names = [each.name for marker in catalog.markers for each in spellings(marker, site) if each.name in stored]
    return [Selector((name,), tuple(site.catalog(catalog.name).selector)) for name in names]


@dataclass
class Coverage:
    markers: Sequence[Selector] = ()
    cluster_label: str = ""
    clusters: dict[str, list[Span]] = field(default_factory=lambda: defaultdict(list))
    unread: list[Unread] = field(default_factory=list)
    most_series: int = 0

    @property
    def spans(self) -> list[Span]:
        return [span for spans in self.clusters.values() for span in spans]

    def read(self, history: History, times: range) -> None:
        """Any marker will do, so a cluster that one shows throughout is left out of the next one's query."""
        whole = Span(times[0], times[-1] + times.step)
        for marker in self.markers:
            done = [cluster for cluster, spans in self.clusters.items() if not outside(whole, spans)]
            others = (*marker.matchers, *(Matcher(self.cluster_label, "!=", cluster) for cluster in done))
            query = Aggregate("count", Selector(marker.names, others), (self.cluster_label,))
            self._add(history.read(one_line(query), times), times)
            self.clusters.update({cluster: merged(spans) for cluster, spans in self.clusters.items()})

    def _add(self, answer: Answer, times: range) -> None:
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
