"""The reading half of Prometheus's HTTP API."""

import json
import re
import ssl
import time
from collections.abc import Callable, Mapping
from typing import Any

import requests

from dashgen.doctor.access import CREDENTIALS, header_value
from dashgen.dsl.document import Json
from dashgen.dsl.errors import DashgenError, UsageError
from dashgen.dsl.site import GrafanaSettings
from dashgen.push.access import Access
from dashgen.push.session import open_session

MAX_REPLY_BYTES = 48 * 2**20
_BASE_URL = "give the URL that comes before /api/v1, with its sub-path (Mimir: /prometheus)"


class Refused(DashgenError):
    """The server answered, but not with what was asked for."""


class Client:
    def __init__(self, access: Access, tenant: str = "", ca_file: str = "", timeout: float = 60) -> None:
        self.url = access.url
        self.requests = 0
        self.warnings: dict[str, None] = {}  # the server's, such as a store that did not answer
        self._access = access
        self._timeout = timeout
        try:
            self._session = open_session(access, GrafanaSettings(ca_file=ca_file))
        except UsageError as error:
            raise UsageError(str(error).replace("grafana.ca_file", "--ca-file")) from None
        if tenant:
            self._session.headers["X-Scope-OrgID"] = header_value(tenant, "--tenant")

    def close(self) -> None:
        self._session.close()

    def get(self, path: str, **parameters: str | float) -> Any:
        return self._data("GET", path, parameters, None)

    def query(self, expr: str, at: float | None, each: Callable[[dict[str, str], list[float]], None]) -> None:
        """Calls `each` with the labels of a series, and its value or, for a range, its timestamps.

        Series are handed over while the reply is parsed, so that they never pile up as objects.
        """

        def take(item: Json) -> Json | None:
            labels = item.get("metric")
            if not isinstance(labels, dict):
                return item
            try:
                numbers = [float(t) for t, _ in item["values"]] if "values" in item else [float(item["value"][1])]
            except (LookupError, TypeError, ValueError, OverflowError):
                raise self._not_the_api("a series without samples") from None
            if not all(type(value) is str for value in labels.values()):
                raise self._not_the_api("labels that are not text")
            each(labels, numbers)
            return None

        data = self._data("POST", "query", {"query": expr} | ({} if at is None else {"time": at}), take)
        if not isinstance(data, dict) or not isinstance(data.get("result", ()), list | None):
            raise self._not_the_api("no query result")

    def quote(self, text: object) -> str:
        """The server's words, short and without our credentials."""
        return " ".join(self._access.redact(str(text)).split())[:300]

    def _data(self, method: str, path: str, form: Mapping[str, Any], hook: Callable[[Json], Any] | None) -> Any:
        response, text = self._fetch(method, path, form)
        status = response.status_code
        try:
            body = json.loads(text, object_hook=hook)
        except (ValueError, RecursionError):
            body = None
        if not isinstance(body, dict):
            body = {}
        if status == 200 and body.get("status") == "success" and "data" in body:
            if isinstance(warnings := body.get("warnings"), list):
                self.warnings |= dict.fromkeys(map(self.quote, warnings[:3]))
            return body["data"]

        page = text.lstrip("\ufeff \r\n\t").startswith("<")
        words = self.quote(body.get("error") or body.get("message") or ("" if page else text))
        said = f"HTTP {status}: {words}" if words else f"HTTP {status}"
        if 300 <= status < 400:
            # The query and userinfo of a login redirect can hold secrets.
            place = re.sub(r"//[^/]*@", "//", re.split(r"[?#]", response.headers.get("Location", ""))[0])
            raise Refused(f"{self.url} redirects to {self.quote(place)}, and no redirect is followed: {_BASE_URL}")
        if status in (401, 403):
            verb = "check" if self._access.authorization else "set"
            raise Refused(f"{self.url} refused access ({said}): {verb} {CREDENTIALS}, and --tenant if it has tenants")
        if status == 429 or (status >= 500 and status != 501):  # 501: it takes no POST, so it is no Prometheus
            raise Refused(f"{self.url} is busy or failing ({said}): try again later; its log has the cause")
        if page:
            raise self._not_the_api(f"a web page (HTTP {status}), perhaps a login page")
        if body.get("status") == "error":
            raise Refused(f"{self.url} refused a request to /api/v1/{path} ({said}): check the server's query limits")
        raise self._not_the_api("something else" if status == 200 else said)

    def _not_the_api(self, answer: str) -> Refused:
        return Refused(f"{self.url} does not answer as Prometheus's API does, but with {answer}: {_BASE_URL}")

    def _fetch(self, method: str, path: str, form: Mapping[str, Any]) -> tuple[requests.Response, str]:
        self.requests += 1
        deadline = time.monotonic() + self._timeout
        query, body = (form, None) if method == "GET" else (None, form)
        data = bytearray()
        try:
            with self._session.request(
                method, f"{self.url}/api/v1/{path}", query, body, timeout=self._timeout, stream=True
            ) as response:
                for chunk in response.iter_content(2**16):
                    data += chunk
                    if len(data) > MAX_REPLY_BYTES:
                        raise Refused(
                            f"{self.url} sent over {MAX_REPLY_BYTES >> 20} MiB for /api/v1/{path}: "
                            "ask one cluster's Prometheus or one tenant at a time"
                        )
                    if time.monotonic() > deadline:
                        raise TimeoutError
        except (OSError, ValueError) as error:
            raise DashgenError(f"cannot reach {self.url}: {self._fault(error)}") from None
        return response, data.decode(errors="replace")

    def _fault(self, error: BaseException) -> str:
        """In our own words, because the libraries' quote URLs and headers."""
        causes = [error]
        while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
            causes.append(cause)
        if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
            return "its certificate is not trusted. Pass a private CA with --ca-file, and use a name that it certifies"
        if any(isinstance(cause, ssl.SSLError) for cause in causes):
            return "TLS failed. Check that it serves HTTPS"
        if any(isinstance(cause, TimeoutError) for cause in causes):
            return f"no whole answer within {self._timeout:g} s. Check the network, or raise --timeout"
        if isinstance(error, requests.exceptions.ProxyError):
            return "the proxy did not connect. Check HTTPS_PROXY"
        reason = getattr(causes[-1], "strerror", None) or "the connection broke"
        return f"{reason}. Check the URL, and that the server is running"
