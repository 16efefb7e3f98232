"""The network fabric: the catalog with its alerts and dashboards."""

from dashgen import Extension
from dashgen.dashboards.fabric import node, overview
from dashgen.dashboards.fabric.ports_row import ports_row
from dashgen.metrics import amd, ascend, dcgm, hami, neuron
from dashgen.metrics.fabric import CATALOG
from dashgen.rules.fabric import ALERTS

EXTENSION = Extension(
    catalogs=(CATALOG,),
    alerts=ALERTS,
    dashboards=(overview.DASHBOARD, node.DASHBOARD),
    rows={f"{each.CATALOG.name}-node": (ports_row(each.CATALOG),) for each in (dcgm, amd, neuron, ascend, hami)},
)
