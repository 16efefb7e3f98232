"""One story under failed scrapes, a gap in the data and a restart of each target. Series are (name, labels, value)."""

from tests.rules.stored_inputs import always
from tests.support.alert_cases import Case, quiet

ONSET = 10  # the minute at which the stories' faults start
FIRING = range(ONSET + 30, 76)
OUTAGES = (ONSET + 4, 50)  # while the alert waits, and while it fires


def between(start, end, *groups):
    def limited(value):
        return lambda now: _at(value, now) if start <= now and (end is None or now < end) else None

    return [(name, labels, limited(value)) for group in groups for name, labels, value in group]


def survives(alert, story, stored, labels, undisturbed=()):
    """The alert fires within 30 minutes of ONSET, once and without a break."""
    for how, series in _disturbances(stored):
        yield Case(
            alert,
            f"{story}, {how}",
            always(series, undisturbed),
            {ONSET - 1: []} | {minute: [labels] for minute in FIRING},
        )


def stays_quiet(alert, story, stored):
    for how, series in _disturbances(stored):
        yield quiet(alert, f"{story}, {how}", always(series), until=FIRING[-1])


def _disturbances(stored):
    targets = sorted({labels["instance"] for _, labels, _ in stored})
    yield "failed scrapes", [_failing(each, targets.index(each[1]["instance"])) for each in stored]
    for start in OUTAGES:
        yield f"a gap at {start}", [_without(each, range(start, start + 8)) for each in stored]
    for target in targets:
        own = [each for each in stored if each[1]["instance"] == target]
        if any(name == "up" and _at(value, FIRING[-1]) == 1 for name, _, value in own):
            others = [each for each in stored if each not in own]
            for start in OUTAGES:
                yield f"{target} restarts at {start}", others + _restarted(own, start)


def _at(value, now):
    return value(now) if callable(value) else value


def _without(series, minutes):
    name, labels, value = series
    return name, labels, lambda now: None if now in minutes else _at(value, now)


def _failing(series, phase):
    name, labels, value = series

    def scraped(now):
        reading = _at(value, now)
        return reading if reading is None or now % 3 != phase % 3 else 0 if name == "up" else None

    return name, labels, scraped


def _restarted(own, start):
    """A pod with another name and address takes five minutes to answer."""
    old = next(labels for name, labels, _ in own if name == "up")
    renamed = {(key, old[key]): f"new-{old[key]}" for key in ("instance", "pod")}
    new = [(name, {k: renamed.get((k, v), v) for k, v in labels.items()}, value) for name, labels, value in own]
    up = [(name, labels, lambda now: int(now >= start + 5)) for name, labels, _ in new if name == "up"]
    served = [each for each in new if each[0] != "up"]
    return between(0, start, own) + between(start, None, up) + between(start + 5, None, served)
