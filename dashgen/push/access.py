"""Where Grafana is and who we are. No message here quotes a value, since any of them may hold a secret."""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from dashgen.dsl.errors import UsageError
from dashgen.net.access import PADDING, Access, access_from_url, with_credentials


def find_access(option: str | None, environment: Mapping[str, str], configured: str = "") -> Access:
    """The URL is the first of --url, GRAFANA_URL and grafana.url. A token wins over a user and password."""
    if option is not None:  # even an empty one: `--url "$UNSET"` must not fall through to another server
        located = _parse_url(option, "--url")
    elif environment.get("GRAFANA_URL", "").strip(PADDING):
        located = _parse_url(environment["GRAFANA_URL"], "GRAFANA_URL")
    elif configured:
        located = _parse_url(configured, "grafana.url")
    else:
        raise UsageError("no Grafana to push to: pass --url, set GRAFANA_URL, or set grafana.url in dashgen.yaml")
    return with_credentials(located, environment, "GRAFANA")


def _parse_url(text: str, source: str) -> Access:
    def bad(reason: str) -> UsageError:
        return UsageError(f"{source} {reason}: give Grafana's base URL, such as https://example.com/grafana")

    text = text.strip(PADDING)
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
    return access_from_url(parts)
