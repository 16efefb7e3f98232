"""GrafanaDashboard objects, for grafana-operator 5."""

import base64
import gzip
import io

from dashgen.dsl.document import DashboardDocument, Documents, Json
from dashgen.dsl.site import Site
from dashgen.render.formats.dashboard_json import flat_folder_notes, folder_below_root, readable_json
from dashgen.render.formats.files import Files
from dashgen.render.formats.kubernetes import fits_apply, resource


def grafana_dashboards(documents: Documents, site: Site) -> Files:
    objects = {f"{dashboard.uid}.yaml": _object(dashboard, site) for dashboard in documents.dashboards}
    return Files(objects=objects, notes=flat_folder_notes(site))


def _object(dashboard: DashboardDocument, site: Site) -> Json:
    def holding(**content: str) -> Json:
        spec = {
            "instanceSelector": {"matchLabels": dict(site.kubernetes.grafana_labels)},
            "allowCrossNamespaceImport": True,
            "folder": folder_below_root(site) or "General",  # without one, the operator names it after the namespace
            "uid": dashboard.uid,
            **content,
        }
        return resource("grafana.integreatly.org/v1beta1", "GrafanaDashboard", dashboard.uid, site, {"spec": spec})

    text = readable_json(dashboard)
    plain = holding(json=text)
    return plain if fits_apply(plain) else holding(gzipJson=_compressed(text))


def _compressed(text: str) -> str:
    buffer = io.BytesIO()
    with gzip.GzipFile(fileobj=buffer, mode="wb", mtime=0) as file:  # gzip.compress's header varies by Python version
        file.write(text.encode())
    return base64.b64encode(buffer.getvalue()).decode()
