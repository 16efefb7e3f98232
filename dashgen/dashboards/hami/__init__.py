"""HAMi: the catalog with its alerts and dashboards."""

from dashgen import Extension
from dashgen.dashboards.hami import node, overview, workloads
from dashgen.metrics.hami import CATALOG
from dashgen.rules.hami import ALERTS

EXTENSION = Extension(
    catalogs=(CATALOG,), alerts=ALERTS, dashboards=(overview.DASHBOARD, workloads.DASHBOARD, node.DASHBOARD)
)
