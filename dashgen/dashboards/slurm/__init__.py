"""Slurm: the catalog with its alerts and dashboards."""

from dashgen import Extension
from dashgen.dashboards.slurm import controller, node, overview, queue
from dashgen.metrics.slurm import CATALOG
from dashgen.rules.slurm import ALERTS

EXTENSION = Extension(
    catalogs=(CATALOG,),
    alerts=ALERTS,
    dashboards=(overview.DASHBOARD, queue.DASHBOARD, controller.DASHBOARD, node.DASHBOARD),
)
