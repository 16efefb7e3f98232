"""A catalog with DCGM's label schemes, and as many metrics, panels and alerts as SIZE says."""

import os
from dataclasses import replace

from dashgen import Alert, Catalog, Dashboard, Extension, Graph, Line, Metrics, Row, Runbook, Spelling, Threshold, units
from dashgen.metrics.dcgm.exporter import EXPORTER, LABELS

PANELS_ON_A_PAGE = 20
metric_count, panel_count, alert_count = map(int, os.environ["SIZE"].split(","))

exporter = replace(EXPORTER, name="synthetic", prefixes=("synthetic_",))
declare = Metrics(exporter, labels=LABELS)
metrics = tuple(
    declare.gauge(f"synthetic_{i}", units.PERCENT, "Made up.", renamed=(Spelling(f"synthetic_{i}_ratio", units.RATIO),))
    for i in range(metric_count)
)
book = Runbook(meaning="None.", impact="None.", diagnose=("true",), remedy="None.", source="None.")
alerts = tuple(
    Alert(
        f"Synthetic{i}",
        metrics[i % metric_count].per_device() > Threshold(0.5 + i / 1e6),
        severity="info",
        summary="{node} {device}",
        description="{value}",
        runbook=book,
    )
    for i in range(alert_count)
)
panels = tuple(
    Graph(f"Panel {i}", "Made up.", (Line(metrics[i % metric_count].per_device() > i / 1e8, "{node} {device}"),))
    for i in range(panel_count)
)
dashboards = tuple(
    Dashboard(f"synthetic-{i}", f"Synthetic {i}", "Made up.", (Row("", panels[i : i + PANELS_ON_A_PAGE]),))
    for i in range(0, panel_count, PANELS_ON_A_PAGE)
)
EXTENSION = Extension(catalogs=(Catalog(exporter, metrics, metrics[:1]),), alerts=alerts, dashboards=dashboards)
