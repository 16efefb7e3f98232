"""What a check reports."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from dashgen.dsl.document import DashboardDocument, Declared, Json, Place, RuleDocument
from dashgen.dsl.errors import printable
from dashgen.dsl.origin import Origin

Level = Literal["error", "warning"]

_SHOWN = 240  # characters of a query


class Where(NamedTuple):
    """A value in a document. The build finds its line by `place`, lint by `holder` and `key`."""

    document: DashboardDocument | RuleDocument
    place: Place
    subject: str  # such as: panel "Power"
    holder: Json
    key: str

    def at(self, holder: Json, key: str) -> "Where":
        return Where(self.document, self.place, self.subject, holder, key)

    @property
    def declared(self) -> Declared | None:
        """The declaration of this value, or else of its panel or dashboard."""
        known = self.document.declared
        panel = ("panel", *self.place[1:2]) if self.place[:1] == ("target",) else ()
        return known.get(self.place) or known.get(panel) or known.get(("dashboard",))


class Problem(NamedTuple):
    where: Where
    reason: str
    fix: str
    query: str = ""
    focus: str = ""  # the part of a long query to show
    doubtful: bool = False  # it may be intended, so it is only a warning


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    origin: Origin | None
    subject: str
    reason: str
    fix: str
    query: str = ""
    focus: str = ""

    def __str__(self) -> str:
        return self.describe(str(self.origin or "dashgen"))

    def describe(self, place: str) -> str:
        lines = [f"{place}: {self.level}: {self.subject}: {self.reason} [{self.check}]"]
        if self.query:
            lines.append(f"  query: {self.short_query}")
        if self.fix:
            lines.append(f"  fix: {self.fix}")
        return "\n".join(map(printable, lines))

    @property
    def short_query(self) -> str:
        text = " ".join(self.query.split())
        start = max(0, min(text.find(self.focus) - _SHOWN // 3, len(text) - _SHOWN))
        end = start + _SHOWN
        return ("... " if start else "") + text[start:end] + (" ..." if end < len(text) else "")
