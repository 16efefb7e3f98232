"""Ascend NPUs: the catalog with its alerts and dashboards."""

from dashgen import Extension
from dashgen.dashboards.ascend import health, network, node, node_hardware, node_ports, overview, workloads
from dashgen.metrics.ascend import CATALOG
from dashgen.rules.ascend import ALERTS

EXTENSION = Extension(
    catalogs=(CATALOG,),
    alerts=ALERTS,
    dashboards=(
        *(overview.DASHBOARD, health.DASHBOARD, network.DASHBOARD, workloads.DASHBOARD),
        *(node.DASHBOARD, node_ports.DASHBOARD, node_hardware.DASHBOARD),
    ),
)
