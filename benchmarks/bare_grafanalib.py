"""The baseline: grafanalib alone writes a dashboard for each argument, with that many panels, and checks nothing."""

import sys

from grafanalib._gen import write_dashboard
from grafanalib.core import Dashboard, GridPos, Target, TimeSeries

for number, count in enumerate(map(int, sys.argv[1:])):
    panels = [
        TimeSeries(title=f"Panel {i}", targets=[Target(expr=f"sum(metric_{i})")], gridPos=GridPos(8, 24, 0, 8 * i))
        for i in range(count)
    ]
    with open(f"{number}.json", "w", encoding="utf-8") as file:
        write_dashboard(Dashboard(title=f"Dashboard {number}", panels=panels).auto_panel_ids(), file)
