"""Turns (name, labels, value) series into promtool's inputs."""

from tests.support.alert_cases import series


def always(*groups):
    return during(0, None, *groups)


def during(start, end, *groups):
    """The series exist from minute `start` up to `end`. A value may be a function of the minute."""
    ending = [] if end is None else [(end, None)]
    return [series(name, labels, (start, value), *ending) for group in groups for name, labels, value in group]


def step(minute, before, after):
    return lambda now: before if now < minute else after


def rising(per_minute):
    return lambda now: now * per_minute
