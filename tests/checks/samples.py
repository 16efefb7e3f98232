"""A small catalog, and documents that differ from sound ones only in what a test passes."""

from dashgen.checks.build import check_build
from dashgen.dsl import units
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.document import DashboardDocument, Declared, Documents, RuleDocument
from dashgen.dsl.exporter import Exporter, label, workload_label
from dashgen.dsl.metric import Exposed, Kind, MetricFacts
from dashgen.dsl.origin import Origin
from dashgen.dsl.site import Site

EXPORTER = Exporter(
    "acme",
    "Acme",
    labels=(label("node", "Host", "host"), label("device", "chip"), workload_label("pod")),
    prefixes=("acme_",),
    lookalikes=("acme_power_watt",),
    repeats="each slice repeats the board's reading",
)
ORIGIN = Origin("declared.py", 7)


def metric(name, unit=units.NONE, kind=Kind.GAUGE, labels=(), **facts):
    return MetricFacts(EXPORTER, kind, "", (Exposed(name, unit, ("Host", "chip", *labels), "", ""),), **facts)


POWER = metric("acme_power_watts", units.WATTS)
CATALOG = Catalog(
    EXPORTER,
    (
        POWER,
        metric("acme_busy", units.PERCENT),
        metric("acme_active", units.RATIO),
        metric("acme_used", units.MEBIBYTES, parts="sum"),
        metric("acme_total", units.BYTES, parts="sum"),
        metric("acme_tx", units.BYTES_PER_SECOND),
        metric("acme_throttled", units.NANOSECONDS, Kind.COUNTER),
        metric(
            "acme_fault",
            kind=Kind.ENUM,
            states={3: "hot", 7: "lost"},
            labels=("code",),
            absent_when="no fault has occurred",
        ),
        metric("acme_driver", kind=Kind.LABEL),
    ),
    markers=(POWER,),
)


def board(expr="acme_busy", *, legend="", unit="none", declared=None, across=False, variables=(), model=None, **panel):
    target = {"refId": "A", "expr": expr, "legendFormat": legend, **panel.pop("target", {})}
    defaults = {"unit": unit, **panel.pop("defaults", {})}
    whole = {
        "id": 1,
        "type": "timeseries",
        "title": "Panel",
        "gridPos": {"x": 0, "y": 0, "w": 24, "h": 8},
        "targets": [target],
        "fieldConfig": {"defaults": defaults, "overrides": panel.pop("overrides", [])},
        **panel,
    }
    listed = [{"name": name, "type": "query", "query": query} for name, query in dict(variables).items()]
    dashboard = {"uid": "u", "title": "Board", "schemaVersion": 39, "panels": [whole], "templating": {"list": listed}}
    origins = {
        ("dashboard",): Declared(Origin("declared.py", 1)),
        ("target", 1, "A"): Declared(ORIGIN, declared, across_clusters=across),
    }
    return [DashboardDocument(dashboard | (model or {}), origins)]


def rule(group="g", line=7, **fields):
    declared = {("rule", group, 0): Declared(Origin("declared.py", line))}
    return [RuleDocument(group, [{"name": group, "rules": [fields]}], declared)]


def alert(expr="acme_busy > 90", summary="Busy.", **fields):
    return rule(**{"alert": "Busy", "expr": expr, "annotations": {"summary": summary}, **fields})


def findings(pieces):
    """`pieces` holds documents, and perhaps a site."""
    dashboards = tuple(piece for piece in pieces if isinstance(piece, DashboardDocument))
    rules = tuple(piece for piece in pieces if isinstance(piece, RuleDocument))
    site = next((piece for piece in pieces if isinstance(piece, Site)), Site())
    return check_build(Documents(dashboards, rules, {}), [CATALOG], site)
