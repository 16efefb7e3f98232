"""The only user of grafanalib. It builds the skeletons, and repairs their legacy shapes for Grafana 10 and later."""

import json
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from string import ascii_uppercase
from typing import Any

from grafanalib import core

from dashgen.dsl.document import Json

SCHEMA_VERSION = 39  # Grafana 10.4: later servers migrate it nearly untouched, and none rewrites our shapes
PLUGIN_VERSION = "10.4.0"  # without one, stats are migrated as if from Grafana 6
DATASOURCE = {"type": "prometheus", "uid": "${datasource}"}

_CLASSES = {
    "stat": core.Stat,
    "timeseries": core.TimeSeries,
    "state-timeline": core.StateTimeline,
    "table": core.Table,
    "text": core.Text,
}
_SCALARS = frozenset({str, int, float, bool})
_LEGACY_PANEL_KEYS = ("editable", "error", "gridPos", "id", "span", "minSpan", "height")
_LEGACY_TARGET_KEYS = ("query", "target", "metric", "step", "intervalFactor")
_LEGACY_HEATMAP_KEYS = (
    "cards color dataFormat heatmap hideZeroBuckets highlightCards legend reverseYBuckets tooltip xAxis yAxis"
)
_LEGACY_VARIABLE_KEYS = ("useTags", "auto", "auto_min", "auto_count")
_LEGACY_DASHBOARD_KEYS = ("__inputs", "hideControls", "rows", "sharedCrosshair", "style", "version", "timepicker")


def ref_id(index: int) -> str:
    return ascii_uppercase[index] if index < len(ascii_uppercase) else f"Q{index}"


def target(expr: str, legend: str = "", instant: bool = False, table: bool = False, interval: str = "") -> Any:
    form = core.TABLE_TARGET_FORMAT if table else core.TIME_SERIES_TARGET_FORMAT
    return core.Target(expr=expr, legendFormat=legend, instant=instant, format=form, interval=interval)


def panel(kind: str, title: str, description: str, targets: Sequence[Any], points: int, extra: Json) -> Json:
    skeleton = _CLASSES[kind](title=title, description=description, targets=list(targets), maxDataPoints=points)
    return _merged(modern_panel(skeleton), extra)


def is_panel(value: object) -> bool:
    return isinstance(value, core.Panel) and not isinstance(value, core.RowPanel)


def modern_panel(skeleton: Any) -> Json:
    """Any grafanalib panel as a plain model, with no id or position yet."""
    skeleton = copy(skeleton)
    extra, skeleton.extraJson = skeleton.extraJson, None  # grafanalib would merge it into shared defaults
    model = _without(_plain(skeleton), _LEGACY_PANEL_KEYS)
    source = model.get("datasource")
    model["datasource"] = dict(DATASOURCE) if not isinstance(source, Mapping) else source
    model["targets"] = [_modern_target(t, i, model["datasource"]) for i, t in enumerate(model.get("targets", []))]
    config = model.setdefault("fieldConfig", {})
    config.setdefault("overrides", [])
    defaults = config.setdefault("defaults", {})
    if repair := _REPAIRS.get(model["type"]):
        repair(model, defaults)
        model["pluginVersion"] = PLUGIN_VERSION
    _repair_thresholds(defaults)
    if not model["targets"]:
        del model["datasource"]
    model = {key: value for key, value in model.items() if value not in ([], False, "") or key == "title"}
    return _merged(model, _plain(extra or {}))


def users_panel(skeleton: Any) -> Json:
    """As `modern_panel`, but raises TypeError or ValueError for the mistakes that grafanalib lets through."""
    _require_targets(_plain(skeleton.targets))
    model = modern_panel(skeleton)
    if "targets" in model:  # extraJson may have replaced them
        _require_targets(model["targets"])
        model["targets"] = [{"refId": ref_id(index), **each} for index, each in enumerate(model["targets"])]
    json.dumps(model, allow_nan=False, ensure_ascii=False).encode()
    return model


def _require_targets(targets: object) -> None:
    if not isinstance(targets, list) or not all(isinstance(each, dict) for each in targets):
        raise TypeError("targets must be a list such as [Target(expr=...)]")
    for each in targets:
        for key in ("expr", "legendFormat"):
            if not isinstance(each.get(key, ""), str):
                raise TypeError(f"a target's {key} must be a string")


def row(title: str, collapsed: bool, children: list[Json]) -> Json:
    model = _plain(core.RowPanel(title=title, collapsed=collapsed))
    return {**{key: model[key] for key in ("type", "title", "collapsed")}, "panels": children}


def variable(
    name: str, title: str, query: str, regex: str, include_all: bool, hidden: bool = False, past: bool = False
) -> Json:
    """`multi` is always on: without it Grafana does not escape a value for use in a regex."""
    skeleton = core.Template(
        name=name,
        label=title,
        query=query,
        regex=regex or None,
        dataSource=dict(DATASOURCE),
        multi=True,
        includeAll=include_all,
        hide=core.HIDE_VARIABLE if hidden else core.SHOW,
        allValue=".*" if include_all and not hidden else None,  # .+ would lose the series that lack the label
        # Each refresh would replace a value that is no longer on offer, such as a dead node, with the first that is.
        refresh=core.REFRESH_ON_TIME_RANGE_CHANGE if hidden or past else core.REFRESH_ON_DASHBOARD_LOAD,
        sort=core.SORT_ALPHA_ASC,
    )
    current = {"text": ["All"], "value": ["$__all"]} if include_all else {}
    return {**_without(_plain(skeleton), _LEGACY_VARIABLE_KEYS), "definition": query, "current": current}


