"""Where Grafana is and who we are. No message here quotes a value, since any of them may hold a secret."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit, urlunsplit

from dashgen.dsl.errors import UsageError

_PADDING = " \t\r\n\ufeff"  # what `echo`, Windows and pasting leave around a value


@dataclass(frozen=True)
class Access:
    url: str  # without userinfo or a trailing slash, so safe to print
    token: str = field(default="", repr=False)
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)

    @property
    def authorization(self) -> str:
        if self.token:
            return f"Bearer {self.token}"
        return f"Basic {self._basic}" if self.user else ""

    @property
    def _basic(self) -> str:
        return base64.b64encode(f"{self.user}:{self.password}".encode(errors="surrogateescape")).decode()

    def redact(self, text: str) -> str:
        """For text from the server: proxies echo request headers in their errors."""
        for secret in filter(None, (self.token, self.user and self._basic, self.password)):
            text = text.replace(secret, "***")
        return text


def find_access(option: str | None, environment: Mapping[str, str], configured: str = "") -> Access:
    """The URL is the first of --url, GRAFANA_URL and grafana.url. A token wins over a user and password."""
    if option is not None:  # even an empty one: `--url "$UNSET"` must not fall through to another server
        located = _parse_url(option, "--url")
    elif environment.get("GRAFANA_URL", "").strip(_PADDING):
        located = _parse_url(environment["GRAFANA_URL"], "GRAFANA_URL")
    elif configured:
        located = _parse_url(configured, "grafana.url")
    else:
        raise UsageError("no Grafana to push to: pass --url, set GRAFANA_URL, or set grafana.url in dashgen.yaml")

    if token := _token(environment.get("GRAFANA_TOKEN", "")):
        return Access(located.url, token=token)
    user = environment.get("GRAFANA_USER", "").strip(_PADDING) or located.user
    password = environment.get("GRAFANA_PASSWORD", "").rstrip("\r\n") or located.password
    if bool(user) != bool(password):
        raise UsageError("basic auth needs both GRAFANA_USER and GRAFANA_PASSWORD; a token goes in GRAFANA_TOKEN")
    return Access(located.url, user=user, password=password)


def _token(text: str) -> str:
    token = re.sub(r"(?i)^bearer +", "", text.strip(_PADDING))
    if not re.fullmatch(r"[!-~]*", token):
        raise UsageError(
            "GRAFANA_TOKEN has a space, a line break or a non-ASCII character inside it: set it to the token alone"
        )
    return token


def _parse_url(text: str, source: str) -> Access:
    def bad(reason: str) -> UsageError:
        return UsageError(f"{source} {reason}: give Grafana's base URL, such as https://example.com/grafana")

    text = text.strip(_PADDING)
    if re.search(r"[\x00-\x20\x7f\\]", text):
        raise bad("has a space, a backslash or a control character")
    try:
        parts = urlsplit(text)
        if "@" in parts.path + parts.query + parts.fragment and parts.netloc:
            # Part of the password would be taken for the host.
            raise UsageError(
                f"{source} has an @ after a /, ? or #: put the credentials in GRAFANA_USER and GRAFANA_PASSWORD"
            )
        if parts.scheme not in ("http", "https"):
            raise bad("does not start with http:// or https://")
        if not parts.hostname or parts.port == 0 or not parts.hostname.encode("idna"):
            raise bad("has no valid host and port")
    except ValueError:
        raise bad("has no valid host and port") from None
    if parts.query or parts.fragment:
        raise bad("has a ? or # part (an organisation goes in grafana.org_id)")
    url = urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path.rstrip("/"), "", ""))
    return Access(url, user=unquote(parts.username or ""), password=unquote(parts.password or ""))
