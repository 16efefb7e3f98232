"""Requests to the servers that the demo started. They are on loopback, so no proxy is ever used."""

import http.client
import json
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Mapping
from typing import Any

from dashgen.dsl.errors import DashgenError

_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def request(
    url: str, body: bytes | None = None, headers: Mapping[str, str] | None = None, timeout: float = 300
) -> bytes:
    try:
        with _OPENER.open(urllib.request.Request(url, body, dict(headers or {})), timeout=timeout) as response:
            return bytes(response.read())
    except urllib.error.HTTPError as error:
        with error:
            raise DashgenError(
                f"{url} answered {error.code}: {error.read(2000).decode(errors='replace').strip()}"
            ) from None
    except (OSError, http.client.HTTPException) as error:
        raise DashgenError(f"{url} did not answer: {error}") from None


def api(url: str, path: str, **parameters: object) -> Any:
    """The `data` of an answer from Prometheus's HTTP API."""
    body = urllib.parse.urlencode(parameters).encode() if parameters else None
    return json.loads(request(f"{url}/api/v1/{path}", body))["data"]
