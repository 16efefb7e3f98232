"""Where Prometheus is and who we are. No message here quotes a value, since any of them may hold a secret."""

import re
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import urlsplit

from dashgen.dsl.errors import UsageError
from dashgen.net.access import PADDING, Access, access_from_url, with_credentials

CREDENTIALS = "PROMETHEUS_TOKEN, or PROMETHEUS_USER and PROMETHEUS_PASSWORD"
_PASTED_PAGE = re.compile(r"/(?:api/v1(?:/query)?|graph)$")
_PAGE_WITH_STATE = re.compile(r"^([^/?#]+//[^/?#]+[^?#@]*?)/(?:query|graph)\?g\d+\..*")  # as a browser shows it


def prometheus_access(url: str, environment: Mapping[str, str]) -> Access:
    return with_credentials(_located(url.strip(PADDING)), environment, "PROMETHEUS")


def without_query_page(access: Access) -> Access | None:
    """Prometheus 3's page is /query, but so is some servers' sub-path, and only asking tells them apart."""
    base = access.url.removesuffix("/query")
    return replace(access, url=base) if urlsplit(access.url).path.endswith("/query") else None


def _located(url: str) -> Access:
    url = _PAGE_WITH_STATE.sub(r"\1", url)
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
    return access_from_url(parts._replace(path=_PASTED_PAGE.sub("", parts.path.rstrip("/"))))
