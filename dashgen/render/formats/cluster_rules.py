"""ClusterRules objects, for Google Managed Prometheus."""

from dashgen.dsl.document import Documents, Json
from dashgen.dsl.site import Site
from dashgen.render.formats.adapting import Adapted, Adapter, adapted_rules
from dashgen.render.formats.files import Files
from dashgen.render.formats.rule_objects import rule_objects

SCOPE_LABELS = ("project_id", "location", "cluster")  # the service adds these to every selector and result


def cluster_rules(documents: Documents, site: Site, adapt_query: Adapter) -> Files:
    rules, notes = adapted_rules(documents.rules, lambda rule: _without_scope_labels(adapt_query(rule)))
    made = rule_objects("monitoring.googleapis.com/v1", "ClusterRules", rules, site, namespaced=False)
    return Files(objects=made.objects, notes=notes)


def _without_scope_labels(adapted: Adapted) -> Adapted:
    labels: Json = adapted.rule.get("labels", {})
    refused = [name for name in labels if name in SCOPE_LABELS]
    if not refused:
        return adapted
    kept = {name: value for name, value in labels.items() if name not in refused}
    changes = (f"dropped the label {name}, which Google sets itself" for name in refused)
    return Adapted(adapted.rule | {"labels": kept}, (*adapted.changes, *changes))
