"""What can be asked of a metric. `per` and its kin turn a selection into a query."""

from __future__ import annotations

from dataclasses import dataclass, replace

from dashgen.dsl import units
from dashgen.dsl.arguments import require
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.lowered import Context
from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.query import Labels, Query, distinct
from dashgen.dsl.selection import RATE_WINDOW, SPELLING, UNSCALED, Selection, lower_selection, stored_labels
from dashgen.dsl.stored import stored_series
from dashgen.expr.text import simplest_matcher
from dashgen.expr.tree import Matcher

HOLD = "15m"  # how long the last reading stands in: longer than a restart or a gap in the data, with failed scrapes


class Selectable:
    @property
    def selection(self) -> Selection:
        raise NotImplementedError

    def where(self, **labels: str) -> Series:
        return self._matched("=", labels)

    def matching(self, **regexes: str) -> Series:
        return self._matched("=~", regexes)

    def excluding(self, **regexes: str) -> Series:
        return self._matched("!~", regexes)

    def _matched(self, op: str, values: dict[str, str]) -> Series:
        for label, value in values.items():
            require(f"the value of {label}", value, str)
        added = tuple(simplest_matcher(label, op, value) for label, value in values.items())
        own = self.selection
        fallbacks = tuple(replace(other, matchers=(*other.matchers, *added)) for other in own.fallbacks)
        return Series(replace(own, matchers=(*own.matchers, *added), fallbacks=fallbacks))

    def or_else(self, *others: Selectable) -> Series:
        """Other metrics with the same labels, each of which stands in where those before it have no series.

        It is far shorter than `otherwise` of their queries. Functions and offsets apply to all of them.
        """
        fallbacks = tuple(other.selection for other in others)
        if (
            any(each.function or each.offset or each.fallbacks or each.paired for each in fallbacks)
            or self.selection.paired
        ):
            raise DeclarationError("or_else takes plain metrics, with matchers at most. Apply functions after it.")
        return Series(replace(self.selection, fallbacks=(*self.selection.fallbacks, *fallbacks)))

    def share_of(self, whole: Metric) -> Series:
        """Each series over the one of `whole` that has the same labels, where that is above 0.

        It is half as long as dividing their queries, since the labels are worked out once.
        """
        if [each.unit for each in whole.exposed] != [each.unit for each in self.selection.metric.exposed]:
            raise DeclarationError(f"share_of needs two metrics in one unit. Divide by {whole.name}'s query instead.")
        return self._paired("/", whole)

    def while_nonzero(self, other: Metric) -> Series:
        """The series for which `other` has one with the same labels and a value above 0."""
        return self._paired("and", other)

    def where_missing(self, other: Metric) -> Series:
        """The series for which `other` has none with the same labels. A rare fallback costs far less this way."""
        return self._paired("unless", other)

    def _paired(self, op: str, other: Metric) -> Series:
        own = self.selection
        alike = [each.labels for each in own.metric.exposed] == [each.labels for each in other.exposed]
        if not alike or own.fallbacks or own.paired:
            raise DeclarationError(
                f"{own.metric.name} and {other.name} must be two plain metrics with the same labels in every version. "
                "Join their queries instead."
            )
        return Series(replace(own, paired=(op, other)))

    def rate(self, window: str = RATE_WINDOW) -> Series:
        return self._ranged("rate", window)

    def increase(self, window: str) -> Series:
        return self._ranged("increase", window)

    def over_time(self, function: str, window: str) -> Series:
        """avg, min, max, sum, count, last or present, of each stored series."""
        return self._ranged(f"{function}_over_time", window)

    def latest(self) -> Series:
        """The last reading of each series, which stands in for a failed scrape, so that an alert's wait goes on.

        A series that has ended, as one does with its pod, still counts for HOLD. So use current_reading for a
        value that rises and falls, and never add up such series.
        """
        return self.over_time("last", HOLD)

    def changes(self, window: str) -> Series:
        return self._ranged("changes", window)

    def slope(self, window: str) -> Series:
        """The change a second, by a straight line through the samples."""
        return self._ranged("deriv", window)

    def _ranged(self, function: str, window: str) -> Series:
        require("the window", window, str)
        if self.selection.function:
            raise DeclarationError(f"{function} of {self.selection.function} needs a query: call .per(...) between.")
        return Series(replace(self.selection, function=function, window=window))

    def nonzero(self) -> Series:
        """Drop the zeros before grouping, which is far cheaper than afterwards where most series are 0."""
        return Series(replace(self.selection, condition="> 0"))

    def offset(self, duration: str) -> Series:
        require("the offset", duration, str)
        return Series(replace(self.selection, offset=duration))

    def per(self, *key: str, carry: Labels = (), merge: str = "max") -> Query:
        """One series for each value of `key`. Copies, such as a second scrape or a replica, are merged."""
        for name in key:
            require("each label", name, str)
        selection = self.selection
        metric = selection.metric
        exporter = metric.exporter
        if set(exporter.device_key) <= set(key):
            own = {label for exposed in metric.exposed for label in exposed.labels}
            carry = distinct(carry, (name for name in exporter.device_labels if exporter.label(name) or name in own))
        unit = dict.fromkeys(("rate", "deriv"), metric.unit.per_second) | dict.fromkeys(UNSCALED, units.COUNT)
        read = [each.metric for each in (selection, *selection.fallbacks)]
        own_unit = unit.get(selection.function, metric.unit)
        if selection.paired:
            read.append(selection.paired[1])
            own_unit = units.RATIO if selection.paired[0] == "/" else own_unit
        highest_by = (lambda by: self.per(*by, SPELLING, carry=(*key, *carry))) if merge == "max" else None
        return Query(
            lambda context, wanted: lower_selection(selection, key, wanted, merge, context),
            key,
            tuple(name for name in carry if name not in key),
            units.COUNT if merge in ("group", "count") else own_unit,
            distinct(*((each, each.only_with) if each.only_with else (each,) for each in read)),
            (exporter,),
            highest_by=None if selection.fallbacks else highest_by,
        )

    def per_device(self, *more: str, carry: Labels = (), merge: str = "max") -> Query:
        """One series for each physical device and value of `more`, its parts put together as the metric declares."""
        metric = self.selection.metric
        key = (*metric.exporter.device_key, *more)
        combined = next(filter(None, (each.metric.parts for each in (self.selection, *self.selection.fallbacks))), "")
        if not (combined and metric.exporter.part_key):
            return self.per(*key, carry=carry, merge=merge)
        parts = self.per_part(*more, carry=carry, merge=merge)
        return parts.sum(*key, carry=carry) if combined == "sum" else parts.avg(*key, carry=carry)

    def per_part(self, *more: str, carry: Labels = (), merge: str = "max") -> Query:
        """One series for each part of a divided device, and for each whole one."""
        exporter = self.selection.metric.exporter
        return self.per(*exporter.device_key, *exporter.part_key, *more, carry=carry, merge=merge)

    def per_holder(self, *more: str, carry: Labels = (), merge: str = "max") -> Query:
        """One series for each device or part and each pod that holds it. Free devices are left out."""
        metric = self.selection.metric
        held = self.per_part("namespace", "pod", *more, carry=(*carry, "instance"), merge=merge).having("pod", ".+")
        # A free device takes the exporter's own pod label from the scrape, and `up` has that label too.
        exporters = stored_series("up", ("instance", "pod"), matchers=lambda context: [Matcher("pod", "!=", "")])
        not_the_exporter = held.unless(exporters)

        def choose(context: Context) -> Query:
            return not_the_exporter if "pod" in stored_labels(metric, "pod", context.site) else held

        return held.depending(choose)

    def current_reading(self, *more: str, doubt: str = "min") -> Query:
        """Each device's value now, or else its latest. `doubt` chooses among the series that have ended lately."""
        return self.per_device(*more).otherwise(self.latest().per_device(*more, merge=doubt))

    def growth(self, window: str, *more: str) -> Query:
        """How far each device's counter has risen. Unlike increase(), it is exact and survives a change of pod."""
        return self.per_device(*more) - self.over_time("min", window).per_device(*more, merge="min")

    def device_rate(self, *more: str) -> Query:
        """Each device's rate over five minutes. rate() dips whenever a new pod starts a new series; this does not."""
        risen = self.per_device(*more) - self.offset("5m").per_device(*more)
        return ((risen >= 0) / 300).as_unit(self.selection.metric.unit.per_second)


@dataclass(frozen=True)
class Series(Selectable):
    selected: Selection

    @property
    def selection(self) -> Selection:
        return self.selected


class Metric(MetricFacts, Selectable):
    @property
    def selection(self) -> Selection:
        return Selection(self)

    def served_with(self, marker: MetricFacts) -> Metric:
        """This name as a second source serves it: on the targets that have `marker`, in place of its `only_with`."""
        require("the marker", marker, MetricFacts)
        return replace(self, only_with=marker, target=marker.target)
