"""A metric is a fact: what it really is, and how each exporter version spells it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from dashgen.dsl.absence import Absence
from dashgen.dsl.arguments import check_fields
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.exporter import Exporter
from dashgen.dsl.origin import Origin, here
from dashgen.dsl.regex import RegexError, check_regex, found_in
from dashgen.dsl.scrape_target import ScrapeTarget
from dashgen.dsl.units import Unit
from dashgen.dsl.version import Version, require_versions, within

# Lookaround, flags, back references and the like. A `lacking` that uses them still builds, and excludes no model.
_PYTHON_ONLY = re.compile(r"\(\?(?:[=!>#(]|<[=!]|P=|[ims]*[aux])|\\[1-9ZuUN]|[*+?}]\+")


class Kind(StrEnum):
    """How the value behaves, whatever the exporter's TYPE line says."""

    GAUGE = "gauge"
    COUNTER = "counter"
    ENUM = "enum"  # a state, flag or fault code
    BITMASK = "bitmask"
    INFO = "info"  # always 1
    LABEL = "label"  # no series: it adds a label of this name to the others


@dataclass(frozen=True)
class Spelling:
    """One exposed name, served by versions from `since` up to but not including `until`."""

    name: str  # a family's name holds `{}` for the member
    unit: Unit | None = None  # None: as the first spelling
    since: str = ""
    until: str = ""
    labels: tuple[str, ...] | None = None  # None: as the first spelling
    valid: str = ""  # in place of the metric's, where the unit differs

    def __post_init__(self) -> None:
        check_fields(self)
        require_versions(self.since, self.until)


@dataclass(frozen=True)
class Family:
    """Numbered names that are one metric. Queries get the number as `label`."""

    label: str
    members: tuple[str, ...]

    def __post_init__(self) -> None:
        check_fields(self)
        if not self.members:
            raise DeclarationError('a family needs members, such as ("0", "1").')


@dataclass(frozen=True)
class Hardware:
    text: str = "all"
    lacking: str = ""  # an RE2 regex that is found in the names of models that never have the metric

    def __post_init__(self) -> None:
        check_fields(self)
        try:
            check_regex(self.lacking)
        except RegexError as error:
            if not _PYTHON_ONLY.search(self.lacking):
                raise DeclarationError(f"lacking={self.lacking!r} is no regex: {error}.") from error

    def excludes(self, model: str) -> bool:
        """Whether this model is known never to have the metric."""
        try:
            return bool(self.lacking) and found_in(self.lacking, model)
        except RegexError:
            return False


@dataclass(frozen=True)
class Exposed:
    """A name as Prometheus stores it."""

    name: str
    unit: Unit
    labels: tuple[str, ...]  # the exporter's own, before any `exported_` prefix
    since: str
    until: str
    member: str = ""
    spelling: str = ""  # the name with `{}` for the member
    valid: str = ""


@dataclass(frozen=True, eq=False)
class MetricFacts:
    exporter: Exporter
    kind: Kind
    help: str
    exposed: tuple[Exposed, ...]  # oldest spelling first
    family: Family | None = None
    states: Mapping[int, str] = field(default_factory=dict)  # words for an enum's values or a bitmask's bits
    valid: str = ""  # a comparison that real readings pass and sentinels fail, such as ">= 0"
    parts: Literal["", "sum", "avg"] = ""  # how a device's parts add up; empty: each repeats the whole
    group: str = ""  # the set that listings show it in
    optional: bool = False  # off until the site switches it on
    absent_when: str = ""  # when having no series is normal, such as "no fault has occurred"
    hardware: Hardware = Hardware()
    source: str = ""
    only_with: "MetricFacts | None" = None  # other software uses this name: trust only targets that have that too
    origin: Origin = field(default_factory=here)
    absence: Absence | None = None  # the reason that `absent_when` words, if it was given as more than text
    target: ScrapeTarget | None = None  # the one endpoint that serves it; None: all of its catalog's do

    @property
    def name(self) -> str:
        """The oldest name. A family shows its label in place of the number."""
        first = self.exposed[0]
        return first.spelling.format(f"<{self.family.label}>") if self.family else first.name

    @property
    def unit(self) -> Unit:
        return self.exposed[0].unit.base

    def served_by(self, version: Version | None) -> tuple[Exposed, ...]:
        return tuple(name for name in self.exposed if within(version, name.since, name.until))
