"""How a panel shows its values: unit, words, colours, and what it says when there are none."""

from collections.abc import Callable, Sequence

from dashgen.dsl import units
from dashgen.dsl.alert import Alert
from dashgen.dsl.document import Json
from dashgen.dsl.metric import Kind, MetricFacts
from dashgen.dsl.panel import Display, Level, Panel, Stat, State, States
from dashgen.dsl.panel_limits import level_starts
from dashgen.dsl.query import Query, distinct
from dashgen.dsl.selection import spellings
from dashgen.dsl.site import Site
from dashgen.dsl.units import Unit

NEUTRAL = "text"
_ABOVE_ZERO = 1e-9  # a level includes its own start, and a healthy 0 must stay uncoloured


def field_config(display: Display, query: Query, site: Site, missing: str = "") -> Json:
    """`missing` is the text for an absent value, which must never take a healthy colour."""
    unit = display.unit or query.unit
    config: Json = {"unit": "locale" if unit == units.COUNT and display.decimals is None else unit.grafana}
    if display.decimals is not None:
        config["decimals"] = display.decimals
    config["thresholds"] = {"mode": "absolute", "steps": _steps(display, unit, site)}
    config["mappings"] = mappings(display.states or _own_states(query), site)
    if missing:
        config["mappings"].append(missing_as(missing))
    return config


def missing_as(text: str) -> Json:
    return {"type": "special", "options": {"match": "null+nan", "result": {"text": text, "color": NEUTRAL}}}


def mappings(states: States | Callable[[Site], States], site: Site) -> list[Json]:
    options = {}
    for index, (value, state) in enumerate((states(site) if callable(states) else states).items()):
        text, color = state if isinstance(state, State) else (state, "")
        options[str(value)] = {"text": text, "index": index, **({"color": color} if color else {})}
    return [{"type": "value", "options": options}] if options else []


def override(fields: str | Json, properties: Json, matcher: str = "byName") -> Json:
    listed = [{"id": key, "value": value} for key, value in properties.items() if value != []]
    return {"matcher": {"id": matcher, "options": fields}, "properties": listed}


def described(panel: Panel, site: Site, reads_rules: bool) -> str:
    """The description, and what the panel needs beyond an exporter's defaults."""
    paragraphs = [panel.description]
    if reads_rules and "dashgen's rules" not in panel.description:
        paragraphs.append("Needs dashgen's rules, with their results in this data source.")
    if names := ", ".join(f"`{_name(metric, site)}`" for metric in _metrics(panel.queries) if metric.optional):
        paragraphs.append(f"Reads what the exporter may not serve by default: {names}.")
    return "\n\n".join(paragraphs)


def no_value(panel: Panel, site: Site, reads_rules: bool) -> str:
    text = _why_empty(panel, site)
    if not reads_rules or "rules" in text:
        return text
    return f"{text}, or no rules" if isinstance(panel, Stat) else f"{text}, or dashgen's rules are not loaded"


def _why_empty(panel: Panel, site: Site) -> str:
    metrics = _metrics(panel.queries)
    if panel.no_value or not metrics:
        return panel.no_value or "No data"
    if all(metric.optional for metric in metrics):
        return f"Needs {_name(metrics[0], site)}"
    reasons = {metric.absent_when for metric in metrics}
    if len(reasons) == 1 and (reason := reasons.pop()):
        return f"No data: normal when {reason}"
    hardware = {metric.hardware.text for metric in metrics}
    return f"No data; reported by: {hardware.pop()}" if len(hardware) == 1 and hardware != {"all"} else "No data"


def _metrics(queries: Sequence[Query]) -> list[MetricFacts]:
    metrics = distinct(*(query.metrics for query in queries))
    gates = {metric.only_with for metric in metrics}
    return [metric for metric in metrics if metric not in gates]


def _name(metric: MetricFacts, site: Site) -> str:
    return metric.name if metric.family else spellings(metric, site)[0].name


def _own_states(query: Query) -> States:
    """An enum that is shown as it comes brings its own words."""
    is_enum = query.unit == units.NONE and len(query.metrics) == 1 and query.metrics[0].kind == Kind.ENUM
    return query.metrics[0].states if is_enum else dict[int, str]()


def _steps(display: Display, unit: Unit, site: Site) -> list[Json]:
    """Where thresholds differ by cluster or model, values between them get no colour, since any could be wrong."""
    base = display.color or NEUTRAL
    levels = sorted((own, level.color) for level in display.levels if (own := _starts(level, unit, site)))
    steps: list[Json] = [{"color": base, "value": None}]
    for value in sorted({pick(own) for own, _ in levels for pick in (min, max)}):
        colors = {[base, *(color for own, color in levels if pick(own) <= value)][-1] for pick in (min, max)}
        steps.append({"color": colors.pop() if len(colors) == 1 else NEUTRAL, "value": value})
    return steps


def _starts(level: Level, unit: Unit, site: Site) -> list[float]:
    exclusive = isinstance(level.start, Alert) and level.start.bound and level.start.bound.op == ">"
    return [_ABOVE_ZERO if start == 0 and exclusive else start for start in level_starts(level, unit, site)]
