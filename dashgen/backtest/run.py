"""One backtest: see what the server has, then read and evaluate one stretch of time after another."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from dashgen.backtest.coverage import Coverage, markers_of
from dashgen.backtest.feeder import Feeder
from dashgen.backtest.history import History, Unread
from dashgen.backtest.outcome import FinishedReplay
from dashgen.backtest.plan import PlannedRule, needed_by_alerts, plan
from dashgen.backtest.presence import with_cheap_presence
from dashgen.backtest.report import BacktestReport
from dashgen.backtest.ruler import ruler_for
from dashgen.backtest.spans import Span
from dashgen.build.load import Project
from dashgen.build.pipeline import checked_documents
from dashgen.dsl.document import Json
from dashgen.dsl.duration import DAY, seconds
from dashgen.dsl.errors import DashgenError
from dashgen.dsl.memory import LOOKBACK

POINTS_IN_A_QUERY = 400_000  # series times steps; about 8 MB of JSON
MOST_STEPS = 720

StoredNames = Callable[[int, int], Collection[str]]  # the names that the server has between two times
Progress = Callable[[str, float], None]  # what is being done, and the share of it that is done


def backtest(
    project: Project, history: History, names: StoredNames, period: Span, step: int, progress: Progress
) -> BacktestReport:
    rules = [rule for document in checked_documents(project).rules for _, rule in document.rules()]
    # A ruler that had been running would remember what went missing before the period, so begin that much earlier.
    first, last = ((moment // step) * step for moment in (period.start - int(seconds(LOOKBACK)), period.end))
    times = range(first, last + 1, step)
    stored = {name for day in range(first - DAY, last, DAY) for name in names(day, min(day + DAY, last))}
    coverages = _coverages(project, history, stored, times, progress)
    spans = [span for coverage in coverages.values() for span in coverage.spans]
    unread = [each for coverage in coverages.values() for each in coverage.unread]
    if not spans:
        raise _nothing_read(history, unread)

    planned = rules_to_replay(rules, stored)
    ruler = ruler_for(planned, step)
    first_data = min(span.start for span in (*spans, *(each.span for each in unread)))
    begin = max(first, min(first_data, period.start) // step * step)
    series = max(1, *(coverage.most_series for coverage in coverages.values()))
    size = min(MOST_STEPS, POINTS_IN_A_QUERY // series + 1)
    feeder = Feeder(ruler, history, most_devices=max(series // 16, 8))
    parts = [part for part in _parts(range(begin, last + 1, step), size) if part[-1] >= first_data]
    feeder.run(parts, partial(progress, "Replaying"))
    failures = feeder.failures
    report = FinishedReplay(project, planned, ruler, coverages, failures, period).report(history.requests, first_data)
    if not report.episodes and not any(alert.hours_judged for alert in report.alerts):
        raise _nothing_read(history, [*unread, *(each for found in failures.values() for each in found)])
    return report


def rules_to_replay(rules: Sequence[Json], stored: Collection[str]) -> list[PlannedRule]:
    return with_cheap_presence(needed_by_alerts(plan(rules, stored)))


def _parts(times: range, size: int) -> list[range]:
    return [times[index : index + size] for index in range(0, len(times), size)]


def _coverages(
    project: Project, history: History, stored: Collection[str], times: range, progress: Progress
) -> dict[str, Coverage]:
    site = project.site
    coverages = {each.name: Coverage(markers_of(each, site, stored), site.cluster_label) for each in project.running}
    for part in _parts(times, MOST_STEPS):
        progress("Looking for gaps", times.index(part[0]) / len(times))
        for coverage in coverages.values():
            coverage.read(history, part)
    return coverages


def _nothing_read(history: History, unread: list[Unread]) -> DashgenError:
    if unread:
        return DashgenError(f"cannot read the history of {history.url}: {unread[0].reason}")
    return DashgenError(
        f"{history.url} has no data from any exporter in that period. Check --since, --until and the selectors in "
        "the settings; `dashgen doctor` shows what the server has."
    )
