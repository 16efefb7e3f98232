"""Stretches of time."""

from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    start: int  # Unix seconds
    end: int  # not included

    @property
    def length(self) -> int:
        return self.end - self.start


def merged(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start <= joined[-1].end:
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined


def inside(whole: Span, spans: Iterable[Span]) -> list[Span]:
    cut = (Span(max(span.start, whole.start), min(span.end, whole.end)) for span in merged(spans))
    return [span for span in cut if span.length > 0]


def outside(whole: Span, spans: Iterable[Span]) -> list[Span]:
    edges = [whole.start, *(edge for span in inside(whole, spans) for edge in span), whole.end]
    return [Span(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]
