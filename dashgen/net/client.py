"""One request and its whole reply. Credentials go to the named server and to no one else."""

import ssl
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import requests
from requests.utils import get_environ_proxies
from urllib3 import Timeout

from dashgen.net.access import Access
from dashgen.net.adapter import DeadlineAdapter
from dashgen.net.trust import trusted_cas


class Failure(Enum):
    UNTRUSTED = auto()  # the certificate
    TLS = auto()  # the handshake failed in a way that will not pass
    TLS_CLOSED = auto()  # the server hung up, which may pass
    BAD_REQUEST = auto()  # the URL or the proxy's address cannot be used
    PROXY = auto()
    TIMEOUT = auto()
    CONNECTION = auto()
    TOO_LARGE = auto()


class RequestFailed(Exception):
    """No whole reply came. Each command words this itself, since the libraries' texts quote URLs and headers."""

    def __init__(self, failure: Failure, detail: str = "") -> None:
        super().__init__(failure.name)
        self.failure = failure
        self.detail = detail  # from the operating system or OpenSSL, so safe to print


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes


class _NoRedirects(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        return None  # following would turn a save into a GET, perhaps on another host


class HttpClient:
    def __init__(
        self,
        access: Access,
        timeout: float,
        headers: Mapping[str, str] | None = None,
        ca_file: str = "",
        ca_option: str = "",
    ) -> None:
        """`timeout` is in seconds, from connecting to a reply's last byte. `ca_option` names `ca_file` in errors."""
        self.access = access
        self.timeout = timeout
        self._session = session = _NoRedirects()
        session.trust_env = False  # or .netrc would replace the token
        session.headers.update({"Accept": "application/json", "User-Agent": "dashgen", **(headers or {})})
        if access.authorization:
            session.headers["Authorization"] = access.authorization
        session.mount("http://", DeadlineAdapter(None))
        if access.url.startswith("https:"):  # a proxy only tunnels HTTPS, but would read plain HTTP's credentials
            session.proxies = get_environ_proxies(access.url)
            session.mount("https://", DeadlineAdapter(trusted_cas(ca_file, ca_option)))

    def close(self) -> None:
        self._session.close()

    def request(
        self,
        method: str,
        path: str,
        *,
        max_bytes: int,
        query: Mapping[str, Any] | None = None,
        data: Mapping[str, Any] | bytes | None = None,
        json: Any = None,
    ) -> Response:
        """Returns a reply of any status, or raises RequestFailed. A mapping as `data` is sent as a form."""
        timeout: Any = Timeout(total=self.timeout)  # the reply gets what connecting and sending have left
        body = bytearray()
        try:
            with self._session.request(
                method, self.access.url + path, query, data, json=json, timeout=timeout, stream=True
            ) as response:
                for chunk in response.iter_content(2**16):
                    body += chunk
                    if len(body) > max_bytes:
                        raise RequestFailed(Failure.TOO_LARGE)
        except (OSError, ValueError) as error:
            raise _classified(error) from None
        return Response(response.status_code, response.headers, bytes(body))


def _classified(error: BaseException) -> RequestFailed:
    causes = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return RequestFailed(Failure.UNTRUSTED, getattr(cause, "verify_message", "wrong name"))
        if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError | ssl.SSLZeroReturnError):
            return RequestFailed(Failure.TLS, str(cause.reason))
    if isinstance(error, ValueError):
        return RequestFailed(Failure.BAD_REQUEST)
    if isinstance(error, requests.exceptions.ProxyError):
        return RequestFailed(Failure.PROXY)
    if isinstance(error, requests.Timeout) or any(isinstance(cause, TimeoutError) for cause in causes):
        return RequestFailed(Failure.TIMEOUT)
    in_tls = any(isinstance(cause, ssl.SSLError) for cause in causes)
    return RequestFailed(
        Failure.TLS_CLOSED if in_tls else Failure.CONNECTION, getattr(causes[-1], "strerror", "") or ""
    )
