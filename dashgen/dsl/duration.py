"""Prometheus durations, such as 5m or 1h30m."""

import re
from functools import lru_cache

MILLISECONDS = {"y": 31_536_000_000, "w": 604_800_000, "d": 86_400_000, "h": 3_600_000, "m": 60_000, "s": 1000, "ms": 1}
DAY = MILLISECONDS["d"] // 1000  # in seconds

_DURATION = re.compile("0|" + "".join(rf"(?:([0-9]{{1,18}}){unit})?" for unit in MILLISECONDS))
_LONGEST = 2**63 // 10**6  # Go counts nanoseconds in 64 bits, which is 292 years


@lru_cache(maxsize=256)
def parse_milliseconds(text: str) -> int | None:
    """The length of a duration, or None if Prometheus would refuse it."""
    found = _DURATION.fullmatch(text)
    if not text or not found:
        return None
    length = sum(int(count or 0) * size for count, size in zip(found.groups(), MILLISECONDS.values(), strict=True))
    return length if length <= _LONGEST else None


def milliseconds(text: str) -> int:
    """The length of a duration that is known to be valid. The empty text, as of an absent `for`, is 0."""
    length = parse_milliseconds(text or "0")
    if length is None:
        raise ValueError(f"{text[:40]!r} is no duration such as 5m or 1h30m")
    return length


def seconds(text: str) -> float:
    return milliseconds(text) / 1000


def format_duration(length: int) -> str:
    """Milliseconds in the largest units up to days: 5,400,000 is 1h30m."""
    parts = []
    for unit in ("d", "h", "m", "s", "ms"):
        count, length = divmod(length, MILLISECONDS[unit])
        if count:
            parts.append(f"{count}{unit}")
    return "".join(parts) or "0s"
