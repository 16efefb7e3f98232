"""One HTTP reply, and the message for each way in which it can be bad."""

from dataclasses import dataclass
from typing import Any

from dashgen.dsl.errors import DashgenError
from dashgen.net.access import Access
from dashgen.push.errors import GrafanaRefused, PushError

_TOKEN_FAULTS = {
    "api-key.expired": "the token has expired: make a new one for the service account and set GRAFANA_TOKEN",
    "api-key.revoked": "the token was revoked: make a new one for the service account and set GRAFANA_TOKEN",
    "api-key.organization-mismatch": "the token belongs to another organisation: correct or remove grafana.org_id",
}


@dataclass(frozen=True)
class Reply:
    status: int
    body: Any  # None unless it is JSON
    message: str = ""  # the server's own words, without credentials
    location: str = ""
    retry_after: float = 0

    def field(self, name: str) -> str:
        value = self.body.get(name) if isinstance(self.body, dict) else None
        return value if isinstance(value, str) else ""

    def __str__(self) -> str:
        return f"HTTP {self.status}: {self.message}" if self.message else f"HTTP {self.status}"


def blocking_failure(reply: Reply, access: Access) -> PushError | None:
    """The error for a reply that stops the push, because every other request would get it too."""
    if 300 <= reply.status < 400:
        target = reply.location[:200] or "an unnamed address"
        return PushError(
            f"{access.url} redirects to {target} (HTTP {reply.status}), and push never follows a redirect: "
            "use Grafana's final URL, sub-path included, or one that is not behind single sign-on"
        )
    if reply.status == 429:
        return PushError(f"{access.url} is still limiting the rate of requests ({reply}): push again later")
    if reply.status == 503:
        return PushError(
            f"{access.url} is still unavailable ({reply}): it may be waking or restarting, so push again later"
        )
    if reply.status in (502, 504):
        return PushError(f"the proxy at {access.url} cannot reach Grafana ({reply}): check that Grafana is running")
    if reply.body is None and reply.status in (200, 401, 403):
        page = "a firewall's refusal or a login page" if reply.status == 403 else "a login page"
        return PushError(
            f"{access.url} answered with a web page ({reply}) in place of Grafana's API, probably {page}: "
            "check the URL, or have the proxy in front of Grafana let /api/ through"
        )
    if reply.status == 401:
        return PushError(f"{access.url}: {_why_unauthorised(reply, access)}")
    return None


def _why_unauthorised(reply: Reply, access: Access) -> str:
    if known := _TOKEN_FAULTS.get(reply.field("messageId")):
        return known
    if access.token:
        return f"the token is not valid ({reply}): set GRAFANA_TOKEN to a service account token of this Grafana"
    if access.user:
        return (
            f"the user or password is wrong ({reply}): check them and grafana.org_id, "
            "or use GRAFANA_TOKEN, since hosted Grafana takes tokens only"
        )
    return "credentials are needed: set GRAFANA_TOKEN, or GRAFANA_USER and GRAFANA_PASSWORD"


def refusal(reply: Reply, action: str, permission: str) -> DashgenError:
    """The error for a reply that is not the expected success. `action` completes "cannot ..."."""
    words = reply.field("message").lower()
    if "provisioned" in words:
        reason = PROVISIONED
    elif reply.field("status") == "plugin-dashboard":
        reason = f"it belongs to a plugin ({reply}): choose another grafana.uid_prefix"
    elif "quota" in words:
        reason = f"Grafana's quota is used up ({reply}): raise it, or delete what is not needed"
    elif reply.status == 403:
        reason = f"permission denied ({reply}): the account needs {permission}"
    elif reply.status == 413:
        reason = f"it is too large ({reply}): raise the request size limit of Grafana or of its proxy"
    elif reply.status >= 500:
        reason = f"Grafana failed on every try ({reply}): its log has the cause"
    elif reply.status < 300:
        reason = f"the reply does not confirm it ({reply}): check the URL and Grafana's log"
    else:
        reason = f"Grafana refused it ({reply})"
    return GrafanaRefused(f"cannot {action}: {reason}", reply.status)


PROVISIONED = (
    "it is provisioned from a file or by an operator, so the API cannot change it, even with --force: "
    "update it at that source, or remove it there and push again"
)
