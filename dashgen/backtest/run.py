"""One backtest: see what the server has, then read and evaluate one stretch of time after another."""

from collections.abc import Callable, Collection, Iterator

from dashgen.backtest.coverage import Coverage, markers_of
from dashgen.backtest.history import History, Unread
from dashgen.backtest.outcome import Replayed
from dashgen.backtest.plan import plan
from dashgen.backtest.presence import with_shared_presence
from dashgen.backtest.report import BacktestReport
from dashgen.backtest.ruler import Ruler
from dashgen.backtest.spans import Span
from dashgen.build.load import Project
from dashgen.build.pipeline import checked_documents
from dashgen.dsl.duration import seconds
from dashgen.dsl.errors import DashgenError
from dashgen.dsl.memory import LOOKBACK

DAY = 86_400
POINTS_IN_A_QUERY = 400_000  # series times steps; about 8 MB of JSON
MOST_STEPS = 720

MetricNames = Callable[[int, int], Collection[str]]  # the names that the server has between two times
Progress = Callable[[str, float], None]  # what is being done, and the share of it that is done


def backtest(
    project: Project, history: History, names: MetricNames, period: Span, step: int, progress: Progress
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

    planned = with_shared_presence(plan(rules, stored))
    ruler = Ruler(planned, step)
    begin = min(span.start for span in (*spans, *(each.span for each in unread), period))
    size = min(MOST_STEPS, POINTS_IN_A_QUERY // max(coverage.most_series for coverage in coverages.values()) + 1)
    failures = _replay(ruler, history, range(max(first, begin // step * step), last + 1, step), size, progress)
    report = Replayed(project, planned, ruler, coverages, failures, period).report(history.requests)
    if not report.episodes and not any(alert.hours_judged for alert in report.alerts):
        raise _nothing_read(history, [*unread, *(each for found in failures.values() for each in found)])
    return report


def _parts(times: range, size: int) -> Iterator[range]:
    return (times[index : index + size] for index in range(0, len(times), size))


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


def _replay(ruler: Ruler, history: History, times: range, size: int, progress: Progress) -> dict[str, list[Unread]]:
    """Returns what could not be read for each alert."""
    readers = {asked: [alert for alert in ruler.alerts if asked in alert.upstream()] for asked in ruler.asked}
    failures: dict[str, list[Unread]] = {alert.rule.name: [] for alert in ruler.alerts}
    for part in _parts(times, size):
        for alert in ruler.alerts:
            alert.unread.clear()
        answers = history.read_all([asked.query for asked in ruler.asked], part)
        for number, (asked, answer) in enumerate(zip(ruler.asked, answers, strict=True)):
            progress("Replaying", (times.index(part[0]) + len(part) * number / len(readers)) / len(times))
            asked.answer = answer
            asked.doubts.update(f"the server warned: {warning}" for warning in answer.warnings)
            if answer.unread:
                asked.doubts.add("part of its data could not be read")
                for alert in readers[asked]:
                    alert.unread.append(answer.unread.span)
                    failures[alert.rule.name].append(answer.unread)
        ruler.evaluate(part)
    return failures


def _nothing_read(history: History, unread: list[Unread]) -> DashgenError:
    if unread:
        return DashgenError(f"cannot read the history of {history.url}: {unread[0].reason}")
    return DashgenError(
        f"{history.url} has no data from any exporter in that period. Check --since, --until and the selectors in "
        "the settings; `dashgen doctor` shows what the server has."
    )
