"""A backtest's report as text."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from dashgen.backtest.report import AlertOutcome, BacktestReport
from dashgen.dsl.duration import DAY, format_duration
from dashgen.dsl.errors import printable
from dashgen.dsl.site import SEVERITIES

WIDTH = 110
BAR_WIDTH = 40
NODES_SHOWN = 3
LINES_SHOWN = 10  # of gaps, and of failures


def report_lines(report: BacktestReport) -> list[str]:
    hours = (report.end - report.start) / 3600
    title = (
        f"From {_time(report.start)} to {_time(report.end)} UTC, evaluated every {format_duration(report.step * 1000)}."
    )
    sections = (
        _fired(report),
        _chart(report),
        _gaps_and_failures(report),
        _quiet(report, hours),
        _unjudged(report),
        _approximate(report),
    )
    return [title, *(printable(line) for lines in map(list, sections) if lines for line in ("", *lines))]


def _fired(report: BacktestReport) -> Iterator[str]:
    fired = sorted(
        (alert for alert in report.alerts if alert.status == "fired"),
        key=lambda alert: (SEVERITIES.index(alert.severity), -alert.episodes, alert.alert),
    )
    if not fired:
        yield "No alert would have fired on the data that was read."
        return
    rows = [("alert", "severity", "episodes", "hours firing", "noisiest nodes")]
    for alert in fired:
        nodes = ", ".join(f"{node} ({count})" for node, count in list(alert.nodes.items())[:NODES_SHOWN])
        rows.append((_name(alert), alert.severity, str(alert.episodes), f"{alert.hours_firing:.1f}", nodes))
    width = max(len(row[0]) for row in rows)
    for name, severity, episodes, hours, nodes in rows:
        yield f"{name:<{width}}  {severity:<8}  {episodes:>8}  {hours:>12}  {nodes}".rstrip()


def _chart(report: BacktestReport) -> Iterator[str]:
    days = report.pages_by_day
    scale = min(1, BAR_WIDTH / max(1, *(day["critical"] + day["warning"] for day in days.values())))
    yield "Pages by day (# critical, + warning)"
    bars = {
        date: "#" * math.ceil(day["critical"] * scale) + "+" * math.ceil(day["warning"] * scale)
        for date, day in days.items()
    }
    holes = [(gap.start, gap.end) for gap in report.gaps] + [(each.start, each.end) for each in report.failures]
    for date, day in days.items():
        midnight = datetime.fromisoformat(date).replace(tzinfo=UTC).timestamp()
        note = ", data incomplete" * any(start < midnight + DAY and end > midnight for start, end in holes)
        bar = bars[date].ljust(max(map(len, bars.values())))
        counts = f"{day['critical']} critical, {day['warning']} warning{note}"
        yield f"  {date}  {bar}  {'no data' if midnight + DAY <= report.first_data else counts}"
    if earlier := sum(each.already_firing and each.severity != "info" for each in report.episodes):
        yield f"  Not counted: {earlier} that began before the period."


def _quiet(report: BacktestReport, hours: float) -> Iterator[str]:
    by_hours: dict[float, list[str]] = defaultdict(list)
    for alert in report.alerts:
        if alert.status == "quiet":
            by_hours[alert.hours_judged].append(_name(alert))
    for judged, names in sorted(by_hours.items(), reverse=True):
        yield (
            "Quiet"
            if judged >= round(hours, 3)
            else f"Quiet in the {judged:.1f} of {hours:.1f} hours that could be judged"
        )
        yield from _wrapped(", ".join(names))


def _unjudged(report: BacktestReport) -> Iterator[str]:
    running = {alert.catalog for alert in report.alerts if alert.status != "no-data"}
    for status, heading in (("no-data", "No data to judge"), ("not-judged", "Not judged")):
        by_reason: dict[str, list[AlertOutcome]] = defaultdict(list)
        for alert in report.alerts:
            if alert.status == status:
                by_reason[alert.reason].append(alert)
        yield from [heading] * bool(by_reason)
        for reason, alerts in by_reason.items():
            whole = alerts[0].catalog not in running and len(alerts) > 1
            names = f"{len(alerts)} {alerts[0].catalog} alerts" if whole else ", ".join(each.alert for each in alerts)
            yield from _wrapped(f"{names}: {reason}", hanging=True)


def _gaps_and_failures(report: BacktestReport) -> Iterator[str]:
    gaps, late = [], defaultdict(list)
    for gap in report.gaps:
        source = f"{gap.catalog} in {gap.cluster}" if gap.cluster else gap.catalog
        if gap.before_first_data:
            late[_time(gap.end)].append(source)
        else:
            gaps.append(f"{source}: no data from {_time(gap.start)} to {_time(gap.end)}")
    why = "retention is shorter, or the exporter is newer"
    gaps[:0] = [f"{', '.join(sources)}: no data before {time}; {why}" for time, sources in late.items()]
    failures = [
        f"{_time(each.start)} to {_time(each.end)}, for {_some(each.alerts)}: {each.reason}" for each in report.failures
    ]
    for heading, lines in (("Gaps in the data", gaps), ("Could not be read", failures)):
        yield from [heading] * bool(lines)
        for line in lines[:LINES_SHOWN]:
            yield from _wrapped(line, hanging=True)
        if len(lines) > LINES_SHOWN:
            yield f"  and {len(lines) - LINES_SHOWN} more, which --json lists"


def _approximate(report: BacktestReport) -> Iterator[str]:
    by_reason: dict[str, list[str]] = defaultdict(list)
    for alert in report.alerts:
        for reason in alert.approximate if alert.status in ("fired", "quiet") else ():
            by_reason[reason].append(alert.alert)
    yield from ["Approximate (~)"] * bool(by_reason)
    for reason, names in by_reason.items():
        yield from _wrapped(f"{_some(names)}: {reason}", hanging=True)


def _name(alert: AlertOutcome) -> str:
    return alert.alert + "~" * bool(alert.approximate)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= NODES_SHOWN else f"{len(names)} alerts"


def _wrapped(text: str, hanging: bool = False) -> list[str]:
    return textwrap.wrap(text, WIDTH, initial_indent="  ", subsequent_indent="    " if hanging else "  ")


def _time(moment: int) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%d %H:%M")
