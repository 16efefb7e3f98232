"""What a push means to do, and what came of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dashgen.dsl.document import Json
from dashgen.push.diff import Difference
from dashgen.push.folders import Destination
from dashgen.push.grafana import Stored

Action = Literal["create", "update", "unchanged", "conflict", "delete", "failed", "skipped"]
WRITES: tuple[Action, ...] = ("create", "update", "delete")
TROUBLE: tuple[Action, ...] = ("conflict", "failed", "skipped")


@dataclass(frozen=True)
class Step:
    uid: str
    title: str
    action: Action
    reason: str = ""
    model: Json | None = None  # what to save, marked
    stored: Stored | None = None  # what Grafana had when the plan was made
    forced: bool = False  # `stored` holds someone's work
    rivals: tuple[Stored, ...] = ()  # holders of our title that --force may replace
    differences: tuple[Difference, ...] = ()
    backups: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Plan:
    site: str
    destination: Destination
    steps: tuple[Step, ...]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Report:
    plan: Plan
    steps: tuple[Step, ...]  # as they ended; after a dry run, as planned
    error: str = ""  # why the push stopped early

    @property
    def ok(self) -> bool:
        return not self.error and not any(step.action in TROUBLE for step in self.steps)


class Listener:
    """Hears a push as it goes. This one says nothing."""

    def working(self, activity: str, number: int, total: int) -> None: ...

    def waiting(self, reason: str, seconds: float) -> None: ...

    def planned(self, plan: Plan) -> None: ...

    def finished(self, step: Step) -> None: ...
