"""AWS Neuron: the catalog with its alerts and dashboards."""

from dashgen import Extension
from dashgen.dashboards.neuron import node, overview
from dashgen.metrics.neuron import CATALOG
from dashgen.rules.neuron import ALERTS

EXTENSION = Extension(catalogs=(CATALOG,), alerts=ALERTS, dashboards=(overview.DASHBOARD, node.DASHBOARD))
