"""The reading half of Prometheus's HTTP API."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from dashgen.doctor.access import CREDENTIALS
from dashgen.dsl.document import Json
from dashgen.dsl.errors import DashgenError
from dashgen.net.access import Access, header_value
from dashgen.net.client import Failure, HttpClient, RequestFailed, Response

MAX_REPLY_BYTES = 48 * 2**20
_BASE_URL = "give the URL that comes before /api/v1, with its sub-path (Mimir: /prometheus)"


class Refused(DashgenError):
    """The server answered, but not with what was asked for."""


class NotTheApi(Refused):
    """There is something else at this URL."""


class Client:
    def __init__(self, access: Access, tenant: str = "", ca_file: str = "", timeout: float = 60) -> None:
        self.url = access.url
        self.requests = 0
        self.warnings: dict[str, None] = {}  # the server's, such as a store that did not answer
        self._access = access
        headers = {"X-Scope-OrgID": header_value(tenant, "--tenant", "id")} if tenant else {}
        self.http = HttpClient(access, timeout, headers, ca_file, "--ca-file")

    def close(self) -> None:
        self.http.close()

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

    def finds_api(self) -> bool:
        try:
            self.query("vector(1)", None, lambda *_: None)
        except NotTheApi:
            return False
        return True

    def quote(self, text: object) -> str:
        return self._access.quote(text)

    def _data(self, method: str, path: str, form: Mapping[str, Any], hook: Callable[[Json], Any] | None) -> Any:
        response = self._fetch(method, path, form)
        status, text = response.status, response.body.decode(errors="replace")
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
            place = self._access.redirect_target(response.headers)
            raise NotTheApi(f"{self.url} redirects to {self.quote(place)}, and no redirect is followed: {_BASE_URL}")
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

    def _not_the_api(self, answer: str) -> NotTheApi:
        return NotTheApi(f"{self.url} does not answer as Prometheus's API does, but with {answer}: {_BASE_URL}")

    def _fetch(self, method: str, path: str, form: Mapping[str, Any]) -> Response:
        self.requests += 1
        query, data = (form, None) if method == "GET" else (None, form)
        try:
            return self.http.request(method, f"/api/v1/{path}", query=query, data=data, max_bytes=MAX_REPLY_BYTES)
        except RequestFailed as error:
            if error.failure is Failure.TOO_LARGE:
                raise Refused(
                    f"{self.url} sent over {MAX_REPLY_BYTES >> 20} MiB for /api/v1/{path}: "
                    "ask one cluster's Prometheus or one tenant at a time"
                ) from None
            raise DashgenError(f"cannot reach {self.url}: {self._explained(error)}") from None

    def _explained(self, error: RequestFailed) -> str:
        match error.failure:
            case Failure.UNTRUSTED:
                return (
                    "its certificate is not trusted. Pass a private CA with --ca-file, and use a name that it certifies"
                )
            case Failure.TLS | Failure.TLS_CLOSED:
                return "TLS failed. Check that it serves HTTPS"
            case Failure.TIMEOUT:
                return f"no whole answer within {self.http.timeout:g} s. Check the network, or raise --timeout"
            case Failure.PROXY:
                return "the proxy did not connect. Check HTTPS_PROXY"
        return f"{error.detail or 'the connection broke'}. Check the URL, and that the server is running"
