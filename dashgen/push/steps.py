"""What a push means to do, and what came of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dashgen.dsl.document import Json
from dashgen.push.diff import Difference
from dashgen.push.folders import Destination
from dashgen.push.grafana import StoredDashboard

Action = Literal["create", "update", "unchanged", "conflict", "delete", "failed", "skipped"]
WRITES: tuple[Action, ...] = ("create", "update", "delete")
TROUBLE: tuple[Action, ...] = ("conflict", "failed", "skipped")


@dataclass(frozen=True)
class PushStep:
    uid: str
    title: str
    action: Action
    reason: str = ""
    model: Json | None = None  # what to save, with dashgen's marker
    stored: StoredDashboard | None = None  # what Grafana had when the plan was made
    forced: bool = False  # --force will overwrite someone's edits in `stored`
    title_holders: tuple[StoredDashboard, ...] = ()  # others with this title, which --force may replace
    differences: tuple[Difference, ...] = ()
    backups: tuple[Path, ...] = ()


@dataclass(frozen=True)
class PushPlan:
    site: str
    destination: Destination
    steps: tuple[PushStep, ...]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class PushReport:
    plan: PushPlan
    steps: tuple[PushStep, ...]  # as they ended; after a dry run, as planned
    error: str = ""  # why the push stopped early

    @property
    def ok(self) -> bool:
        return not self.error and not any(step.action in TROUBLE for step in self.steps)


class Listener:
    """Callbacks for a push's progress. By default they do nothing."""

    def working(self, activity: str, number: int, total: int) -> None: ...

    def waiting(self, reason: str, seconds: float) -> None: ...

    def planned(self, plan: PushPlan) -> None: ...

    def finished(self, step: PushStep) -> None: ...
