"""One ConfigMap for each dashboard, for Grafana's sidecar."""

from dashgen.dsl.document import Documents
from dashgen.dsl.site import Site
from dashgen.render.formats.dashboard_json import flat_folder_notes, folder_below_root, readable_json
from dashgen.render.formats.files import Files
from dashgen.render.formats.kubernetes import resource

CONFIGMAP_LIMIT = 1 << 20


def dashboard_configmaps(documents: Documents, site: Site) -> Files:
    files, folder = Files(notes=flat_folder_notes(site)), folder_below_root(site)
    for dashboard in documents.dashboards:
        key, text = f"{dashboard.uid}.json", readable_json(dashboard)
        if len((key + text).encode()) > CONFIGMAP_LIMIT:
            files.notes.append(f"left out {dashboard.uid}: it is over a ConfigMap's limit of 1 MiB; split it")
            continue
        files.objects[f"{dashboard.uid}.yaml"] = resource(
            "v1",
            "ConfigMap",
            f"{dashboard.uid}-dashboard",
            site,
            {"data": {key: text}},
            labels=site.kubernetes.sidecar_labels,
            annotations={site.kubernetes.folder_annotation: folder} if folder else {},
        )
    return files
