"""Panels at a site whose thresholds differ by cluster or model.

Grafana has one set of colour steps for a field. So there the queries work out which limit applies: graphs draw it,
stats are split by colour, and tables name the limit that a row has passed.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

from dashgen.dsl.alert import Alert
from dashgen.dsl.dashboard import Dashboard
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.lowered import CLUSTER, Context, Lowered, either
from dashgen.dsl.operators import with_number
from dashgen.dsl.panel import Column, Display, Graph, Level, Line, Panel, Stat, Table, Timeline
from dashgen.dsl.query import Labels, Query, distinct, first_of
from dashgen.dsl.site import Site
from dashgen.dsl.threshold import Scope, lowered_for
from dashgen.dsl.units import Unit

_LIMIT = "limit"  # the label that says whose a limit is
_MOST_NAMES = 3  # in one legend


@dataclass(frozen=True, eq=False)
class LimitLine(Line):
    """The limits that apply to a graph's other lines."""


@dataclass(frozen=True, eq=False)
class SplitStat(Stat):
    """Each value comes from just one of the queries, and takes that query's colour."""

    colors: tuple[str, ...] = ()  # of `more`


def level_starts(level: Level, unit: Unit, site: Site) -> list[float]:
    """Where the level starts in `unit`: by default, then in each other scope. Empty if its alert is switched off."""
    if not isinstance(level.start, Alert):
        return [level.start]
    alert, bound = level.start, level.start.bound
    if bound is None:
        raise DeclarationError(f"a panel draws {alert.name}'s threshold, but it has none. Use a number.", alert.origin)
    if bound.unit.dimension != unit.dimension:
        raise DeclarationError(
            f"a panel in {unit.name} draws {alert.name}'s threshold, which is in {bound.unit.name}. Use one unit.",
            alert.origin,
        )
    scopes = bound.scopes(site, alert.name) if site.alert(alert.name).enabled else []
    return [float(f"{scope.value * bound.unit.factor / unit.factor:.12g}") for scope in scopes]


def with_limits(dashboard: Dashboard, site: Site) -> Dashboard:
    if not any(own.models or own.clusters for own in site.alerts.values()):
        return dashboard
    rows = (replace(row, panels=tuple(_with_own_limits(panel, site) for panel in row.panels)) for row in dashboard.rows)
    return replace(dashboard, rows=tuple(rows))


def _with_own_limits(panel: Panel, site: Site) -> Panel:
    if isinstance(panel, Table):
        return replace(panel, columns=tuple(each for column in panel.columns for each in _columns(column, site)))
    if isinstance(panel, Graph) and not isinstance(panel, Timeline):
        return _graph(panel, site)
    return _stat(panel, site) if isinstance(panel, Stat) else panel


def _in_force(display: Display, unit: Unit, site: Site) -> list[Level]:
    """From the lowest level to the highest."""
    enabled = (level for level in display.levels if level_starts(level, unit, site))
    return sorted(enabled, key=lambda level: level_starts(level, unit, site)[0])


def _varies(level: Level, unit: Unit, site: Site) -> bool:
    return len(set(level_starts(level, unit, site))) > 1


def _graph(graph: Graph, site: Site) -> Graph:
    unit = graph.unit or graph.lines[0].query.unit
    varying = [level for level in graph.levels if _varies(level, unit, site)]
    drawn = first_of([query.aggregate("group", ()) for query in graph.queries])
    lines = []
    for level in varying:
        which = f" ({_alert(level).name})" if len(varying) > 1 else ""
        lines.append(LimitLine(_limits(drawn, level, unit, site), f"{{{_LIMIT}}}{which}", level.color, dashed=True))
    return replace(graph, lines=(*graph.lines, *lines), levels=tuple(x for x in graph.levels if x not in varying))


def _stat(stat: Stat, site: Site) -> Stat:
    unit = stat.unit or stat.query.unit
    levels = _in_force(stat, unit, site)
    if not any(_varies(level, unit, site) for level in levels):
        return stat
    bands: list[tuple[Query, str]] = []
    for query in stat.queries:
        reached = [query, *(_reaching(query, level, unit, site) for level in levels)]
        for index, color in enumerate((stat.color, *(level.color for level in levels))):
            higher = reached[index + 1 :]
            bands.append((reached[index].unless(first_of(higher)) if higher else reached[index], color))
    queries, colors = zip(*bands, strict=True)
    own = {each.name: getattr(stat, each.name) for each in fields(Stat)}
    return replace(SplitStat(**own), query=queries[0], more=queries[1:], colors=colors[1:], levels=())


def _reaching(query: Query, level: Level, unit: Unit, site: Site) -> Query:
    if not _varies(level, unit, site):
        start = level_starts(level, unit, site)[0]
        return query > start if _op(level) in (">", "<=") else query >= start
    limit = _most_lenient(query, level, unit, site)
    return query > limit if _op(level) in (">", "<=") else query >= limit


def _columns(column: Column, site: Site) -> Iterator[Column]:
    yield column
    unit = column.unit or column.query.unit
    levels = _in_force(column, unit, site)
    varying = [level for level in levels if _varies(level, unit, site) and not column.hidden]
    for level in varying:
        op, index = _op(level), levels.index(level)
        rising = op.startswith(">")
        color = level.color if rising else levels[index - 1].color if index else column.color
        title = f"{column.title} {'above' if rising else 'below'}" if len(varying) == 1 else _alert(level).name
        mirrored = op.translate(str.maketrans("<>", "><"))  # a comparison keeps its left value, here the limit
        first, *more = (_most_lenient(query, level, unit, site)._binary(mirrored, query) for query in column.queries)
        yield Column(title, first, more=tuple(more), unit=unit, color=color)


def _alert(level: Level) -> Alert:
    assert isinstance(level.start, Alert)
    return level.start


def _op(level: Level) -> str:
    return level.start.bound.op if isinstance(level.start, Alert) and level.start.bound else ">="


def _most_lenient(query: Query, level: Level, unit: Unit, site: Site) -> Query:
    """A value that covers several clusters or models has passed its limit once it has passed all of theirs."""
    limits = _limits(query, level, unit, site).as_unit(query.unit)
    op = "max" if _op(level).startswith(">") else "min"

    def lowering(context: Context, wanted: Labels) -> Lowered:
        each = limits.lower(context)
        return each.grouped(op, (label for label in each.stored_as if label != _LIMIT))

    return limits.derive(lowering, key=query.key)


def _limits(query: Query, level: Level, unit: Unit, site: Site) -> Query:
    """For each of the query's series, the limit of each scope that has a part in it."""
    alert = _alert(level)
    assert alert.bound is not None
    scopes = list(zip(alert.bound.scopes(site, alert.name), level_starts(level, unit, site), strict=True))
    key = distinct(query.key, [_LIMIT])

    def lowering(context: Context, wanted: Labels) -> Lowered:
        limits = []
        for scope, start in scopes:
            part = lowered_for(scope, query.lower, context)
            part = part.grouped("group", (name for name in (CLUSTER, *query.key) if name in part.stored_as))
            limits.append(with_number(part._replace(scale=1), "*", start).at_scale().marked(_LIMIT, _legend(scope)))
        return either(limits, key)

    return query.derive(lowering, key=key, carry=(), unit=unit)


def _legend(scope: Scope) -> str:
    if not scope.names:
        return "usual limit"
    more = len(scope.names) - _MOST_NAMES
    names = ", ".join(scope.names[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")
    return f"limit {'in' if scope.label == CLUSTER else 'for'} {names}"
