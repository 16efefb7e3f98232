"""Every query of a dashboard, with variables and macros filled in as Grafana would."""

import math
import re
from dataclasses import dataclass

from dashgen.dsl.duration import seconds

ALL = "$__all"
PANEL_WIDTH = 1000  # pixels, which is Grafana's default for maxDataPoints
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::(\w+))?\}|\[\[(\w+)\]\]")
_LABEL_VALUES = re.compile(r"label_values\((?:(.+),)?\s*(\w+)\s*\)", re.DOTALL)
_QUERY_RESULT = re.compile(r"query_result\((.+)\)", re.DOTALL)


@dataclass(frozen=True)
class Query:
    kind: str  # "panel", "variable" or "annotation"
    title: str  # of the panel, or the name of the variable or annotation
    expr: str  # PromQL, also for a variable
    instant: bool
    step: int
    range: int
    ref_id: str = ""
    collapsed: bool = False  # not sent when the dashboard opens
    panel: dict | None = None

    def run(self, server):
        """The result from a tests.support.prometheus server, as of the end of its data."""
        if self.instant:
            return server.query(self.expr)
        return server.query_range(self.expr, server.end - self.range, server.end, self.step)


def queries(dashboard, variables=None, *, range_seconds=3600, scrape_interval=15, server=None):
    """`variables` gives a value or a list of values by name; the others keep their default, usually All.

    With a `server`, a query variable that has no default takes its first option, and All without
    an allValue lists the options. Without one they become "" and ".*".
    """
    values, found = {}, []

    def query(kind, title, text, instant, panel=None, target=None, collapsed=False):
        floor = seconds(_fill((target or {}).get("interval") or (panel or {}).get("interval") or "", values))
        scrape = floor or scrape_interval
        step = math.ceil(max(scrape, range_seconds / ((panel or {}).get("maxDataPoints") or PANEL_WIDTH)))
        expr = _fill(text, values | _macros(range_seconds, step, scrape))
        return Query(kind, title, expr, instant, step, range_seconds, (target or {}).get("refId", ""), collapsed, panel)

    for variable in dashboard.get("templating", {}).get("list", []):
        options = None
        if variable["type"] == "query":
            text = variable["query"]["query"] if isinstance(variable["query"], dict) else variable["query"]
            found.append(query("variable", variable["name"], _as_promql(text), instant=True))
            options = _Options(variable, text, found[-1], server) if server else None
        chosen = (variables or {}).get(variable["name"])
        values[variable["name"]] = _value(variable, chosen, options)
        values[f"{variable['name']}:pipe"] = _value(variable, chosen, options, pipe=True)
    for annotation in dashboard.get("annotations", {}).get("list", []):
        if text := annotation.get("expr") or annotation.get("target", {}).get("expr"):
            step = {"interval": annotation.get("step", "")}
            found.append(query("annotation", annotation["name"], text, False, target=step))
    for panel, collapsed in panels(dashboard):
        for target in panel.get("targets", []):
            if target.get("expr") and not target.get("hide"):
                instant = bool(target.get("instant")) and not target.get("range")
                found.append(query("panel", panel.get("title", ""), target["expr"], instant, panel, target, collapsed))
    return found


def panels(dashboard):
    """Each panel, and whether it is in a collapsed row."""
    for panel in dashboard.get("panels", []):
        if panel.get("type") == "row":
            yield from ((inner, True) for inner in panel.get("panels", []))
        else:
            yield panel, False


def _macros(range_seconds, step, scrape):
    return {
        "__interval": f"{step}s",
        "__interval_ms": str(step * 1000),
        "__rate_interval": f"{max(step + scrape, 4 * scrape):.0f}s",
        "__range": f"{range_seconds}s",
        "__range_s": str(range_seconds),
        "__range_ms": str(range_seconds * 1000),
    }


def _fill(text, values):
    """An unknown variable stays as written, as in Grafana."""

    def value(found):
        name = found[1] or found[2] or found[4]
        return values.get(f"{name}:pipe" if found[3] == "pipe" else name, found[0])

    return _VARIABLE.sub(value, text)


def _as_promql(text):
    if found := _QUERY_RESULT.fullmatch(text.strip()):
        return found[1]
    if found := _LABEL_VALUES.fullmatch(text.strip()):
        selector = found[1] or f'{{{found[2]}!=""}}'
        return f"group by ({found[2]}) ({selector})"
    raise ValueError(f"not label_values(...) or query_result(...): {text}")


@dataclass(frozen=True)
class _Options:
    variable: dict
    text: str
    query: Query
    server: object

    def __iter__(self):
        label = _LABEL_VALUES.fullmatch(self.text.strip())
        pattern = (
            self.variable.get("regex", "").strip("/").replace("(?<value>", "(?P<value>").replace("(?<text>", "(?:")
        )
        options = set()
        for series in self.query.run(self.server):
            printed = ",".join(f'{name}="{value}"' for name, value in series["metric"].items())
            option = series["metric"].get(label[2], "") if label else f"{{{printed}}} {series['value'][1]}"
            if found := re.search(pattern or "(.+)", option):
                options.add(found[found.lastindex] if found.lastindex else option)
        return iter(sorted(options))


def _value(variable, chosen, options, pipe=False):
    if chosen is None:
        chosen = variable.get("current", {}).get("value") or (ALL if variable.get("includeAll") else None)
    if chosen is None:
        own = variable.get("query", "") if variable["type"] in ("constant", "textbox") else ""
        chosen = next(iter(options or ()), own)
    chosen = [chosen] if isinstance(chosen, str) else list(chosen)
    if chosen == [ALL]:
        if variable.get("allValue") or options is None:
            return variable.get("allValue") or ".*"
        chosen = list(options)
    if pipe:
        return "|".join(chosen)
    if not (variable.get("multi") or variable.get("includeAll")):
        return chosen[0].replace("\\", "\\\\")
    escaped = [re.sub(r"[$^*{}\[\]'+?.()|]", r"\\\\\g<0>", value.replace("\\", "\\" * 4)) for value in chosen]
    return escaped[0] if len(escaped) == 1 else f"({'|'.join(escaped)})"
