"""Panels as Grafana models."""

import re

from dashgen.dsl import units
from dashgen.dsl.document import Json
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.lowered import CLUSTER
from dashgen.dsl.panel import GrafanalibPanel, Graph, Panel, Stat, Table, Timeline
from dashgen.dsl.panel_limits import LimitLine, SplitStat
from dashgen.dsl.query import Query
from dashgen.expr.tree import Expr
from dashgen.render import grafanalib_adapter as grafana
from dashgen.render.fields import NEUTRAL, described, field_config, missing_as, no_value, override
from dashgen.render.page import Page, PanelQuery, labels_in
from dashgen.render.table import table_parts

_PLAIN_LANE = "#6e7079"
_PLACE_IN_LEGEND = re.compile(r"\{(node|cluster)\}[:,/]?")
_CLUSTER_IN_LEGEND = " ({cluster})"
# Many sites' series have no cluster label.
_DROP_EMPTY_BRACKETS = {"id": "renameByRegex", "options": {"regex": r"(.*) \(\)", "renamePattern": "$1"}}


def render_panel(panel: Panel, page: Page) -> tuple[Json, list[Expr]]:
    """The model, and the tree of each of its targets that the DSL made."""
    if isinstance(panel, GrafanalibPanel):
        return _grafanalib_model(panel), []
    if isinstance(panel, Stat):
        kind, (targets, extra) = "stat", _stat_parts(panel, page)
    elif isinstance(panel, Timeline):
        kind, (targets, extra) = "state-timeline", _timeline_parts(panel, page)
    elif isinstance(panel, Graph):
        kind, (targets, extra) = "timeseries", _graph_parts(panel, page)
    elif isinstance(panel, Table):
        kind, (targets, extra) = "table", table_parts(panel, page)
    else:
        kind, targets, extra = "text", [], {"options": {"content": panel.description}}
    if any(target.legend.endswith(_CLUSTER_IN_LEGEND) for target in targets):
        extra["transformations"] = [_DROP_EMPTY_BRACKETS]
    description = ""
    if targets:
        reads_rules = page.reads_rules(target.expr for target in targets)
        description, defaults = described(panel, page.site, reads_rules), extra["fieldConfig"]["defaults"]
        defaults["noValue"] = no_value(panel, page.site, reads_rules)
        if isinstance(panel, Stat):
            defaults["mappings"].append(missing_as(defaults["noValue"]))
    model = grafana.panel(kind, panel.title, description, [t.target() for t in targets], page.dashboard.points, extra)
    return model, [target.expr for target in targets]


def _target(query: Query, legend: str, page: Page, instant: bool = False) -> PanelQuery:
    named = labels_in(legend)
    serials: set[str] = set()
    if {"node", "device"} <= set(named) <= {CLUSTER, *query.labels}:
        # Series are ordered and coloured by their labels, so a serial number among them would shuffle the devices.
        serials = {label for exporter in query.exporters for label in exporter.device_key}.difference(named)
    lowered = query.render(page.context if instant else page.graph_context, named, unwanted=serials)
    if "node" in page.dashboard.needs():  # the pickers already say which node this is
        legend = " ".join(_PLACE_IN_LEGEND.sub("", legend).split()) or legend
    elif CLUSTER in lowered.stored_as and CLUSTER not in named and legend:
        legend += _CLUSTER_IN_LEGEND  # two clusters may use the same node names
    return PanelQuery(lowered.expr, legend, instant)


def _grafanalib_model(panel: GrafanalibPanel) -> Json:
    if not grafana.is_panel(panel.panel):
        raise DeclarationError(f"panel {panel.title!r} needs a grafanalib panel as its third argument.", panel.origin)
    try:
        model = grafana.users_panel(panel.panel)
    except (TypeError, ValueError, RecursionError) as error:
        raise DeclarationError(f"panel {panel.title!r} cannot be written as JSON: {error}.", panel.origin) from error
    return {**model, "title": panel.title, "description": panel.description}


