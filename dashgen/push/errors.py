"""Failures that stop the whole push, and those that affect one dashboard."""

from dashgen.dsl.errors import DashgenError, printable


class PushError(DashgenError):
    """No further request can work: the address, the credentials or the server is at fault."""

    def __init__(self, text: str) -> None:
        super().__init__(printable(text))


class ChangedSincePlan(Exception):
    """A dashboard changed between the plan and the write, and was left alone."""


class GrafanaRefused(DashgenError):
    """Grafana turned one request down. Others may still work."""

    def __init__(self, text: str, http_status: int = 0) -> None:
        super().__init__(printable(text))
        self.http_status = http_status
