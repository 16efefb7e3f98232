"""The outputs that a site can choose. Each fills the folder of its own name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dashgen.dsl.document import Documents
from dashgen.dsl.site import Site
from dashgen.render.formats.dashboard_json import dashboard_files
from dashgen.render.formats.files import Files
from dashgen.render.formats.kubernetes import kustomization
from dashgen.render.formats.prometheus_rule import prometheus_rules
from dashgen.render.formats.runbooks import runbook_files
from dashgen.render.formats.yaml_text import yaml_text

if TYPE_CHECKING:
    from dashgen.build.load import Project

_FORMATS: dict[str, Callable[[Documents, Site], Files]] = {
    "dashboards": dashboard_files,
    "rules": prometheus_rules,
    "runbooks": runbook_files,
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
        made = _FORMATS[output](documents, project.site)
        files |= {f"{output}/{path}": text for path, text in made.texts.items()}
        files |= {f"{output}/{path}": yaml_text(manifest) for path, manifest in made.objects.items()}
        resources += [f"{output}/{path}" for path in made.objects]
        notes += [f"{output}: {note}" for note in made.notes]
    if resources:
        files["kustomization.yaml"] = yaml_text(kustomization(resources))
    return Rendered(dict(sorted(files.items())), notes)
