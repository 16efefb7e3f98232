"""Declaring metrics."""

import re
from collections.abc import Mapping
from typing import Literal, TypedDict, Unpack

from dashgen.dsl.absence import Absence
from dashgen.dsl.arguments import field_checkers, require
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.exporter import Exporter
from dashgen.dsl.metric import Exposed, Family, Hardware, Kind, MetricFacts, Spelling
from dashgen.dsl.scrape_target import ScrapeTarget
from dashgen.dsl.series import Metric
from dashgen.dsl.units import COUNT, NONE, Unit

_METRIC_NAME = re.compile(r"[A-Za-z_:][\w:]*", re.ASCII)
_STATES = Mapping[int, str]


class Details(TypedDict, total=False):
    """See MetricFacts. `labels` are added to the group's; `renamed` lists the later spellings."""

    labels: tuple[str, ...]
    since: str
    until: str
    renamed: tuple[Spelling, ...]
    family: Family
    valid: str
    parts: Literal["", "sum", "avg"]
    group: str
    optional: bool
    absent_when: str | Absence
    hardware: Hardware
    source: str
    only_with: MetricFacts
    target: ScrapeTarget


class Metrics:
    """Declares metrics of one exporter that share labels and other details."""

    def __init__(self, exporter: Exporter, **shared: Unpack[Details]) -> None:
        require("the first argument of Metrics", exporter, Exporter)
        _check(shared)
        self._exporter = exporter
        self._shared = shared

    def but(self, **details: Unpack[Details]) -> "Metrics":
        return Metrics(self._exporter, **self._merged(details))

    def gauge(self, name: str, unit: Unit, help: str, **details: Unpack[Details]) -> Metric:
        return self._metric(Kind.GAUGE, name, unit, help, {}, details)

    def counter(self, name: str, unit: Unit, help: str, **details: Unpack[Details]) -> Metric:
        return self._metric(Kind.COUNTER, name, unit, help, {}, details)

    def enum(self, name: str, states: Mapping[int, str], help: str, **details: Unpack[Details]) -> Metric:
        return self._metric(Kind.ENUM, name, NONE, help, states, details)

    def bitmask(self, name: str, bits: Mapping[int, str], help: str, **details: Unpack[Details]) -> Metric:
        return self._metric(Kind.BITMASK, name, NONE, help, bits, details)

    def info(self, name: str, help: str, **details: Unpack[Details]) -> Metric:
        return self._metric(Kind.INFO, name, COUNT, help, {}, details)

    def label(self, name: str, help: str, **details: Unpack[Details]) -> Metric:
        return self._metric(Kind.LABEL, name, NONE, help, {}, details)

    def _merged(self, details: Details) -> Details:
        _check(details)
        return {**self._shared, **details, "labels": (*self._shared.get("labels", ()), *details.get("labels", ()))}

    def _metric(self, kind: Kind, name: str, unit: Unit, help: str, states: Mapping[int, str], own: Details) -> Metric:
        if not isinstance(unit, Unit):
            raise DeclarationError(f"{unit!r} is no unit. Use one from dashgen.units, such as units.WATTS.")
        require("a metric's name", name, str)
        require("a metric's help", help, str)
        require("a metric's states", states, _STATES)
        if not _METRIC_NAME.fullmatch(name.replace("{}", "0")):
            raise DeclarationError(f"{name!r} is no metric name. Write it as Prometheus stores it, without labels.")
        details = self._merged(own)
        family, renamed = details.get("family"), details.get("renamed", ())
        if ("{}" in name) != bool(family):
            raise DeclarationError(f"{name!r}: a family's name, and no other, holds {{}} for the member.")
        until = details.get("until", renamed[0].since if renamed else "")
        first = Spelling(name, unit, details.get("since", ""), until)
        exposed = tuple(
            Exposed(
                spelling.name.format(member),
                spelling.unit or unit,
                details["labels"] if spelling.labels is None else spelling.labels,
                spelling.since,
                spelling.until,
                member,
                spelling.name,
                spelling.valid,
            )
            for spelling in (first, *renamed)
            for member in (family.members if family else ("",))
        )
        if odd := next((e for e in exposed if e.unit.dimension != unit.dimension), None):
            raise DeclarationError(f"{odd.name} is in {odd.unit.name}, which cannot be converted to {unit.name}.")
        absent = details.get("absent_when", "")
        return Metric(
            self._exporter,
            kind,
            help,
            exposed,
            family,
            states,
            valid=details.get("valid", ""),
            parts=details.get("parts", ""),
            group=details.get("group", ""),
            optional=details.get("optional", False),
            absent_when=absent if isinstance(absent, str) else absent.when,
            absence=None if isinstance(absent, str) else absent,
            hardware=details.get("hardware", MetricFacts.hardware),
            source=details.get("source", ""),
            only_with=details.get("only_with"),
            target=details.get("target"),
        )


def _check(details: Details) -> None:
    known = field_checkers(Details)
    for name, value in details.items():
        if name not in known:
            raise DeclarationError(f"unknown detail {name!r}. Use one of: {', '.join(known)}.")
        fits, wanted = known[name]
        if not fits(value):
            require(name, value, wanted)
    if (valid := details.get("valid")) and not re.match(r"\s*([<>]=?|[!=]=)\s*[-+.\w]", valid):
        raise DeclarationError(f'valid={valid!r} is no comparison. Write it like "> 0".')
