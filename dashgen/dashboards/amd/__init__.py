"""AMD GPUs: the catalog with its alerts and dashboards."""

from dashgen import Extension
from dashgen.dashboards.amd import node, overview
from dashgen.metrics.amd import CATALOG
from dashgen.rules.amd import ALERTS

EXTENSION = Extension(catalogs=(CATALOG,), alerts=ALERTS, dashboards=(overview.DASHBOARD, node.DASHBOARD))
