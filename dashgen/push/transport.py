"""JSON over HTTP, with timeouts and bounded back-off."""

import itertools
import json
import ssl
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import requests

from dashgen.dsl.document import Json
from dashgen.push.access import Access
from dashgen.push.errors import PushError
from dashgen.push.reply import Reply, blocking_failure

MAX_REPLY_BYTES = 64 * 2**20  # four times Grafana's largest dashboard
MAX_DEPTH = 100
_BUSY = (429, 503)  # these pass with time, so they get more of it


@dataclass(frozen=True)
class Patience:
    timeout: float = 30  # seconds of silence before a request counts as lost
    tries: int = 4  # for a lost reply or a server error
    busy_seconds: float = 180  # of pauses for one request; a Cloud instance wakes in a minute or two
    longest_pause: float = 15
    sleep: Callable[[float], None] = time.sleep


class Transport:
    """Repeats writes too: a save is compare-and-swap, and folders have fixed uids, so none can act twice."""

    def __init__(
        self, session: requests.Session, access: Access, patience: Patience, on_wait: Callable[[str, float], None]
    ) -> None:
        self.access = access
        self._session = session
        self._patience = patience
        self._on_wait = on_wait

    def send(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: Json | None = None,
        before_retry: Callable[[], object] = lambda: None,
    ) -> Reply:
        patience = self._patience
        faults, waited, backoff = 0, 0.0, 1.0
        while True:
            pause = min(backoff, patience.longest_pause)
            try:
                reply = self._once(method, path, query, body)
            except (requests.RequestException, ValueError) as error:
                faults += 1
                reason = self._network_fault(error)
                if faults >= patience.tries:
                    raise PushError(
                        f"cannot reach {self.access.url} after {faults} tries: {reason}: "
                        "check the URL and the network, then push again"
                    ) from None
            else:
                if reply.status in _BUSY:
                    pause = max(pause, reply.retry_after)
                    again = waited + pause <= patience.busy_seconds
                    reason = f"Grafana is {'rate limiting' if reply.status == 429 else 'waking or busy'} ({reply})"
                else:
                    faults += 1
                    again = reply.status >= 500 and faults < patience.tries
                    reason = f"the server failed ({reply})"
                if not again:
                    if failure := blocking_failure(reply, self.access):
                        raise failure
                    return reply
            self._on_wait(reason, pause)
            patience.sleep(pause)
            waited += pause
            backoff *= 2
            before_retry()

    def _once(self, method: str, path: str, query: Mapping[str, Any] | None, body: Json | None) -> Reply:
        url = f"{self.access.url}/api{path}"
        with self._session.request(
            method, url, params=query, json=body, timeout=self._patience.timeout, allow_redirects=False, stream=True
        ) as response:
            data = bytearray()
            for chunk in response.iter_content(2**16):
                data += chunk
                if len(data) > MAX_REPLY_BYTES:
                    raise PushError(f"{url} sent more than {MAX_REPLY_BYTES // 2**20} MiB: check that it is Grafana")
        parsed = _parse(data, url)
        message = parsed.get("message", "") if isinstance(parsed, dict) else ""
        return Reply(
            response.status_code,
            parsed,
            message=" ".join(self.access.redact(str(message)).split())[:300],
            location=self.access.redact(response.headers.get("Location", "")),
            retry_after=_seconds_to_wait(response.headers.get("Retry-After", "")),
        )

    def _network_fault(self, error: BaseException) -> str:
        """Names a fault that may pass, and raises one that will not. Libraries' own texts quote URLs and headers."""
        causes = [error]
        while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
            causes.append(cause)
        url = self.access.url
        for cause in causes:
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise PushError(
                    f"the certificate of {url} is not trusted ({getattr(cause, 'verify_message', 'wrong name')}): "
                    "for a private CA set grafana.ca_file, and use a host name that the certificate has"
                ) from None
            if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError | ssl.SSLZeroReturnError):
                raise PushError(f"TLS with {url} failed ({cause.reason}): check that it serves HTTPS") from None
        if isinstance(error, ValueError):
            raise PushError(f"cannot make a request to {url}: check the URL and HTTPS_PROXY") from None
        if isinstance(error, requests.exceptions.ProxyError):
            return "the proxy in HTTPS_PROXY did not connect"
        if any(isinstance(cause, TimeoutError) for cause in causes):
            return f"no answer within {self._patience.timeout:g} s"
        return getattr(causes[-1], "strerror", None) or "the connection closed before a whole reply came"


def _parse(data: bytearray, url: str) -> Any:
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
