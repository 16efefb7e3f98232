"""Helper series that remember: when something was first or last seen, a verdict, and what a counter has done."""

from math import inf

from dashgen.dsl.duration import seconds
from dashgen.dsl.helper_series import HelperSeries, recorded, remembered
from dashgen.dsl.lowered import Lowered
from dashgen.dsl.operators import compared_first
from dashgen.dsl.query import Labels, Query
from dashgen.dsl.series import Selectable
from dashgen.dsl.units import NONE, Unit
from dashgen.expr.tree import Binary, Call, Number

LOOKBACK = "25h"  # how long something that has gone is still missed
RULER_OUTAGE = "30m"  # a series copies itself forward from this far back, so it is lost if the rules stop for longer

_TIME = Call("time", ())


def current_time(query: Query) -> Query:
    """The time of the evaluation, for each series."""
    return (query * 0)._map(lambda low: (zero := low.at_scale()).with_expr(Binary("+", zero.expr, _TIME)), unit=NONE)


def newer_than(times: Query, duration: str) -> Query:
    """Of values that are times, those within the last `duration`."""
    return times._map(lambda lowered: _against_the_clock(lowered, ">", duration))


def older_than(times: Query, duration: str) -> Query:
    return times._map(lambda lowered: _against_the_clock(lowered, "<=", duration))


def _against_the_clock(times: Lowered, op: str, duration: str) -> Lowered:
    times = times.at_scale()
    then = Binary("-", _TIME, Number(seconds(duration))) if seconds(duration) else _TIME
    return times.with_expr(Binary(op, times.expr, then))


def last_seen(name: str, query: Query, about: str, keep: Query | None = None) -> HelperSeries:
    """When each key last had a series, with its labels of that time. Kept for LOOKBACK, or while `keep` has it."""

    def step(own: HelperSeries) -> Query:
        past = own.past("last", RULER_OUTAGE)
        kept = [] if keep is None else [past.only(keep)]
        return current_time(query).otherwise(newer_than(past, LOOKBACK), *kept).top(1, *query.key)

    return remembered(name, query.as_unit(NONE), step, about)


def first_seen(name: str, query: Query, about: str) -> HelperSeries:
    """Since when each key has had a series. An absence shorter than RULER_OUTAGE does not count."""

    def step(own: HelperSeries) -> Query:
        return (query.as_unit(NONE) * 0 + own.past("min", RULER_OUTAGE)).otherwise(current_time(query))

    return remembered(name, query.as_unit(NONE), step, about)


def held(name: str, condition: Query, reporting: Query, about: str, carry: Labels | None = None) -> Query:
    """The condition, whose last verdict stands for up to HOLD wherever `reporting` has no series.

    So a failed scrape neither restarts an alert's wait nor ends the alert. `reporting` is matched on its own key,
    and must have a series only while the condition has its data. Mind that in a gap in the data a sample stays
    visible for 5 minutes, which is longer than it stays in a short window.
    """

    def step(own: HelperSeries) -> Query:
        ended = _standing(own).only(reporting) - inf
        return condition._map(Lowered.at_scale).otherwise(
            ended.named("-Inf marks the end, but not while the exporter is silent.")
        )

    return _standing(remembered(name, condition, step, about, carry))


def _standing(verdicts: HelperSeries) -> Query:
    """Each key's last verdict, unless that is the -Inf which marks its end."""
    return (verdicts.latest() > -inf)._map(compared_first)


def held_rate(name: str, counter: Selectable, about: str, *more: str, unit: Unit | None = None) -> Query:
    """For each device and value of `more`, the rate over five minutes of a counter that is rising, held as by `held`.

    It is the slope of the samples. rate() would dip whenever a new pod starts a new series, and in a gap in the data.
    After a starting exporter's false 0 the slope is high for five minutes, so an alert on it must wait for longer.
    """
    rate = counter.slope("5m").per_device(*more)
    return held(name, (rate > 0)._map(compared_first).in_unit(unit or rate.unit), rate, about, carry=())


def new_events(name: str, counter: Selectable, window: str, about: str, *more: str) -> Query:
    """The count of each device whose counter has seen an event within `window`.

    A count that was there at first sight is no event, and nor is its return after a starting exporter's false 0.
    An event just after a reset is one, although the count may be lower than before.
    """
    zero = counter.over_time("max", "3m").per_device(*more).equals(0)
    zero = zero.only(counter.offset("3m").per_device(*more).equals(0))
    believed = counter.nonzero().per_device(*more).otherwise(zero.named("A 0 counts once it has lasted."))
    count = recorded(name, believed, about, carry=())
    return (count.latest() > 0).only(count.changes(window) > 0)
