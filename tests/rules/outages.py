"""Puts an alert's case through failed scrapes and a gap in the data."""

from dataclasses import replace

GAP = range(45, 53)


def through_outages(case):
    """Every third scrape fails, and later 8 minutes are missing. A fault from minute 10 fires from 40, unbroken."""
    (alerts,) = case.expect.values()
    return replace(
        case,
        story="through failed scrapes and a gap",
        series=[_interrupted(each) for each in case.series],
        expect=dict.fromkeys(range(40, 75), alerts),
    )


def _interrupted(series):
    failed = 0 if series.selector.startswith("up{") else None

    def sampled(value):
        def at(minute):
            if minute in GAP:
                return None
            return failed if minute % 3 == 2 else value(minute) if callable(value) else value

        return at

    return replace(series, changes=[(start, sampled(value)) for start, value in series.changes])
