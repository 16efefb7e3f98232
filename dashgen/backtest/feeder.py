"""Feeds a ruler with the server's answers, one stretch of time after another."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from multiprocessing.pool import ThreadPool

from dashgen.backtest.history import Answer, History, Unread
from dashgen.backtest.readings import ReadingOnDemand, ScreenedReading
from dashgen.backtest.ruler import Ruler
from dashgen.backtest.server_query import ServerQuery


class Feeder:
    def __init__(self, ruler: Ruler, history: History, most_devices: int) -> None:
        """A query that would name more than `most_devices` is read whole."""
        self.failures: dict[str, list[Unread]] = {alert.rule.name: [] for alert in ruler.alerts}
        self._ruler, self._parallel = ruler, history.parallel
        self._screened = [ScreenedReading(asked, history, most_devices) for asked in ruler.asked if not asked.partner]
        self._on_demand = [
            ReadingOnDemand(asked, history, most_devices, asked.partner, partial(self._take, asked))
            for asked in ruler.asked
            if asked.partner
        ]

    def run(self, stretches: Sequence[range], progress: Callable[[float], None]) -> None:
        with ThreadPool(self._parallel) as pool:  # unlike an executor, it does not make Ctrl-C wait for replies

            def ask(times: range) -> Iterator[Answer]:
                return pool.imap(partial(ScreenedReading.read, times=times), self._screened)

            answers = ask(stretches[0])
            for index, times in enumerate(stretches):
                for alert in self._ruler.alerts:
                    alert.unread.clear()
                for number, (reading, answer) in enumerate(zip(self._screened, answers, strict=True)):
                    progress((index + number / len(self._screened)) / len(stretches))
                    self._take(reading.asked, answer)
                if index + 1 < len(stretches):
                    answers = ask(stretches[index + 1])  # the server works on it while this one is evaluated
                for waiting in self._on_demand:
                    waiting.begin(times)
                self._ruler.evaluate(times)

    def _take(self, asked: ServerQuery, answer: Answer) -> None:
        asked.answer = answer
        asked.doubts.update(f"the server warned: {warning}" for warning in answer.warnings)
        if answer.unread:
            asked.doubts.add("part of its data could not be read")
            for alert in (alert for alert in self._ruler.alerts if asked in alert.upstream()):
                alert.unread.append(answer.unread.span)
                self.failures[alert.rule.name].append(answer.unread)
