"""Prometheus's remote write protocol: just enough Protobuf and Snappy to send samples and stale markers."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache

from dashgen.demo.client import request
from dashgen.demo.sim.fleet import Labels, Values
from dashgen.dsl.errors import DashgenError

STALE = struct.pack("<Q", 0x7FF0000000000002)  # the NaN that ends a series
BATCH_BYTES = 4 * 2**20
_OVERTAKEN = ("out of order sample", "duplicate sample for timestamp")  # Prometheus's words
_HEADERS = {
    "Content-Type": "application/x-protobuf",
    "Content-Encoding": "snappy",
    "X-Prometheus-Remote-Write-Version": "0.1.0",
}


@lru_cache(maxsize=8192)
def _varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*encoded, number])


def _field(number: int, payload: bytes) -> bytes:
    return _varint(number << 3 | 2) + _varint(len(payload)) + payload


@lru_cache(maxsize=8192)
def _label(name: str, value: str) -> bytes:
    return _field(1, _field(1, name.encode()) + _field(2, value.encode()))


def _sample(time: float, value: bytes) -> bytes:
    return _field(2, b"\x09" + value + b"\x10" + _varint(round(time * 1000)))


def stale_marker(time: float) -> bytes:
    return _sample(time, STALE)


class SampleEncoder:
    """Encodes many series' values at the same times, with one call into C for each."""

    def __init__(self, times: Sequence[float]) -> None:
        # Only the values differ between series, so what lies between them is encoded once.
        self._gaps = [b""]
        for time in times:
            sample = _sample(time, bytes(8))
            self._gaps[-1] += sample[:3]
            self._gaps.append(sample[11:])
        self._layout = struct.Struct("<" + "d".join(f"{len(gap)}s" for gap in self._gaps))
        self._parts: list[bytes | float] = [part for gap in self._gaps for part in (gap, 0.0)][:-1]

    def samples(self, values: Values) -> bytes:
        if not isinstance(values, list):
            return struct.pack("<d", values).join(self._gaps)
        self._parts[1::2] = values
        return self._layout.pack(*self._parts)


class EncodedLabels:
    """Encoded labels, in the sorted order that Prometheus needs, with a gap for the metric's name."""

    def __init__(self, labels: Labels) -> None:
        ordered = sorted(labels.items())
        self._before = b"".join([_label(name, value) for name, value in ordered if name < "__name__"])
        self._after = b"".join([_label(name, value) for name, value in ordered if name > "__name__"])

    def series(self, name: str, samples: Iterable[bytes]) -> bytes:
        return _field(1, b"".join([self._before, _label("__name__", name), self._after, *samples]))


def _snappy(data: bytes) -> bytes:
    """One literal and no compression, which loopback does not need."""
    return _varint(len(data)) + b"\xfc" + struct.pack("<I", len(data) - 1) + data


def _batches(series: Iterable[bytes]) -> Iterator[bytes]:
    batch = bytearray()
    for each in series:
        batch += each
        if len(batch) >= BATCH_BYTES:
            yield bytes(batch)
            batch.clear()
    if batch:
        yield bytes(batch)


def send(url: str, series: Iterable[bytes]) -> None:
    """Write to the server at `url`, encoding the next batch while it stores the last."""
    with ThreadPoolExecutor(1) as sender:
        pending: Future[bytes] | None = None
        for batch in _batches(series):
            if pending:
                pending.result()
            pending = sender.submit(request, f"{url}/api/v1/write", _snappy(batch), _HEADERS)
        if pending:
            pending.result()


def send_unless_overtaken(url: str, markers: Sequence[bytes]) -> None:
    """Write stale markers beside live scrapes and rules. A series that they have written since needs none."""
    try:
        send(url, markers)
    except DashgenError as error:
        if not any(reason in str(error) for reason in _OVERTAKEN):
            raise
        # Prometheus drops the whole request, and does not say which series it refused.
        if half := len(markers) // 2:
            send_unless_overtaken(url, markers[:half])
            send_unless_overtaken(url, markers[half:])
