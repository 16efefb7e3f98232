"""Requests to Grafana's API, retried with back-off."""

import itertools
import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from dashgen.dsl.document import Json
from dashgen.net.client import Failure, HttpClient, RequestFailed
from dashgen.push.errors import PushError
from dashgen.push.reply import Reply, blocking_failure

MAX_REPLY_BYTES = 64 * 2**20  # four times Grafana's largest dashboard
MAX_DEPTH = 100
_BUSY = (429, 503)  # a rate limit or a start-up ends by itself, so these are retried for longer


@dataclass(frozen=True)
class RetryPolicy:
    tries: int = 4  # for a lost reply or a server error
    busy_seconds: float = 180  # all the pauses of one request; Grafana Cloud wakes in a minute or two
    longest_pause: float = 15
    sleep: Callable[[float], None] = time.sleep


class Transport:
    """Writes are retried too. None can act twice: a save names the version it replaces, and folder uids are fixed."""

    def __init__(self, http: HttpClient, retry: RetryPolicy, on_wait: Callable[[str, float], None]) -> None:
        self.access = http.access
        self._http = http
        self._retry = retry
        self._on_wait = on_wait

    def send(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: Json | None = None,
        before_retry: Callable[[], object] = lambda: None,
    ) -> Reply:
        retry = self._retry
        faults, waited, backoff = 0, 0.0, 1.0
        while True:
            pause = min(backoff, retry.longest_pause)
            try:
                reply = self._once(method, path, query, body)
            except RequestFailed as error:
                faults += 1
                reason = self._retry_reason(error, f"{self.access.url}/api{path}")
                if faults >= retry.tries:
                    raise PushError(
                        f"cannot reach {self.access.url} after {faults} tries: {reason}: "
                        "check the URL and the network, then push again"
                    ) from None
            else:
                if reply.status in _BUSY:
                    pause = max(pause, reply.retry_after)
                    again = waited + pause <= retry.busy_seconds
                    reason = f"Grafana is {'rate limiting' if reply.status == 429 else 'waking or busy'} ({reply})"
                else:
                    faults += 1
                    again = reply.status >= 500 and faults < retry.tries
                    reason = f"the server failed ({reply})"
                if not again:
                    if failure := blocking_failure(reply, self.access):
                        raise failure
                    return reply
            self._on_wait(reason, pause)
            retry.sleep(pause)
            waited += pause
            backoff *= 2
            before_retry()

    def _once(self, method: str, path: str, query: Mapping[str, Any] | None, body: Json | None) -> Reply:
        response = self._http.request(method, f"/api{path}", query=query, json=body, max_bytes=MAX_REPLY_BYTES)
        parsed = _parse(response.body, f"{self.access.url}/api{path}")
        return Reply(
            response.status,
            parsed,
            message=self.access.quote(parsed.get("message", "") if isinstance(parsed, dict) else ""),
            location=self.access.redirect_target(response.headers),
            retry_after=_seconds_to_wait(response.headers.get("Retry-After", "")),
        )

    def _retry_reason(self, error: RequestFailed, endpoint: str) -> str:
        """Describes a fault that is worth a retry, and raises PushError for any other."""
        url = self.access.url
        match error.failure:
            case Failure.TOO_LARGE:
                fatal = f"{endpoint} sent more than {MAX_REPLY_BYTES // 2**20} MiB: check that it is Grafana"
            case Failure.UNTRUSTED:
                fatal = (
                    f"the certificate of {url} is not trusted ({error.detail}): "
                    "for a private CA set grafana.ca_file, and use a host name that the certificate has"
                )
            case Failure.TLS:
                fatal = f"TLS with {url} failed ({error.detail}): check that it serves HTTPS"
            case Failure.BAD_REQUEST:
                fatal = f"cannot make a request to {url}: check the URL and HTTPS_PROXY"
            case Failure.PROXY:
                return "the proxy in HTTPS_PROXY did not connect"
            case Failure.TIMEOUT:
                return f"no answer within {self._http.timeout:g} s"
            case _:
                return error.detail or "the connection closed before a whole reply came"
        raise PushError(fatal) from None


def _parse(data: bytes, url: str) -> Any:
    too_deep = PushError(f"{url} sent JSON nested deeper than {MAX_DEPTH} levels: repair or delete that dashboard")
    try:
        parsed = json.loads(data)
    except ValueError:
        return None
    except RecursionError:
        raise too_deep from None
    level = [parsed]
    for _ in range(MAX_DEPTH):
        containers = (item.values() if isinstance(item, dict) else item for item in level if type(item) in (dict, list))
        if not (level := list(itertools.chain.from_iterable(containers))):
            return parsed
    raise too_deep


def _seconds_to_wait(retry_after: str) -> float:
    try:
        if retry_after.isdigit():
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
