"""ClusterRules objects, for Google Managed Prometheus."""

from dataclasses import replace

from dashgen.dsl.document import Documents, Json
from dashgen.dsl.site import Site
from dashgen.render.formats.adapting import Adapter, adapted_rules
from dashgen.render.formats.files import Files
from dashgen.render.formats.rule_objects import rule_objects

SCOPE_LABELS = ("project_id", "location", "cluster")  # the service adds these to every selector and result


def cluster_rules(documents: Documents, site: Site, adapt: Adapter) -> Files:
    adapted, notes = adapted_rules(documents.rules, adapt)
    rules = [
        replace(document, groups=[g | {"rules": [_unscoped(r, notes) for r in g["rules"]]} for g in document.groups])
        for document in adapted
    ]
    made = rule_objects("monitoring.googleapis.com/v1", "ClusterRules", rules, site, namespaced=False)
    return Files(objects=made.objects, notes=notes)


def _unscoped(rule: Json, notes: list[str]) -> Json:
    labels: Json = rule.get("labels", {})
    refused = [name for name in labels if name in SCOPE_LABELS]
    subject = rule.get("alert") or rule["record"]
    notes += [f"rewrote {subject}: dropped the label {name}, which Google sets itself" for name in refused]
    return rule | {"labels": {name: labels[name] for name in labels if name not in refused}} if refused else rule
