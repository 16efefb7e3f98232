"""Two ways to read a server query for only the devices that matter."""

from collections.abc import Callable

from dashgen.backtest.history import Answer, History
from dashgen.backtest.narrowing import narrowed, separating_labels
from dashgen.backtest.screening import screening_query, symptoms_of
from dashgen.backtest.server_query import ServerQuery
from dashgen.backtest.steps import Step, drained, signature
from dashgen.backtest.values import SeriesKey
from dashgen.expr.printer import one_line

MOST_NARROWINGS = 3  # of one query in a stretch; after these it is read whole
LONGEST_QUERY = 12_000  # characters; VictoriaMetrics refuses more than 16,384 bytes


class _NarrowedReading:
    """Naming devices in a query pays only while they are few, so with more than `most_devices` it is read whole."""

    def __init__(self, asked: ServerQuery, history: History, most_devices: int) -> None:
        self.asked, self._history, self._most_devices = asked, history, most_devices
        self._labels = separating_labels(asked.expr)

    def _whole(self, times: range) -> Answer:
        return self._history.read(self.asked.query, times)

    def _only(self, devices: set[SeriesKey], times: range) -> Answer:
        query = one_line(narrowed(self.asked.expr, self._labels, devices))
        return self._history.read(query, times) if len(query) <= LONGEST_QUERY else self._whole(times)


class ScreenedReading(_NarrowedReading):
    """Asks first which devices could have a result, and asks that ever more seldom while the answer is "many"."""

    def __init__(self, asked: ServerQuery, history: History, most_devices: int) -> None:
        super().__init__(asked, history, most_devices)
        self._symptoms = symptoms_of(asked.expr)
        self._misses = 0  # screenings in a row that saved nothing
        self._skips = 0  # stretches before it screens again

    def read(self, times: range) -> Answer:
        if self._skips or not self._symptoms:
            self._skips = max(0, self._skips - 1)
            return self._whole(times)
        question = screening_query(self._symptoms, self._labels, times[-1] - times[0])
        suspects = self._history.try_instant(one_line(question), times[-1])
        if suspects is None or len(suspects) > self._most_devices or (suspects and not self._labels):
            self._skips, self._misses = 3**self._misses, self._misses + 1
            return self._whole(times)
        self._misses = 0
        return self._only(suspects, times) if suspects else Answer(starts={times[0]})


class ReadingOnDemand(_NarrowedReading):
    """Reads the right side of `and` or `unless` for a device once the left side has it."""

    def __init__(
        self, asked: ServerQuery, history: History, most_devices: int, partner: Step, take: Callable[[Answer], None]
    ) -> None:
        super().__init__(asked, history, most_devices)
        self._partner, self._changed, self._take = partner, partner.watch(), take
        self._device_of = signature(self._labels, keep=True)
        self.begin(range(0))
        asked.refill = self._refill

    def begin(self, times: range) -> None:
        self._times, self._narrowings, self._complete = times, 0, False
        self._devices: set[SeriesKey] = set()
        self._changed.update(self._partner.values)

    def _refill(self, now: int) -> None:
        if not self._changed:
            return
        wanted = (self._device_of(key) for key in drained(self._changed) if key in self._partner.values)
        if self._complete or not (new := set(wanted) - self._devices):
            return
        self._devices |= new
        self._narrowings += 1
        whole = self._narrowings > MOST_NARROWINGS or len(self._devices) > self._most_devices
        rest = self._times[self._times.index(now) :]
        answer = self._whole(rest) if whole else self._only(self._devices, rest)
        self._complete = whole or answer.unread is not None
        self._take(answer)
