"""The questions that need two exporters: their alerts and their dashboard."""

from dashgen import Dashboard, Extension
from dashgen.dashboards.efficiency import capacity, idle, sharing
from dashgen.rules.fleet import ALERTS

DASHBOARD = Dashboard(
    "efficiency",
    "Efficiency",
    "What the schedulers have handed out, against what the GPUs do.",
    (*idle.ROWS, *capacity.ROWS, *sharing.ROWS),
)

EXTENSION = Extension(alerts=ALERTS, dashboards=(DASHBOARD,))
