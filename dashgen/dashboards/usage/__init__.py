"""Who held the devices over the time range, how much of that was idle, and what it cost."""

from dashgen import Extension
from dashgen.dashboards.usage.page import DASHBOARD

EXTENSION = Extension(dashboards=(DASHBOARD,))
