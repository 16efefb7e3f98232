"""A server's address and credentials. No message here quotes a value, since any of them may hold a secret."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import SplitResult, unquote, urlunsplit

from dashgen.dsl.errors import UsageError

PADDING = " \t\r\n\ufeff"  # what `echo`, Windows and pasting leave around a value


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

    def quote(self, text: object) -> str:
        """The server's words for a message: short, on one line, and without our credentials."""
        return " ".join(self.redact(str(text)).split())[:300]

    def redirect_target(self, headers: Mapping[str, str]) -> str:
        """Where a reply redirects to, without the query and userinfo, which can hold secrets in a login redirect."""
        location = self.redact(headers.get("Location", ""))
        return re.sub(r"//[^/]*@", "//", re.split(r"[?#]", location)[0])


def access_from_url(parts: SplitResult) -> Access:
    """Moves the user and password out of a base URL."""
    url = urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path.rstrip("/"), "", ""))
    return Access(url, user=unquote(parts.username or ""), password=unquote(parts.password or ""))


def with_credentials(access: Access, environment: Mapping[str, str], prefix: str) -> Access:
    """Reads PREFIX_TOKEN, or else PREFIX_USER and PREFIX_PASSWORD. They win over those that the URL had."""
    if token := environment.get(f"{prefix}_TOKEN", "").strip(PADDING):
        return Access(access.url, token=header_value(re.sub(r"(?i)^bearer +", "", token), f"{prefix}_TOKEN", "token"))
    user = environment.get(f"{prefix}_USER", "").strip(PADDING) or access.user
    password = environment.get(f"{prefix}_PASSWORD", "").rstrip("\r\n") or access.password
    if bool(user) != bool(password):
        raise UsageError(f"basic auth needs both {prefix}_USER and {prefix}_PASSWORD; a token goes in {prefix}_TOKEN")
    return Access(access.url, user=user, password=password)


def header_value(text: str, source: str, noun: str) -> str:
    if not re.fullmatch(r"[!-~]+", text):
        raise UsageError(
            f"{source} has a space, a line break or a non-ASCII character inside it: set it to the {noun} alone"
        )
    return text
