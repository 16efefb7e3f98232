"""Dashboards as plain JSON files."""

import json

from dashgen.dsl.document import DashboardDocument, Documents
from dashgen.dsl.site import Site
from dashgen.render.formats.files import Files


def dashboard_files(documents: Documents, site: Site) -> Files:
    return Files({f"{dashboard.uid}.json": readable_json(dashboard) for dashboard in documents.dashboards})


def readable_json(dashboard: DashboardDocument) -> str:
    return json.dumps(dashboard.model, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def compact_json(dashboard: DashboardDocument) -> str:
    return json.dumps(dashboard.model, separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def flat_folder_notes(site: Site) -> list[str]:
    """For the formats that take a folder's title and no parent."""
    folder = site.grafana.folder
    return [f"this format takes one folder title, so {folder!r} may not be nested"] if "/" in folder else []
