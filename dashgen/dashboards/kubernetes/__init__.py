"""Kubernetes: the catalog with its alerts and dashboards."""

from dashgen import Extension
from dashgen.dashboards.kubernetes import names, node, overview
from dashgen.metrics.kubernetes import CATALOG
from dashgen.rules.fleet import scheduling
from dashgen.rules.kubernetes import ALERTS

EXTENSION = Extension(
    catalogs=(CATALOG,),
    alerts=(*ALERTS, *scheduling.ALERTS),
    dashboards=(overview.DASHBOARD, node.DASHBOARD),
    rows=names.ROWS,
)
