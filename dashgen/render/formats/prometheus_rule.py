"""PrometheusRule objects, for the Prometheus Operator."""

from dashgen.dsl.document import Documents
from dashgen.dsl.site import Site
from dashgen.render.formats.files import Files
from dashgen.render.formats.rule_objects import rule_objects


def prometheus_rules(documents: Documents, site: Site) -> Files:
    return rule_objects("monitoring.coreos.com/v1", "PrometheusRule", documents.rules, site)
