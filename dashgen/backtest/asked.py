"""The parts of rules that the server evaluates, and ways to read them for only the devices that matter."""

from collections.abc import Callable

from dashgen.backtest.history import Answer, History
from dashgen.backtest.narrowing import narrowed, separating_labels
from dashgen.backtest.screening import screening_query, symptoms_of
from dashgen.backtest.steps import Step, drained, signature
from dashgen.backtest.values import ReplayClock, SeriesKey
from dashgen.expr.printer import one_line
from dashgen.expr.tree import Expr

MOST_NARROWINGS = 3  # of one query in a stretch; after these it is read whole
LONGEST_QUERY = 12_000  # characters; VictoriaMetrics refuses more than 16,384 bytes


class Asked(Step):
    """A query that the server answers."""

    def __init__(self, clock: ReplayClock, expr: Expr, partner: Step | None) -> None:
        super().__init__()
        self.expr, self.query = expr, one_line(expr)
        self.partner = partner  # if there is one, only series that match one of its own matter
        self.answer = Answer()
        self.refill: Callable[[int], None] | None = None  # may replace `answer`, from the given time on
        self._clock = clock

    def update(self) -> None:
        if self.refill:
            self.refill(self._clock.now)
        changes = self.answer.changes.pop(self._clock.now, {})
        if self._clock.now in self.answer.starts:
            changes = dict.fromkeys(self.values) | changes
        for key, value in changes.items():
            self.put(key, value)


class _Reading:
    """Naming devices in a query pays only while they are `few`."""

    def __init__(self, asked: Asked, history: History, few: int) -> None:
        self.asked, self._history, self._few = asked, history, few
        self._labels = separating_labels(asked.expr)

    def _whole(self, times: range) -> Answer:
        return self._history.read(self.asked.query, times)

    def _only(self, devices: set[SeriesKey], times: range) -> Answer:
        query = one_line(narrowed(self.asked.expr, self._labels, devices))
        return self._history.read(query, times) if len(query) <= LONGEST_QUERY else self._whole(times)


class ScreenedReading(_Reading):
    """Asks first which devices could have a result, and asks that ever more seldom while the answer is "many"."""

    def __init__(self, asked: Asked, history: History, few: int) -> None:
        super().__init__(asked, history, few)
        self._symptoms = symptoms_of(asked.expr)
        self._misses = 0  # in a row
        self._rest = 0  # stretches before it asks again

    def read(self, times: range) -> Answer:
        if self._rest or not self._symptoms:
            self._rest = max(0, self._rest - 1)
            return self._whole(times)
        question = screening_query(self._symptoms, self._labels, times[-1] - times[0])
        suspects = self._history.glance(one_line(question), times[-1])
        if suspects is None or len(suspects) > self._few or (suspects and not self._labels):
            self._rest, self._misses = 3**self._misses, self._misses + 1
            return self._whole(times)
        self._misses = 0
        return self._only(suspects, times) if suspects else Answer(starts={times[0]})


class ReadingOnDemand(_Reading):
    """Reads the right side of `and` or `unless` for a device once the left side has it."""

    def __init__(self, asked: Asked, history: History, few: int, partner: Step, take: Callable[[Answer], None]) -> None:
        super().__init__(asked, history, few)
        self._partner, self._changed, self._take = partner, partner.watch(), take
        self._device_of = signature(self._labels, keep=True)
        self.begin(range(0))
        asked.refill = self._refill

    def begin(self, times: range) -> None:
        self._times, self._narrowings, self._done = times, 0, False
        self._devices: set[SeriesKey] = set()
        self._changed.update(self._partner.values)

    def _refill(self, now: int) -> None:
        if not self._changed:
            return
        wanted = (self._device_of(key) for key in drained(self._changed) if key in self._partner.values)
        if self._done or not (new := set(wanted) - self._devices):
            return
        self._devices |= new
        self._narrowings += 1
        whole = self._narrowings > MOST_NARROWINGS or len(self._devices) > self._few
        rest = self._times[self._times.index(now) :]
        answer = self._whole(rest) if whole else self._only(self._devices, rest)
        self._done = whole or answer.unread is not None
        self._take(answer)
