"""Helper series: a query with a name, recorded in the rule file beside the alerts that read it."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from dashgen.dsl.arguments import require
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.lowered import CLUSTER, Context, Lowered, distinct_labels
from dashgen.dsl.origin import Origin, here
from dashgen.dsl.query import Labels, Lowering, Query
from dashgen.dsl.series import HOLD
from dashgen.dsl.site import Site
from dashgen.dsl.units import COUNT
from dashgen.expr.text import matcher_list, simplest_matcher
from dashgen.expr.tree import Binary, Call, Expr, Matcher, Number, Selector

_NAME = re.compile(r"[a-z][a-z0-9_]*(:[a-z0-9_]+)*")
_QUERY_FIELDS = tuple(each.name for each in fields(Query))


@dataclass(frozen=True, eq=False)
class Recording:
    """The rule that writes a helper series."""

    name: str
    about: str
    shape: Query  # has the labels, the unit and the sources of the series
    definition: Callable[[], Query]  # a function, since the query may read the series itself
    origin: Origin = field(default_factory=here)
    file: str = ""  # by default that of the exporter that it reads
    group: str = ""  # a named group, whose rules see the same scrapes and miss the same evaluations
    after: Recording | None = None  # it follows that rule in the same group
    subset_of: Recording | None = None  # it has all the series of that one that its readers could join

    def name_at(self, site: Site) -> str:
        """Sites that share a Prometheus differ in their prefix or in their selectors, so both are in the name."""
        prefix = site.grafana.uid_prefix.replace("-", "_")
        catalogs = [exporter.name for exporter in self.shape.exporters] or (site.catalogs or () if self.group else ())
        selectors = sorted(matcher for name in catalogs for matcher in site.catalog(name).selector)
        digest = "_" + hashlib.sha256(matcher_list(selectors).encode()).hexdigest()[:6] if selectors else ""
        return f"{'_' * prefix[0].isdigit()}{prefix}{digest}:{self.name}"

    def register(self, context: Context) -> str:
        """Notes that the series is read, so that its rule is written, and gives its name at the site."""
        name = self.name_at(context.site)
        # A series that reads its own past knows itself as it was before its rule was moved to another file or group.
        if (other := context.recordings.setdefault(name, self)).definition is not self.definition:
            reason = f"the helper series {self.name!r} is already declared at {other.origin}. Rename one of them."
            raise DeclarationError(reason, self.origin)
        return name


@dataclass(frozen=True, eq=False, kw_only=True)
class HelperSeries(Query):
    """As a query, the present value of the series."""

    recording: Recording = field(repr=False)
    matchers: tuple[Matcher, ...] = ()

    def derive(self, printer: Lowering, *others: Query, **changes: object) -> Query:
        return Query(**_fields_of(self)).derive(printer, *others, **changes)

    def having(self, label: str, regex: str, negate: bool = False) -> HelperSeries:
        require("the regex", regex, str)
        self._require([label])
        matchers = (*self.matchers, simplest_matcher(label, "!~" if negate else "=~", regex))
        return replace(self, printer=_reading(self.recording, matchers), matchers=matchers)

    def past(self, function: str, window: str, offset: str = "") -> Query:
        """avg, min, max, sum, count, last or present of its samples. Unlike over_time, it needs no subquery."""
        return self.derive(_reading(self.recording, self.matchers, f"{function}_over_time", window, offset))

    def changes(self, window: str) -> Query:
        return self.derive(_reading(self.recording, self.matchers, "changes", window), unit=COUNT)

    def latest(self) -> Query:
        """Its last value, which stands in while the exporter is silent."""
        return self.past("last", HOLD)

    def seen_now(self) -> Query:
        """Of a helper series from `last_seen`, the keys that its latest evaluation saw."""

        def lowering(context: Context, wanted: Labels) -> Lowered:
            stored = self.selector(context)
            fresh = Binary(">", stored, Binary("-", Call("timestamp", (stored,)), Number(1)))
            lowered = self.lower(context, wanted)
            return lowered.with_expr(fresh).grouped("max", lowered.stored_as)

        return self.derive(lowering)

    def in_fleet_file(self, group: str = "") -> HelperSeries:
        """The series, recorded in rules/fleet.yaml, in a rule group of its own if one is named. Call it before use."""
        return self._recorded_by(replace(self.recording, file="fleet", group=group))

    def recorded_after(self, other: HelperSeries) -> HelperSeries:
        """The series, recorded right after `other`. Groups run at different moments, and may see different scrapes."""
        return self._recorded_by(replace(self.recording, after=other.recording))

    def _as_subset_of(self, whole: HelperSeries) -> HelperSeries:
        return self._recorded_by(replace(self.recording, subset_of=whole.recording))

    def _recorded_by(self, recording: Recording) -> HelperSeries:
        return replace(self, recording=recording, printer=_reading(recording, self.matchers))

    def selector(self, context: Context) -> Selector:
        return _selector(self.recording, self.matchers, context)


def recorded(name: str, query: Query, about: str, carry: Labels | None = None) -> HelperSeries:
    """Record `query` under a name such as "acme_chip:busy". `about` is printed above the rule.

    The series has the query's key, and the labels that it can carry or those of them in `carry`.
    """
    return remembered(name, query, lambda _: query, about, carry)


def remembered(
    name: str, like: Query, step: Callable[[HelperSeries], Query], about: str, carry: Labels | None = None
) -> HelperSeries:
    """A helper series that reads its own past: `step` is given the series, and returns its next value.

    It has the labels and the unit of `like`.
    """
    require("the helper series' name", name, str)
    require("the helper series' query", like, Query)
    require("about", about, str)
    if not _NAME.fullmatch(name):
        raise DeclarationError(f'{name!r} cannot name a helper series. Write it like "acme_chip:busy".')
    like._require(carry or ())
    shape = like.derive(like.printer, carry=like.carry if carry is None else tuple(carry))
    recording = Recording(name, about, shape, lambda: definition)
    series = HelperSeries(**_fields_of(replace(shape, printer=_reading(recording, ()))), recording=recording)
    definition = step(series)
    require("the result of step", definition, Query)
    definition._require(shape.labels)
    return series


def _fields_of(query: Query) -> dict[str, Any]:
    return {name: getattr(query, name) for name in _QUERY_FIELDS}


def _selector(recording: Recording, matchers: tuple[Matcher, ...], context: Context) -> Selector:
    name = recording.register(context)
    return Selector((name,), (*matchers, *context.filters_on(recording.shape.labels)))


def _reading(
    recording: Recording, matchers: tuple[Matcher, ...], function: str = "", window: str = "", offset: str = ""
) -> Lowering:
    """Always aggregated: a server that several rulers write to adds labels of its own, such as the replica's."""

    def lowering(context: Context, wanted: Labels) -> Lowered:
        read: Expr = _selector(recording, matchers, context)
        if function and isinstance(read, Selector):
            read = Call(function, (Selector(read.names, read.matchers, window, offset),))
        names = distinct_labels(*recording.shape.key, *wanted, *context.kept)
        stored_as = {CLUSTER: (context.site.cluster_label,), **{name: (name,) for name in names}}
        return Lowered(read, stored_as).grouped("max", stored_as)

    return lowering
