"""The network fabric: the catalog with its alerts and dashboards."""

from dashgen import Extension
from dashgen.dashboards.fabric import node, overview, parts
from dashgen.metrics.fabric import CATALOG
from dashgen.rules.fabric import ALERTS

EXTENSION = Extension(
    catalogs=(CATALOG,),
    alerts=ALERTS,
    dashboards=(overview.DASHBOARD, node.DASHBOARD),
    rows={f"{name}-node": (parts.PORTS_OF_THE_NODE,) for name in ("dcgm", "amd", "neuron", "ascend", "hami")},
)
