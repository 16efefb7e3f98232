"""Requests to the servers that the demo started. They speak plain HTTP on loopback, so no proxy is used."""

import json
import urllib.parse
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from dashgen.dsl.errors import DashgenError
from dashgen.net.access import Access
from dashgen.net.client import Failure, HttpClient, RequestFailed

MAX_REPLY_BYTES = 4 * 2**30
_HEADERS = {"Accept": "*/*", "Accept-Encoding": "identity"}  # on loopback, compressing only costs time
_FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def request(
    url: str, body: bytes | None = None, headers: Mapping[str, str] | None = None, timeout: float = 300
) -> bytes:
    """A GET, or a POST if there is a body."""
    method, content_type = ("GET", {}) if body is None else ("POST", _FORM)
    try:
        with closing(HttpClient(Access(url), timeout, {**_HEADERS, **content_type, **(headers or {})})) as http:
            response = http.request(method, "", data=body, max_bytes=MAX_REPLY_BYTES)
    except RequestFailed as error:
        reasons = {Failure.TIMEOUT: "timed out", Failure.TOO_LARGE: f"its reply is over {MAX_REPLY_BYTES >> 30} GiB"}
        reason = reasons.get(error.failure) or error.detail or "the connection broke"
        raise DashgenError(f"{url} did not answer: {reason}") from None
    if response.status >= 300:
        raise DashgenError(f"{url} answered {response.status}: {response.body[:2000].decode(errors='replace').strip()}")
    return response.body


def api(url: str, path: str, **parameters: object) -> Any:
    """The `data` of an answer from Prometheus's HTTP API."""
    body = urllib.parse.urlencode(parameters).encode() if parameters else None
    return json.loads(request(f"{url}/api/v1/{path}", body))["data"]
