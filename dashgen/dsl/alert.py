"""An alert is whole: its rule, its runbook and its line on a panel all come from one declaration."""

import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property

from dashgen.dsl.arguments import check_fields, require
from dashgen.dsl.duration import parse_milliseconds
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.origin import Origin, here
from dashgen.dsl.query import Labels, Query, distinct
from dashgen.dsl.site import SEVERITIES, Severity, Site
from dashgen.dsl.threshold import Bound

PLACEHOLDER = re.compile(r"(?<!\{)\{([A-Za-z_]\w*)(:words)?\}(?!\})")
_NO_PLACEHOLDER = re.compile(r"\{\{ *\$(labels\.|value)[^{}]*\}\}|\{(value|threshold)[:!][^{}]*\}")
_PLACE = ("node", "device", "instance", "namespace", "pod")


def rule_file(query: Query) -> str:
    return query.exporters[0].name if len(query.exporters) == 1 else "fleet"


@dataclass(frozen=True, kw_only=True)
class Runbook:
    meaning: str
    impact: str
    diagnose: tuple[str, ...]  # lines of a shell session
    remedy: str
    source: str  # where the condition and its threshold come from

    def __post_init__(self) -> None:
        if empty := [name for name, value in vars(self).items() if not value]:
            raise DeclarationError(f"the runbook's {empty[0]} is empty. Whoever is paged needs it.")
        if isinstance(self.diagnose, str):
            raise DeclarationError('diagnose is a tuple of lines. Write ("command",).')
        check_fields(self)


@dataclass(frozen=True, eq=False)
class Alert:
    """`summary` and `description` may hold {value}, {threshold}, {a_label} and {a_label:words}."""

    name: str
    when: Query
    _: KW_ONLY
    severity: Severity
    summary: str
    description: str  # what happened, and the first thing to do
    runbook: Runbook
    for_: str = "5m"
    lasts: str = ""  # for an event: how long it keeps the condition true, which `for` must stay below
    words: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by label, then by its value
    unnamed: Mapping[str, str] = field(default_factory=dict)  # by label: the text for an alert that lacks it
    explains: tuple["Alert", ...] = ()  # mere symptoms of this one, for Alertmanager to hold back
    catalog: str = ""  # whose node page it links to; by default that of the first exporter it reads
    page: str = ""  # the dashboard that shows the cause; by default the catalog's node page, or else its overview
    hardware: bool = True  # of an alert that names a node but no device: whether that node's devices count as faulty
    workload: str = ""  # the label that names its job, for a link to the job page; by default a workload's `pod`
    origin: Origin = field(default_factory=here)

    def __post_init__(self) -> None:
        for name in ("name", "for_", "summary", "description"):
            require(f"Alert's {name}", getattr(self, name), str)
        if problem := self._problem():
            raise DeclarationError(f"alert {self.name}: {problem}", self.origin)
        check_fields(self)
        if not self.catalog:
            object.__setattr__(self, "catalog", self.when.exporters[0].name if self.when.exporters else "fleet")

    def _problem(self) -> str:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,99}", self.name):
            return "the name is also a file's. Use up to 100 letters, digits and _, starting with a letter."
        if not isinstance(self.when, Query):
            return "the condition is no query. Reduce a metric with .per_device(), or wrap PromQL in raw()."
        if self.severity not in SEVERITIES:
            return f"severity {self.severity!r} is unknown. Use critical, warning or info."
        if parse_milliseconds(self.for_) is None:
            return f"for_={self.for_!r} is no duration. Write it like 5m or 1h30m."
        if len({bound.threshold for bound in self.when.bounds}) > 1:
            return "it has two Thresholds, and settings can override just one. Make the other a plain number."
        if self.workload and self.workload not in self.labels:
            return f"workload={self.workload!r} is none of its labels. Keep that label in the condition."
        if found := _NO_PLACEHOLDER.search(f"{self.summary} {self.description}"):
            return f"{found[0]} would be printed as it is. Write {{value}} or {{node}}: the unit sets the format."
        for name, words in PLACEHOLDER.findall(self.summary + self.description):
            if name == "threshold" and not self.when.bounds:
                return "the text has {threshold}, but the condition has no Threshold. Compare with one."
            if words and name not in self.words:
                return f"the text has {{{name}:words}}, but words= has no {name!r}. Add it."
        return ""

    @property
    def bound(self) -> Bound | None:
        return self.when.bounds[0] if self.when.bounds else None

    @cached_property
    def labels(self) -> Labels:
        """The neutral labels that a firing alert has."""
        named = [name for name, _ in PLACEHOLDER.findall(self.summary + self.description)]
        wanted = distinct(self.when.key, ("node", "device", "model"), named)
        return tuple(filter(self.when.labels.__contains__, wanted))

    @property
    def place(self) -> Labels:
        return tuple(name for name in _PLACE if name in self.labels)

    @property
    def file(self) -> str:
        """The rule file that holds it."""
        return rule_file(self.when)

    def severity_at(self, site: Site) -> Severity:
        return site.alert(self.name).severity or self.severity

    def for_at(self, site: Site) -> str:
        """Empty if it fires at once."""
        wait = site.alert(self.name).for_ or self.for_
        return "" if wait in ("0", "0s", "0m") else wait
