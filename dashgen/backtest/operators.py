"""PromQL's binary operators and aggregates, as steps."""

import math
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

from dashgen.backtest.steps import DUPLICATE_SERIES, Derived, Groups, Step, signature
from dashgen.backtest.summaries import SUMMARIES, quantile
from dashgen.backtest.values import (
    NO_LABELS,
    ReplayClock,
    SeriesKey,
    Ticking,
    Value,
    as_float,
    key_of,
    shared_key,
    value_at,
)
from dashgen.expr.tree import COMPARISONS, Aggregate, Binary, Text

AGGREGATES = frozenset({*SUMMARIES, "group", "topk", "bottomk", "quantile", "count_values"})

_Results = Iterator[tuple[SeriesKey, Value]]


class PerSeries(Derived):
    """A function of one series' labels and value, and of scalars."""

    def __init__(
        self,
        clock: ReplayClock,
        operand: Step,
        function: Callable[..., tuple[SeriesKey, Value] | None],
        scalars: Sequence[Step] = (),
    ) -> None:
        super().__init__(clock, operand, *scalars)
        self.outdated = operand.watch()
        self._operand, self._function, self._scalars = operand, function, scalars
        self._scalar_changes = [scalar.watch() for scalar in scalars]

    def update(self) -> None:
        for changes in self._scalar_changes:
            if changes:
                changes.clear()
                self.outdated.update(self._operand.values)
        super().update()

    def results(self, source: SeriesKey) -> _Results:
        if (value := self._operand.values.get(source)) is not None:
            scalars = [scalar.values.get(NO_LABELS, math.nan) for scalar in self._scalars]
            if result := self._function(source, value, *scalars):
                yield result


def _operate(clock: ReplayClock, expr: Binary, left: Value, right: Value) -> Value | None:
    if expr.op not in COMPARISONS:
        return clock.calculate(expr.op, left, right)
    holds = clock.compare(expr.op, left, right)
    if expr.returns_bool:
        return float(holds)
    return None if not holds else left if expr.left.type == "vector" else right


def with_scalar(clock: ReplayClock, expr: Binary, left: Step, right: Step) -> Step:
    flipped = expr.right.type == "vector"

    def apply(key: SeriesKey, own: Value, scalar: Value) -> tuple[SeriesKey, Value] | None:
        value = _operate(clock, expr, scalar, own) if flipped else _operate(clock, expr, own, scalar)
        return None if value is None else (key, value)

    return PerSeries(clock, right, apply, [left]) if flipped else PerSeries(clock, left, apply, [right])


class VectorJoin(Derived):
    def __init__(self, clock: ReplayClock, expr: Binary, left: Step, right: Step) -> None:
        super().__init__(clock, left, right)
        self._expr, self._flipped = expr, expr.matching.group == "right"
        matched = signature(expr.matching.labels, expr.matching.on)
        self._many, self._one = (Groups(side, matched) for side in ((right, left) if self._flipped else (left, right)))
        self._own = signature(expr.matching.include, keep=False)
        self._included = signature(expr.matching.include, keep=True)

    def update(self) -> None:
        if self._many.pending or self._one.pending:
            self.outdated.update(self._many.refresh(), self._many.members_of(self._one.refresh().values()))
        super().update()

    def results(self, source: SeriesKey) -> _Results:
        group = self._many.group.get(source)
        if group is None or not (partners := self._one.members.get(group)):
            return
        if len(partners) > 1:
            self.doubts.add(DUPLICATE_SERIES)
        partner = min(partners, key=sorted) if len(partners) > 1 else next(iter(partners))
        own, other = self._many.values[source], self._one.values[partner]
        value = _operate(self.clock, self._expr, *((other, own) if self._flipped else (own, other)))
        if value is not None:
            yield shared_key(self._own(source) | self._included(partner)) if self._expr.matching.group else group, value


class SetOperation(Step):
    def __init__(self, expr: Binary, left: Step, right: Step) -> None:
        super().__init__(left, right)
        self._op = expr.op
        matched = signature(expr.matching.labels, expr.matching.on)
        self._left, self._right = Groups(left, matched), Groups(right, matched)
        # `or` passes the right side unless the left has the group; `and` and `unless` go the other way.
        self._passed, self._deciding = (self._right, self._left) if expr.op == "or" else (self._left, self._right)
        self._present: set[SeriesKey] = set()  # the groups of the deciding side

    def update(self) -> None:
        passed, deciding = self._passed, self._deciding
        if not (passed.pending or deciding.pending):
            return
        keys, decided = set(passed.refresh()), deciding.refresh()
        flipped = {group for group in decided.values() if (group in self._present) != (group in deciding.members)}
        self._present ^= flipped
        keys.update(passed.members_of(flipped), decided if self._op == "or" else ())
        for key in keys:
            if self._op == "or" and key in deciding.values:
                self.put(key, deciding.values[key])
            else:
                passes = (passed.group.get(key) in self._present) == (self._op == "and")
                self.put(key, passed.values.get(key) if passes else None)


class Aggregation(Derived):
    def __init__(self, clock: ReplayClock, expr: Aggregate, operand: Step, parameter: float) -> None:
        super().__init__(clock, operand)
        self._expr, self._parameter = expr, parameter
        self._groups = Groups(operand, signature(expr.labels, not expr.without))

    def update(self) -> None:
        if self._groups.pending:
            self.outdated.update(self._groups.refresh().values())
        super().update()

    def results(self, source: SeriesKey) -> _Results:
        if not (members := self._groups.members.get(source)):
            return
        op, values = self._expr.op, self._groups.values
        if op in ("count", "group"):
            yield source, float(len(members) if op == "count" else 1)
        elif op in ("max", "min"):
            yield source, values[self._ranked(members, op == "max", break_ties=False)[0]]
        elif op in ("topk", "bottomk"):
            best = self._ranked(members, op == "topk", break_ties=True)[: max(0, int(self._parameter))]
            yield from ((key, values[key]) for key in best)
        else:
            numbers = [self.clock.number(values[key]) for key in members]
            if isinstance(label := self._expr.parameter, Text):  # count_values
                texts = [_as_label(number) for number in numbers]
                for text in set(texts):
                    yield key_of(dict(source) | {label.value: text}), float(texts.count(text))
            elif op == "quantile":
                yield source, quantile(self._parameter, numbers)
            else:
                yield source, as_float(SUMMARIES[op], numbers)

    def _ranked(self, members: set[SeriesKey], highest_first: bool, break_ties: bool) -> list[SeriesKey]:
        if len(members) == 1:
            return list(members)
        values, now = self._groups.values, self.clock.now
        numbers = {key: value_at(values[key], now) for key in members}
        ticking = [numbers[key] for key in members if isinstance(values[key], Ticking)]
        fixed = (numbers[key] for key in members if not isinstance(values[key], Ticking))
        if ticking and (slowest := min(ticking)) and any(slowest <= number < math.inf for number in fixed):
            self.clock.recheck()  # the clock has yet to overtake one
        sign = -1 if highest_first else 1
        ordered = sorted(members, key=sorted) if break_ties else members
        return sorted(ordered, key=lambda key: (math.isnan(numbers[key]), sign * numbers[key]))


def _as_label(number: float) -> str:
    if math.isfinite(number):
        return f"{Decimal(repr(number)).normalize():f}"
    return "NaN" if math.isnan(number) else "+Inf" if number > 0 else "-Inf"
