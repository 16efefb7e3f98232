"""Grafana's file provisioning: a provider, and the folder of dashboards that it reads."""

from dashgen.dsl.document import Documents
from dashgen.dsl.site import Site
from dashgen.render.formats.dashboard_json import flat_folder_notes, folder_below_root, readable_json
from dashgen.render.formats.files import Files
from dashgen.render.formats.yaml_text import yaml_text


def provisioning_files(documents: Documents, site: Site) -> Files:
    grafana = site.grafana
    provider = {
        "name": grafana.uid_prefix,
        "orgId": grafana.org_id or 1,
        "type": "file",
        "folder": folder_below_root(site).replace("$", "$$"),  # Grafana expands environment variables here
        "allowUiUpdates": False,
        "options": {"path": grafana.provisioning_path},
    }
    texts = {f"dashboards/{dashboard.uid}.json": readable_json(dashboard) for dashboard in documents.dashboards}
    texts[f"{grafana.uid_prefix}.yaml"] = yaml_text({"apiVersion": 1, "providers": [provider]})
    return Files(texts, notes=flat_folder_notes(site))
