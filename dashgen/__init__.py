"""Monitoring as code for AI accelerator fleets. These names are the DSL; docs/dsl.md is its guide."""

from dashgen import signals, units
from dashgen.dsl.absence import Partitioned, Quiet, Unconfigured
from dashgen.dsl.advice import Advice, FieldList
from dashgen.dsl.alert import Alert, Runbook
from dashgen.dsl.alternatives import of_catalogs
from dashgen.dsl.catalog import Catalog, metrics_in
from dashgen.dsl.dashboard import Annotation, Dashboard, Row, Variable
from dashgen.dsl.declare import Metrics
from dashgen.dsl.exporter import Exporter, Source, label, workload_label
from dashgen.dsl.exporter_health import TARGET_KEY, ExporterHealth, frozen
from dashgen.dsl.extension import Extension
from dashgen.dsl.faults import faulty_devices, flagged_devices, hardware_alerts
from dashgen.dsl.fleet import Fleet
from dashgen.dsl.helper_series import HelperSeries, recorded, remembered
from dashgen.dsl.hexadecimal import hex_text, value_as_hex
from dashgen.dsl.inventory import DeviceInventory
from dashgen.dsl.memory import (
    LOOKBACK,
    RULER_OUTAGE,
    current_time,
    first_seen,
    held,
    held_rate,
    last_seen,
    new_events,
    newer_than,
    older_than,
)
from dashgen.dsl.metric import Family, Hardware, Spelling
from dashgen.dsl.panel import (
    Column,
    GrafanalibPanel,
    Graph,
    LabelColumn,
    Level,
    Line,
    Note,
    Panel,
    Stat,
    State,
    Table,
    Timeline,
)
from dashgen.dsl.presence import dead_targets, lost_devices
from dashgen.dsl.query import Query, first_of
from dashgen.dsl.raw import raw
from dashgen.dsl.samples import by_name, sample_time
from dashgen.dsl.scrape_target import ScrapeTarget
from dashgen.dsl.series import HOLD, Metric, Selectable
from dashgen.dsl.signals import Signal, Signals
from dashgen.dsl.site import Severity, Site
from dashgen.dsl.site_alert import SiteAlert
from dashgen.dsl.site_panel import SitePanel
from dashgen.dsl.stored import firing_alerts, up
from dashgen.dsl.subtotal import with_subtotals
from dashgen.dsl.teams import with_team
from dashgen.dsl.threshold import Threshold
from dashgen.dsl.totals import BRIDGED_GAP, STEP_AHEAD, Accumulated, accumulated, recorded_by_node, with_gaps_bridged
from dashgen.dsl.withheld import firing_or_withheld
from dashgen.dsl.workloads import with_workload

__all__ = [
    "BRIDGED_GAP",
    "HOLD",
    "LOOKBACK",
    "RULER_OUTAGE",
    "STEP_AHEAD",
    "TARGET_KEY",
    "Accumulated",
    "Advice",
    "Alert",
    "Annotation",
    "Catalog",
    "Column",
    "Dashboard",
    "DeviceInventory",
    "Exporter",
    "ExporterHealth",
    "Extension",
    "Family",
    "FieldList",
    "Fleet",
    "GrafanalibPanel",
    "Graph",
    "Hardware",
    "HelperSeries",
    "LabelColumn",
    "Level",
    "Line",
    "Metric",
    "Metrics",
    "Note",
    "Panel",
    "Partitioned",
    "Query",
    "Quiet",
    "Row",
    "Runbook",
    "ScrapeTarget",
    "Selectable",
    "Severity",
    "Signal",
    "Signals",
    "Site",
    "SiteAlert",
    "SitePanel",
    "Source",
    "Spelling",
    "Stat",
    "State",
    "Table",
    "Threshold",
    "Timeline",
    "Unconfigured",
    "Variable",
    "accumulated",
    "by_name",
    "current_time",
    "dead_targets",
    "faulty_devices",
    "firing_alerts",
    "firing_or_withheld",
    "first_of",
    "first_seen",
    "flagged_devices",
    "frozen",
    "hardware_alerts",
    "held",
    "held_rate",
    "hex_text",
    "label",
    "last_seen",
    "lost_devices",
    "metrics_in",
    "new_events",
    "newer_than",
    "of_catalogs",
    "older_than",
    "raw",
    "recorded",
    "recorded_by_node",
    "remembered",
    "sample_time",
    "signals",
    "units",
    "up",
    "value_as_hex",
    "with_gaps_bridged",
    "with_subtotals",
    "with_team",
    "with_workload",
    "workload_label",
]