def datasource_variable(default: str) -> Json:
    skeleton = core.Template(name="datasource", label="Data source", type="datasource", query="prometheus")
    current = dict.fromkeys(("text", "value"), default or "default")  # with none, Grafana takes the first in its list
    return {**_without(_plain(skeleton), (*_LEGACY_VARIABLE_KEYS, "sort")), "current": current}


def dashboard(uid: str, title: str, description: str, tags: Sequence[str], extra: Json) -> Json:
    skeleton = core.Dashboard(
        uid=uid,
        title=title,
        description=description,
        tags=list(tags),
        schemaVersion=SCHEMA_VERSION,
        refresh="1m",
        timezone="",
        graphTooltip=core.GRAPH_TOOLTIP_MODE_SHARED_CROSSHAIR,
    )
    return {"uid": uid, "title": title, **_without(_plain(skeleton), _LEGACY_DASHBOARD_KEYS), **extra}


def _plain(value: Any) -> Any:
    """A deep copy in JSON's types, without null members."""
    if isinstance(value, dict):
        return {k: item if type(item) in _SCALARS else _plain(item) for k, item in value.items() if item is not None}
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    return _plain(value.to_json_data()) if hasattr(value, "to_json_data") else value


def _without(model: Json, keys: Sequence[str]) -> Json:
    model = dict(model)
    for key in keys:
        model.pop(key, None)
    return model


def _merged(model: Json, extra: Json) -> Json:
    for key, value in extra.items():
        both_objects = isinstance(value, dict) and isinstance(model.get(key), dict)
        model[key] = _merged(model[key], value) if both_objects else value
    return model


def _modern_target(legacy: Json, index: int, datasource: Json) -> Json:
    if "expr" not in legacy:
        return {**legacy, "refId": legacy.get("refId") or ref_id(index)}
    model = {key: value for key, value in _without(legacy, _LEGACY_TARGET_KEYS).items() if value}
    instant = bool(legacy.get("instant"))
    own = {"refId": legacy.get("refId") or ref_id(index), "datasource": dict(datasource)}
    return {**own, **model, **own, "instant": instant, "range": not instant}


def _repair_thresholds(defaults: Json) -> None:
    steps = defaults.get("thresholds", {}).get("steps")
    if not steps:
        defaults.pop("thresholds", None)
        return
    defaults["thresholds"]["steps"] = [
        {"color": step.get("color"), "value": None if index == 0 else step.get("value")}
        for index, step in enumerate(steps)
    ]


def _repair_legend(model: Json, defaults: Json) -> None:
    legend = model["options"]["legend"]
    legend["showLegend"] = legend["displayMode"] != "hidden"
    legend.setdefault("calcs", [])
    if not legend["showLegend"]:
        legend["displayMode"] = "list"
    model["options"]["tooltip"].setdefault("sort", "none")
    if defaults["custom"].get("stacking") == {}:
        del defaults["custom"]["stacking"]


def _present_value(calcs: list[str]) -> Json:
    """grafanalib's default, the mean over the time range, reads as the present value but is not."""
    return {"calcs": ["lastNotNull"] if calcs == ["mean"] else calcs, "fields": "", "values": False}


def _repair_stat(model: Json, defaults: Json) -> None:
    reduce = model["options"]["reduceOptions"]
    reduce["calcs"] = _present_value(reduce["calcs"])["calcs"]
    if defaults.get("noValue") == "none":
        del defaults["noValue"]
    defaults.setdefault("color", {"mode": "thresholds" if defaults["thresholds"]["steps"] else "fixed"})
    if defaults["color"] == {"mode": "fixed"}:
        defaults["color"]["fixedColor"] = "text"


def _repair_table(model: Json, defaults: Json) -> None:
    defaults |= {"mappings": model.pop("mappings"), "color": model.pop("color")}
    del model["columns"], model["fontSize"]
    mode = defaults["custom"].pop("displayMode")
    kind = "gauge" if "gauge" in mode or mode == "basic" else mode.removesuffix("-solid")
    defaults["custom"]["cellOptions"] = {"type": kind}


def _repair_bar_gauge(model: Json, defaults: Json) -> None:
    old = model["options"].pop("fieldOptions")
    defaults |= {**old["defaults"], "mappings": old["mappings"]}
    model["options"] = _without(model["options"], ("showThresholdLabels", "showThresholdMarkers"))
    model["options"]["reduceOptions"] = _present_value(old["calcs"])


def _repair_gauge(model: Json, defaults: Json) -> None:
    config = model["fieldConfig"]
    model["options"] = {key: config.pop(key) for key in ("showThresholdLabels", "showThresholdMarkers")}
    model["options"]["reduceOptions"] = _present_value(defaults.pop("calcs"))
    del defaults["override"], defaults["values"]


def _repair_heatmap(model: Json, defaults: Json) -> None:
    old = {key: model.pop(key) for key in _LEGACY_HEATMAP_KEYS.split()}
    model["options"] = {
        "calculate": old["dataFormat"] != "tsbuckets",
        "color": {"mode": "scheme", "scheme": old["color"]["colorScheme"].removeprefix("interpolate"), "steps": 64},
        "legend": {"show": old["legend"].get("show", False)},
        "yAxis": {"unit": old["yAxis"].get("format", "short"), "reverse": old["reverseYBuckets"]},
    }


_REPAIRS: dict[str, Callable[[Json, Json], None]] = {
    "timeseries": _repair_legend,
    "state-timeline": _repair_legend,
    "stat": _repair_stat,
    "table": _repair_table,
    "bargauge": _repair_bar_gauge,
    "gauge": _repair_gauge,
    "heatmap": _repair_heatmap,
}
