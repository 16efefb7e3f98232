"""A whole push: connect, plan, apply."""

from collections.abc import Sequence
from pathlib import Path

from dashgen.dsl.document import Json
from dashgen.dsl.site import GrafanaSettings
from dashgen.push.access import Access
from dashgen.push.apply import Applier
from dashgen.push.grafana import Grafana
from dashgen.push.limits import check_limits
from dashgen.push.plan import Planner
from dashgen.push.session import open_session
from dashgen.push.steps import Listener, Report
from dashgen.push.transport import Patience, Transport

BACKUP_FOLDER = Path("dashgen-backups")


def push(
    models: Sequence[Json],
    settings: GrafanaSettings,
    access: Access,
    *,
    dry_run: bool = False,
    force: bool = False,
    prune: bool = False,
    backup_folder: Path = BACKUP_FOLDER,
    patience: Patience | None = None,
    listener: Listener | None = None,
) -> Report:
    """Raises DashgenError only before the first write. Later failures are in the report, beside what was done."""
    check_limits(models)
    listener = listener or Listener()
    with open_session(access, settings) as session:
        grafana = Grafana(Transport(session, access, patience or Patience(), listener.waiting))
        grafana.check_access(settings.org_id)
        plan = Planner(grafana, settings, force, prune, listener).plan(models)
        listener.planned(plan)
        if dry_run:
            return Report(plan, plan.steps)
        return Applier(grafana, plan, backup_folder, listener).apply()
