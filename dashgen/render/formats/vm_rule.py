"""VMRule objects, for the VictoriaMetrics operator."""

from dashgen.dsl.document import Documents
from dashgen.dsl.site import Site
from dashgen.render.formats.adapting import Adapter, adapted_rules
from dashgen.render.formats.files import Files
from dashgen.render.formats.rule_objects import rule_objects


def vm_rules(documents: Documents, site: Site, adapt: Adapter) -> Files:
    rules, notes = adapted_rules(documents.rules, adapt)
    if "rules" in site.outputs:
        notes.append("the operator also converts PrometheusRules, so alerts may fire twice; drop the output 'rules'")
    return Files(
        objects=rule_objects("operator.victoriametrics.com/v1beta1", "VMRule", rules, site).objects, notes=notes
    )
