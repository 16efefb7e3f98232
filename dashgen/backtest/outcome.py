"""From a finished replay to its report."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from dashgen.backtest.coverage import Coverage
from dashgen.backtest.history import Unread
from dashgen.backtest.plan import Missing, PlannedRule
from dashgen.backtest.report import AlertOutcome, BacktestReport, DataGap, Episode, ReadFailure
from dashgen.backtest.ruler import AlertState, Ruler
from dashgen.backtest.spans import Span, inside, outside
from dashgen.build.load import Project
from dashgen.dsl.duration import DAY
from dashgen.dsl.selection import spellings
from dashgen.dsl.site import SEVERITIES

SHORTEST_GAP = 300  # seconds; less is a failed scrape or a restart, which the alerts bridge
_MISSING_NAMED = 3


@dataclass(frozen=True)
class FinishedReplay:
    project: Project
    rules: list[PlannedRule]
    ruler: Ruler
    coverages: dict[str, Coverage]  # by catalog
    failures: dict[str, list[Unread]]  # by alert
    period: Span

    def report(self, requests: int, first_data: int) -> BacktestReport:
        states = {state.rule: state for state in self.ruler.alerts}
        episodes: list[Episode] = []
        outcomes = []
        for rule in (rule for rule in self.rules if rule.is_alert):
            state = states.get(rule)
            doubts = sorted({doubt for step in state.upstream() for doubt in step.doubts}) if state else []
            own = list(self._episodes(state, bool(doubts))) if state else []
            episodes += own
            outcomes.append(self._outcome(rule, state, own, doubts))
        episodes.sort(key=lambda episode: (episode.start, episode.alert, sorted(episode.labels.items())))
        pages, gaps, failures = self._pages(episodes), list(self._gaps()), self._failures(outcomes)
        step, first_data = self.ruler.clock.step, max(first_data, self.period.start)
        return BacktestReport(*self.period, step, requests, episodes, outcomes, pages, gaps, failures, first_data)

    def _episodes(self, state: AlertState, approximate: bool) -> Iterator[Episode]:
        for firing in state.firings:
            if firing.end is None or firing.end > self.period.start:
                labels, start = dict(sorted(firing.labels)), max(firing.start, self.period.start)
                severity = labels.get("severity", "")
                yield Episode(state.rule.name, severity, labels, start, firing.end, firing.start < start, approximate)

    def _outcome(
        self, rule: PlannedRule, state: AlertState | None, episodes: list[Episode], doubts: list[str]
    ) -> AlertOutcome:
        catalog = rule.labels.get("catalog", "")
        covered = self._covered(catalog)
        lacking = [gap for gap in outside(self.period, covered) if gap.length >= SHORTEST_GAP or not covered]
        unread = [each.span for each in self._unread(rule.name, catalog)]
        judged = sum(span.length for span in outside(self.period, [*lacking, *unread]))
        firing = sum((episode.end or self.period.end) - episode.start for episode in episodes)
        nodes = Counter(filter(None, map(_node, episodes)))
        outcome = AlertOutcome(
            alert=rule.name,
            severity=rule.labels.get("severity", ""),
            catalog=catalog,
            status="fired" if episodes else "quiet",
            reason="",
            episodes=len(episodes),
            hours_firing=round(firing / 3600, 3),
            hours_judged=round(judged / 3600, 3),
            nodes=dict(nodes.most_common()),
            approximate=doubts,
        )
        if episodes:
            return outcome
        if not covered and not inside(self.period, unread):
            return replace(outcome, status="no-data", reason=f"the server has no {catalog} data in the period")
        if isinstance(rule.expr, frozenset):
            return replace(outcome, status="no-data", reason=self._lacks(rule.expr), hours_judged=0)
        if state and (causes := [why for step, why in self.ruler.unsupported.items() if step in state.upstream()]):
            return replace(outcome, status="not-judged", reason=causes[0], hours_judged=0)
        return outcome if judged else replace(outcome, status="not-judged", reason="its data could not be read")

    def _covered(self, catalog: str) -> list[Span]:
        """An alert of no one catalog can be judged while any has data."""
        coverages = [self.coverages[catalog]] if catalog in self.coverages else self.coverages.values()
        return inside(self.period, (span for coverage in coverages for span in coverage.spans))

    def _unread(self, alert: str, catalog: str) -> list[Unread]:
        return [*self.failures.get(alert, ()), *self.coverages.get(catalog, Coverage()).unread]

    def _lacks(self, missing: Missing) -> str:
        known = {
            spelling.name: metric
            for catalog in self.project.catalogs
            for metric in catalog.metrics
            for spelling in spellings(metric, self.project.site)
        }
        names = sorted({known[name].name if name in known else name for name in missing})
        more = f" or {len(names) - _MISSING_NAMED} more" if len(names) > _MISSING_NAMED else ""
        normal = sorted({known[name].absent_when for name in missing if name in known} - {""})
        note = f" (normal when {normal[0]})" if normal else ""
        return f"the server has no {', '.join(names[:_MISSING_NAMED]) or 'series that it reads'}{more}{note}"

    def _pages(self, episodes: list[Episode]) -> dict[str, dict[str, int]]:
        moments = (*range(*self.period, DAY), self.period.end)
        days = {_date(moment): dict.fromkeys(SEVERITIES, 0) for moment in moments}
        for episode in episodes:
            if not episode.already_firing and episode.severity in SEVERITIES:
                days[_date(episode.start)][episode.severity] += 1
        return days

    def _gaps(self) -> Iterator[DataGap]:
        for catalog, coverage in self.coverages.items():
            for cluster, spans in sorted(coverage.clusters.items()):
                for gap in outside(self.period, [*spans, *(each.span for each in coverage.unread)]):
                    if gap.length >= SHORTEST_GAP:
                        yield DataGap(catalog, cluster, *gap, before_first_data=gap.end == spans[0].start)

    def _failures(self, outcomes: list[AlertOutcome]) -> list[ReadFailure]:
        alerts: dict[tuple[Span, str], list[str]] = defaultdict(list)
        for outcome in (outcome for outcome in outcomes if outcome.status != "no-data"):
            unread = self._unread(outcome.alert, outcome.catalog)
            for reason in {each.reason for each in unread}:
                for span in inside(self.period, (each.span for each in unread if each.reason == reason)):
                    alerts[span, reason].append(outcome.alert)
        return [ReadFailure(*span, reason, names) for (span, reason), names in sorted(alerts.items())]


def _node(episode: Episode) -> str:
    node = episode.labels.get("node") or episode.labels.get("instance", "")
    return "/".join(filter(None, (episode.labels.get("cluster"), node))) if node else ""


def _date(moment: int) -> str:
    return datetime.fromtimestamp(moment, UTC).date().isoformat()
