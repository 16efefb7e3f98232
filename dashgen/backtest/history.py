"""Range queries, a few at a time, made smaller when the server asks for that. Answers are kept as their changes."""

import json
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from operator import itemgetter
from threading import Semaphore
from typing import Any, NamedTuple

from dashgen.backtest.spans import Span
from dashgen.backtest.values import NOW, SeriesKey, Value, key_of
from dashgen.dsl.document import Json
from dashgen.net.client import Failure, HttpClient, RequestFailed, Response

MAX_REPLY_BYTES = 24 * 2**20
RETRY_SECONDS = (1, 4)  # the waits before each new attempt, when the server is busy or away
MAX_RETRY_AFTER = 60

_OVER_A_LIMIT = re.compile(r"too (?:many|large|big|long)|exceed|\blimit\b|more than|timed? ?out|enough memory", re.I)
_Changes = dict[int, dict[SeriesKey, Value | None]]


class Unread(NamedTuple):
    span: Span
    reason: str


@dataclass
class Answer:
    changes: _Changes = field(default_factory=dict)  # by time; None ends a series
    starts: set[int] = field(default_factory=set)  # at these times `changes` lists every series, and others end
    unread: Unread | None = None  # always the end of the range
    warnings: set[str] = field(default_factory=set)


class _NoAnswer(Exception):
    """The server will not answer this query."""


class _TooLarge(_NoAnswer):
    pass


class _Unavailable(_NoAnswer):
    """It answers no query just now."""

    def __init__(self, reason: str, retry_after: int = 0) -> None:
        super().__init__(reason)
        self.retry_after = min(retry_after, MAX_RETRY_AFTER)


class History:
    def __init__(self, http: HttpClient, parallel: int = 1) -> None:
        self.url = http.access.url
        self.parallel = parallel
        self.requests = 0
        self._http, self._turn = http, Semaphore(parallel)
        self._sizes: dict[str, int] = {}  # for a query that was too large, the number of steps that it took
        self._outage: tuple[int, str] | None = None  # the end of the range in which it began, and the reason

    def try_instant(self, query: str, moment: int) -> set[SeriesKey] | None:
        """The series of an instant query that the caller can do without: None, unless one attempt gives them all.

        A range query of one step would not do, since VictoriaMetrics drops a point that is only seconds old.
        """
        if self._outage and self._outage[0] == moment:
            return None
        try:
            response = self._request("query", {"query": query, "time": moment})
            body = json.loads(response.body)
            whole = response.status == 200 and body["data"]["resultType"] == "vector" and not self._warnings(body)
            return {key_of(series["metric"]) for series in body["data"]["result"]} if whole else None
        except (_NoAnswer, ValueError, TypeError, LookupError, AttributeError, RecursionError):
            return None

    def read(self, query: str, times: range) -> Answer:
        answer, done = Answer(), 0
        size = 2 * self._sizes.pop(query, len(times))  # the limit may have been a passing one
        try:
            if self._outage and self._outage[0] == times[-1]:
                raise _NoAnswer(self._outage[1])  # do not press a failing server with this range's other queries
            while part := times[done : done + size]:
                try:
                    self._read_part(query, part, answer)
                    done += len(part)
                except _TooLarge:
                    if len(part) == 1:
                        raise
                    size = self._sizes[query] = (len(part) + 1) // 2
        except _NoAnswer as error:
            self._sizes.pop(query, None)
            self._outage = (times[-1], str(error)) if isinstance(error, _Unavailable) else self._outage
            answer.unread = Unread(Span(times[done], times[-1] + times.step), str(error))
        return answer

    def _read_part(self, query: str, times: range, answer: Answer) -> None:
        for wait in RETRY_SECONDS:
            try:
                return self._attempt(query, times, answer)
            except _Unavailable as error:
                time.sleep(max(wait, error.retry_after))
        return self._attempt(query, times, answer)

    def _attempt(self, query: str, times: range, answer: Answer) -> None:
        response = self._request(
            "query_range", {"query": query, "start": times[0], "end": times[-1], "step": times.step}
        )
        changes: _Changes = defaultdict(dict)

        def take(item: Json) -> Json | None:  # while the reply is parsed, so that samples never pile up as objects
            if not isinstance(item.get("metric"), dict):
                return item
            if item.get("values"):
                _add_changes(key_of(item["metric"]), item["values"], times, changes)
            return None

        try:
            body = json.loads(response.body, object_hook=take)
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
            body = None
        body = body if isinstance(body, dict) else {}
        data = body.get("data")
        if response.status != 200 or not isinstance(data, dict) or data.get("resultType") != "matrix":
            raise self._refusal(response, body)
        answer.changes |= changes
        answer.starts.add(times[0])
        answer.warnings |= self._warnings(body)

    def _warnings(self, body: Json) -> set[str]:
        warnings = body["warnings"][:3] if isinstance(body.get("warnings"), list) else []
        warnings += ["the response is partial"] * bool(body.get("isPartial"))
        return {self._http.access.quote(each) for each in warnings if "PromQL" not in str(each)}

    def _request(self, path: str, form: Json) -> Response:
        self.requests += 1
        try:
            with self._turn:
                return self._http.request("POST", f"/api/v1/{path}", data=form, max_bytes=MAX_REPLY_BYTES)
        except RequestFailed as error:
            if error.failure is Failure.TOO_LARGE:
                raise _TooLarge(f"the reply is over {MAX_REPLY_BYTES >> 20} MiB") from None
            if error.failure is not Failure.TIMEOUT:
                raise _Unavailable(error.detail or "the connection broke") from None
            late = f"no whole answer within {self._http.timeout:g} s; raise --timeout"
            raise (_Unavailable if form.get("start") == form.get("end") else _TooLarge)(late) from None

    def _refusal(self, response: Response, body: Json) -> _NoAnswer:
        status, text = response.status, response.body[:2000].decode(errors="replace")
        plain = "" if status == 200 or text.lstrip().startswith("<") else text
        words = self._http.access.quote(body.get("error") or plain) or "not the result of a range query"
        said = f"HTTP {status}: {words}"
        if status != 429 and (status in (413, 504) or _OVER_A_LIMIT.search(words)):
            return _TooLarge(said)
        if status in (400, 422):
            return _NoAnswer(said)
        wait = response.headers.get("Retry-After", "")
        return _Unavailable(said, int(wait) if re.fullmatch(r"[0-9]{1,6}", wait) else 0)


def _add_changes(key: SeriesKey, points: list[Any], times: range, changes: _Changes) -> None:
    first, last, step = round(points[0][0]), round(points[-1][0]), times.step
    if first not in times or last not in times:
        raise ValueError("samples at other times than those asked for")
    if last - first == (len(points) - 1) * step and len(set(map(itemgetter(1), points))) == 1:
        changes[first][key] = float(points[0][1])
    else:
        due = first
        previous: Value | None = None
        for moment, text in points:
            if moment != due:
                changes[due][key] = previous = None
                due = round(moment)
            number = float(text)
            if (value := NOW if number == moment else number) != previous:
                changes[due][key] = previous = value
            due += step
    if last != times[-1]:
        changes[last + step][key] = None
