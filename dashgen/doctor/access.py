"""Where Prometheus is and who we are. No message here quotes a value, since any of them may hold a secret."""

import re
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit, urlunsplit

from dashgen.dsl.errors import UsageError
from dashgen.push.access import Access

CREDENTIALS = "PROMETHEUS_TOKEN, or PROMETHEUS_USER and PROMETHEUS_PASSWORD"
_PADDING = " \t\r\n\ufeff"
_PASTED_PAGE = re.compile(r"/(?:api/v1(?:/query)?|graph)$")


def prometheus_access(url: str, environment: Mapping[str, str]) -> Access:
    """A token wins over a user and password, and the environment over the URL's own."""
    located = _located(url.strip(_PADDING))
    if token := environment.get("PROMETHEUS_TOKEN", "").strip(_PADDING):
        return Access(located.url, token=header_value(re.sub(r"(?i)^bearer +", "", token), "PROMETHEUS_TOKEN"))
    user = environment.get("PROMETHEUS_USER", "").strip(_PADDING) or located.user
    password = environment.get("PROMETHEUS_PASSWORD", "").rstrip("\r\n") or located.password
    if bool(user) != bool(password):
        raise UsageError("basic auth needs both PROMETHEUS_USER and PROMETHEUS_PASSWORD; a token, PROMETHEUS_TOKEN")
    return Access(located.url, user=user, password=password)


def header_value(text: str, source: str) -> str:
    if not re.fullmatch(r"[!-~]+", text):
        raise UsageError(f"{source} has a space, a line break or a non-ASCII character in it: give the value alone")
    return text


def _located(url: str) -> Access:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.port != 0 and (parts.hostname or "").encode("idna")
    except ValueError:
        usable = False
    # With an @ in the path, part of a password would be taken for the host.
    if not usable or re.search(r"[\x00-\x20\x7f\\?#]", url) or "@" in parts.path:
        raise UsageError(
            "--prometheus takes the API's base URL, with http:// or https:// and no ? or # part, "
            f"such as https://example.com/prometheus. Credentials go in {CREDENTIALS}"
        )
    path = _PASTED_PAGE.sub("", parts.path.rstrip("/"))
    base = urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], path, "", ""))
    return Access(base, user=unquote(parts.username or ""), password=unquote(parts.password or ""))