def _stat_parts(panel: Stat, page: Page) -> tuple[list[PanelQuery], Json]:
    defaults = field_config(panel, panel.query, page.site)
    defaults["color"] = {"mode": "thresholds"}
    options = {"graphMode": "none", "textMode": "value_and_name" if panel.legend else "value"}
    targets = [_target(query, panel.legend, page, True) for query in panel.queries]
    colors = enumerate(panel.colors, 1) if isinstance(panel, SplitStat) else ()
    overrides = [_of_query(index, _fixed(color or NEUTRAL)) for index, color in colors]
    return targets, {"fieldConfig": {"defaults": defaults, "overrides": overrides}, "options": options}


def _fixed(color: str) -> Json:
    return {"color": {"mode": "fixed", "fixedColor": color}}


def _of_query(index: int, properties: Json) -> Json:
    return override(grafana.ref_id(index), properties, "byFrameRefID")


def _graph_parts(panel: Graph, page: Page) -> tuple[list[PanelQuery], Json]:
    defaults = field_config(panel, panel.lines[0].query, page.site)
    steps = defaults["thresholds"]["steps"]
    alone = sum(not isinstance(line, LimitLine) for line in panel.lines) == 1 and not panel.queries[0].key
    if alone:  # the palette starts with green, which would say "healthy" of any value
        defaults["color"] = {"mode": "fixed", "fixedColor": "blue"}
    custom: Json = {
        "fillOpacity": 40 if panel.stacked else 10 if alone else 0,
        "showPoints": "never",
        "stacking": {"group": "A", "mode": "normal" if panel.stacked else "none"},
        "thresholdsStyle": {"mode": "dashed" if len(steps) > 1 else "off"},
    }
    if panel.bars:
        custom |= {"drawStyle": "bars", "barAlignment": 1 if panel.ahead else -1, "fillOpacity": 80}
    elif panel.ahead:  # no line leaves the newest point, which may be the only one
        custom |= {"lineInterpolation": "stepAfter", "showPoints": "always"}
    unit = panel.unit or panel.lines[0].query.unit
    if unit != units.CELSIUS:
        custom["axisSoftMin"] = 0
    if unit == units.RATIO:
        custom["axisSoftMax"] = 1
    elif len(steps) > 1:
        custom["axisSoftMax"] = steps[-1]["value"]
    elif unit.dimension in ("count", "count/time"):
        custom["axisSoftMax"] = 1  # Grafana would scale a line of zeros to 100
    overrides = []
    for index, line in enumerate(panel.lines):
        properties = _fixed(line.color) if line.color else {}
        if isinstance(line, LimitLine):
            properties |= {"custom.fillOpacity": 0, "custom.stacking": {"group": "A", "mode": "none"}}
        if line.dashed:
            properties["custom.lineStyle"] = {"fill": "dash", "dash": [10, 10]}
        if properties:
            overrides.append(_of_query(index, properties))
    extra = {
        "fieldConfig": {"defaults": {**defaults, "custom": custom}, "overrides": overrides},
        "options": {"tooltip": {"mode": "multi", "sort": "desc"}},
    }
    return [_target(line.query, line.legend, page) for line in panel.lines], extra


def _timeline_parts(panel: Timeline, page: Page) -> tuple[list[PanelQuery], Json]:
    defaults = field_config(panel, panel.lines[0].query, page.site)
    # In threshold mode Grafana would show bands in place of the named states.
    defaults["color"] = {"mode": "fixed", "fixedColor": panel.color or "orange"}
    states = [state for mapping in defaults["mappings"] for state in mapping["options"].values()]
    if any("color" in state for state in states):  # then the others are harmless, and must not be orange or white
        for state in states:
            if state.get("color", panel.color or NEUTRAL) == NEUTRAL:
                state["color"] = _PLAIN_LANE
    extra = {"fieldConfig": {"defaults": defaults}, "options": {"legend": {"showLegend": False}}}
    return [_target(line.query, line.legend, page) for line in panel.lines], extra
