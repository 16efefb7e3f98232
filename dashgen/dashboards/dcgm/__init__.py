"""NVIDIA GPUs: the catalog with its alerts and dashboards."""

from dashgen import Extension
from dashgen.dashboards.dcgm import health, node, overview, workloads
from dashgen.metrics.dcgm import CATALOG
from dashgen.rules.dcgm import ALERTS

EXTENSION = Extension(
    catalogs=(CATALOG,),
    alerts=ALERTS,
    dashboards=(overview.DASHBOARD, health.DASHBOARD, workloads.DASHBOARD, node.DASHBOARD),
)
