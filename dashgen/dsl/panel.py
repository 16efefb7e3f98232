"""Panels. Units, the notes on optional metrics and the layout are derived, not declared."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from dashgen.dsl.alert import Alert
from dashgen.dsl.arguments import check_fields
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.origin import Origin, here
from dashgen.dsl.query import Query
from dashgen.dsl.site import Site
from dashgen.dsl.units import Unit


class State(NamedTuple):
    """The words and colour for a code."""

    text: str
    color: str = ""


class Level(NamedTuple):
    """The colour from this value up. An alert stands for its threshold, as the site has set it."""

    start: float | Alert
    color: str


States = Mapping[int, str | State] | Mapping[str, str | State]


@dataclass(frozen=True, kw_only=True, eq=False)
class Display:
    """How values are shown."""

    unit: Unit | None = None  # None: the query's
    decimals: int | None = None
    states: States | Callable[[Site], States] = field(default_factory=dict[int, str | State])
    color: str = ""  # below the first level
    levels: tuple[Level, ...] = ()


@dataclass(frozen=True, eq=False)
class Panel:
    DEFAULT_SIZE: ClassVar[tuple[int, int]] = (12, 8)

    title: str
    description: str  # how to read it
    _: KW_ONLY
    no_value: str = ""  # shown in place of "No data"
    width: int | None = None  # of 24; every line of panels is stretched to fill the page
    height: int | None = None
    origin: Origin = field(default_factory=here)

    def __post_init__(self) -> None:
        if not isinstance(self.description, str) or not self.description:
            raise DeclarationError(f"panel {self.title!r} needs a description as its second argument.", self.origin)
        if not all(isinstance(query, Query) for query in self.queries):
            raise DeclarationError(
                f"panel {self.title!r} got no query. Reduce a metric with .per_device(), or wrap PromQL in raw().",
                self.origin,
            )
        check_fields(self)
        if not 1 <= (self.width or 1) <= 24:
            raise DeclarationError(f"panel {self.title!r}: width runs from 1 to 24.", self.origin)

    @property
    def queries(self) -> tuple[Query, ...]:
        return ()


@dataclass(frozen=True, eq=False)
class Stat(Panel, Display):
    """The present value of a query that has one series, or one for each `legend`."""

    DEFAULT_SIZE = (3, 4)

    query: Query
    legend: str = ""
    _: KW_ONLY
    more: tuple[Query, ...] = ()  # further series, where one query for all would be too long

    @property
    def queries(self) -> tuple[Query, ...]:
        return (self.query, *self.more)


@dataclass(frozen=True, eq=False)
class Line:
    query: Query
    legend: str  # may hold {a_label}; the cluster is added where there is one
    color: str = ""  # only for a legend without labels
    dashed: bool = False

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass(frozen=True, eq=False)
class Graph(Panel, Display):
    """Lines over time. Levels are drawn as dashed lines. With `ahead`, a point stands for the step that starts there.

    Grafana's last point is at the last whole step, so over days only queries that look ahead show the newest hours.
    """

    DEFAULT_SIZE = (8, 8)

    lines: tuple[Line, ...]
    stacked: bool = False
    bars: bool = False  # for events, whose single points no line would join
    ahead: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        _require_tuple(self, self.lines, Line)
        super().__post_init__()

    @property
    def queries(self) -> tuple[Query, ...]:
        return tuple(line.query for line in self.lines)


@dataclass(frozen=True, eq=False)
class Timeline(Graph):
    """States over time, one lane for each series."""

    DEFAULT_SIZE = (12, 8)


@dataclass(frozen=True, eq=False)
class Column(Display):
    title: str
    query: Query
    _: KW_ONLY
    bar: bool = False  # for shares
    hidden: bool = False  # the rows' labels are the point, and the value only orders them
    width: int | None = None  # pixels
    more: tuple[Query, ...] = ()  # further rows, where one query for all would be too long

    def __post_init__(self) -> None:
        check_fields(self)

    @property
    def queries(self) -> tuple[Query, ...]:
        return (self.query, *self.more)


@dataclass(frozen=True)
class LabelColumn:
    label: str
    title: str = ""
    states: States | Callable[[Site], States] = field(default_factory=dict[int, str | State])
    width: int | None = None  # pixels
    links_to_job: bool | None = None  # by default, only a workload's `pod` links to the job page

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass(frozen=True, eq=False)
class Table(Panel):
    """Present values, a row for each series. A `node` column links to that node's page.

    With a `limit`, the first column chooses the rows: its highest values, or its `lowest`.
    """

    labels: tuple[str | LabelColumn, ...]
    columns: tuple[Column, ...]
    _: KW_ONLY
    limit: int | None = None
    lowest: bool = False
    ranked: bool = False  # sorted by the first column although it has no limit, which spares the others a second read
    link: str = ""  # the dashboard that `node` links to; by default the first exporter's, or "{catalog}-node"

    def __post_init__(self) -> None:
        _require_tuple(self, self.columns, Column)
        super().__post_init__()
        if self.limit is not None and self.limit < 1:
            raise DeclarationError(f"panel {self.title!r}: limit starts at 1. Leave it out for all rows.", self.origin)
        if self.limit is not None and self.columns[0].more:
            reason = f"panel {self.title!r}: one query must choose the rows. Give `more` to a later column."
            raise DeclarationError(reason, self.origin)

    @cached_property
    def queries(self) -> tuple[Query, ...]:
        return tuple(query for column in self.columns for query in column.queries)


@dataclass(frozen=True, eq=False)
class Note(Panel):
    """Shows its description, as Markdown."""

    DEFAULT_SIZE = (24, 3)


@dataclass(frozen=True, eq=False)
class GrafanalibPanel(Panel):
    """A plain grafanalib panel. Its queries are checked like any other, and laid out with the rest."""

    panel: Any


def _require_tuple(panel: Panel, items: object, kind: type) -> None:
    if not isinstance(items, tuple | list) or not items or not all(isinstance(item, kind) for item in items):
        name = kind.__name__
        raise DeclarationError(f"panel {panel.title!r} needs a tuple of {name}s: ({name}(...),).", panel.origin)
