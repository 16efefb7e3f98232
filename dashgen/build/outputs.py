"""The outputs that a site can choose. Each fills the folder of its own name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from dashgen.build.builtin import VENDOR_OUTPUTS
from dashgen.build.dialects import for_google, for_victoriametrics
from dashgen.deploy import monitors, pod_monitoring, scrape_configs
from dashgen.deploy.targets import counters_typed_gauge
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.document import Documents
from dashgen.dsl.site import Site
from dashgen.render.formats.cluster_rules import cluster_rules
from dashgen.render.formats.dashboard_json import dashboard_files
from dashgen.render.formats.files import Files
from dashgen.render.formats.grafana_operator import grafana_dashboards
from dashgen.render.formats.inhibition import inhibit_rules
from dashgen.render.formats.kubernetes import applied_on_the_server, fits_apply, kustomization
from dashgen.render.formats.prometheus_rule import prometheus_rules
from dashgen.render.formats.provisioning import provisioning_files
from dashgen.render.formats.rule_file import rule_files
from dashgen.render.formats.runbooks import runbook_files
from dashgen.render.formats.sidecar import dashboard_configmaps
from dashgen.render.formats.vm_rule import vm_rules
from dashgen.render.formats.yaml_text import yaml_text

if TYPE_CHECKING:
    from dashgen.build.load import Project


def _google_rules(documents: Documents, project: "Project") -> Files:
    site = project.site
    selectors = {matcher for catalog in project.catalogs for matcher in site.catalog(catalog.name).selector}
    adapt = partial(for_google, selectors=selectors, typed_gauge=counters_typed_gauge(project.catalogs))
    return cluster_rules(documents, site, adapt)


def _vendor_output(
    write: Callable[[Documents, Sequence[Catalog], Site], Files], documents: Documents, project: "Project"
) -> Files:
    return write(documents, project.catalogs, project.site)


_FORMATS: dict[str, Callable[[Documents, "Project"], Files]] = {
    "dashboards": lambda documents, project: dashboard_files(documents, project.site),
    "rules": lambda documents, project: prometheus_rules(documents, project.site),
    "runbooks": lambda documents, project: runbook_files(documents, project.site),
    "rule-files": lambda documents, project: rule_files(documents, project.site),
    "vm-rules": lambda documents, project: vm_rules(documents, project.site, for_victoriametrics),
    "gmp-rules": _google_rules,
    "configmaps": lambda documents, project: dashboard_configmaps(documents, project.site),
    "grafana-operator": lambda documents, project: grafana_dashboards(documents, project.site),
    "provisioning": lambda documents, project: provisioning_files(documents, project.site),
    "pod-monitors": lambda _, project: monitors.pod_monitors(project.catalogs, project.site),
    "service-monitors": lambda _, project: monitors.service_monitors(project.catalogs, project.site),
    "pod-monitorings": lambda _, project: pod_monitoring.pod_monitorings(project.catalogs, project.site),
    "scrape-configs": lambda _, project: scrape_configs.scrape_configs(project.catalogs, project.site),
    **{name: partial(_vendor_output, write) for name, write in VENDOR_OUTPUTS.items()},
    "inhibit-rules": lambda _, project: inhibit_rules(project.alerts, project.site),
}
OUTPUTS = tuple(_FORMATS)


@dataclass(frozen=True)
class Rendered:
    files: dict[str, str]
    notes: list[str]


def render_outputs(documents: Documents, project: "Project") -> Rendered:
    files: dict[str, str] = {}
    notes: list[str] = []
    resources: list[str] = []
    for output in project.site.outputs:
        made = _FORMATS[output](documents, project)
        files |= {f"{output}/{path}": text for path, text in made.texts.items()}
        notes += [f"{output}: {note}" for note in made.notes]
        for name, manifest in made.objects.items():
            if not fits_apply(manifest):
                manifest = applied_on_the_server(manifest)
                notes.append(f"{output}: {name} is too large for plain kubectl apply; add --server-side")
            resources.append(f"{output}/{name}")
            files[resources[-1]] = yaml_text(manifest)
    if resources:
        files["kustomization.yaml"] = yaml_text(kustomization(resources))
    return Rendered(dict(sorted(files.items())), notes)
