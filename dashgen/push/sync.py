"""A whole push: connect, plan, apply."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from dashgen.dsl.document import Json
from dashgen.dsl.site import GrafanaSettings
from dashgen.net.access import Access
from dashgen.net.client import HttpClient
from dashgen.push.apply import Applier
from dashgen.push.grafana import Grafana
from dashgen.push.limits import check_limits
from dashgen.push.plan import Planner
from dashgen.push.steps import Listener, PushReport
from dashgen.push.transport import RetryPolicy, Transport

BACKUP_FOLDER = Path("dashgen-backups")


def push(
    models: Sequence[Json],
    settings: GrafanaSettings,
    access: Access,
    *,
    dry_run: bool = False,
    force: bool = False,
    prune: bool = False,
    defaults: bool = False,
    backup_folder: Path = BACKUP_FOLDER,
    timeout: float = 30,
    retry: RetryPolicy | None = None,
    listener: Listener | None = None,
) -> PushReport:
    """Raises DashgenError only before the first write. Later failures are in the report, beside what was done."""
    check_limits(models)
    listener = listener or Listener()
    headers = {} if settings.org_id is None else {"X-Grafana-Org-Id": str(settings.org_id)}
    with closing(HttpClient(access, timeout, headers, settings.ca_file, "grafana.ca_file")) as http:
        grafana = Grafana(Transport(http, retry or RetryPolicy(), listener.waiting))
        grafana.check_access(settings.org_id)
        plan = Planner(grafana, settings, force, prune, listener, defaults).plan(models)
        listener.planned(plan)
        if dry_run:
            return PushReport(plan, plan.steps)
        return Applier(grafana, plan, backup_folder, listener).apply()
