"""One cause, what it affects, and its fix."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from dashgen.doctor.inventory import SeenTarget
from dashgen.doctor.queries import AlertOrPanel
from dashgen.doctor.reach import Status
from dashgen.dsl.site import SEVERITIES

Level = Literal["error", "warning", "note"]  # an error: some alert cannot fire
_LEVELS = ("error", "warning", "note")


class Affected(NamedTuple):
    item: AlertOrPanel
    partly: bool  # some branch, column or node of it still works
    blind_somewhere: bool = False  # on some targets no part of it works
    status: Status | None = None  # with all causes taken together


@dataclass(frozen=True, kw_only=True)
class DoctorFinding:
    cause: str
    level: Level
    catalog: str = ""
    summary: str
    details: Sequence[str] = ()
    fix: str = ""
    lines: Sequence[str] = ()  # to paste, with a heading of words and a colon before any that need one
    metrics: Sequence[str] = ()
    affected: Sequence[Affected] = ()

    @property
    def urgency(self) -> tuple[int, int]:
        """Lowest first."""
        dead = [a.item for a in self.affected if a.item.kind == "alert" and (a.blind_somewhere or not a.partly)]
        return _LEVELS.index(self.level), min(map(severity_rank, dead), default=len(SEVERITIES))


def severity_rank(item: AlertOrPanel) -> int:
    return SEVERITIES.index(item.severity) if item.severity in SEVERITIES else len(SEVERITIES)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Iterable[object], most: int = 3) -> str:
    listed = list(dict.fromkeys(map(str, names)))
    if len(listed) <= most + 1:
        return ", ".join(listed)
    return f"{', '.join(listed[:most])} and {len(listed) - most:,} more"


def which(targets: Sequence[SeenTarget], among: Sequence[SeenTarget], node_labels: Sequence[str] = ()) -> str:
    """A phrase such as " on 2 of 8 targets (a, b)", or nothing if it is all of them."""
    if len(targets) >= len(among):
        return ""
    names = sorted(target.value(*node_labels) or str(target.address) for target in targets)
    return f" on {len(targets):,} of {counted(len(among), 'target')} ({some(names, 2)})"
