"""What a backtest found. The field names are those of its JSON."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Episode:
    alert: str
    severity: str
    labels: dict[str, str]
    start: int
    end: int | None  # None: still firing
    already_firing: bool  # it began before the range, whose start it is given
    approximate: bool


@dataclass(frozen=True)
class AlertOutcome:
    alert: str
    severity: str
    catalog: str
    status: Literal["fired", "quiet", "no-data", "not-judged"]
    reason: str  # for the last two
    episodes: int
    hours_firing: float
    hours_judged: float
    nodes: dict[str, int]  # episodes on each, the noisiest first
    approximate: list[str]  # the reasons


@dataclass(frozen=True)
class DataGap:
    catalog: str
    cluster: str
    start: int
    end: int
    before_first_data: bool  # as when retention is shorter than the range


@dataclass(frozen=True)
class ReadFailure:
    start: int
    end: int
    reason: str
    alerts: list[str]


@dataclass(frozen=True)
class BacktestReport:
    start: int
    end: int
    step: int
    requests: int
    episodes: list[Episode]
    alerts: list[AlertOutcome]
    pages_by_day: dict[str, dict[str, int]]  # new episodes by UTC date and severity
    gaps: list[DataGap]
    failures: list[ReadFailure]
    first_data: int  # of any exporter, and not before `start`
