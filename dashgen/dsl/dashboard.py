"""Dashboards. Each gets a data source and a cluster variable, and links to its neighbours."""

import re
from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass, field

from dashgen.dsl.arguments import check_fields, require
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.helper_series import HelperSeries
from dashgen.dsl.origin import Origin, here
from dashgen.dsl.panel import Panel
from dashgen.dsl.query import Query
from dashgen.dsl.series import Selectable


@dataclass(frozen=True, eq=False)
class Row:
    title: str  # empty: no heading, which only the first row can do without
    panels: tuple[Panel, ...]
    collapsed: bool = False
    origin: Origin = field(default_factory=here)

    def __post_init__(self) -> None:
        if not isinstance(self.panels, tuple | list) or not all(isinstance(p, Panel) for p in self.panels):
            raise DeclarationError(
                f"row {self.title!r} needs a tuple of panels. Wrap a grafanalib one in GrafanalibPanel.", self.origin
            )
        check_fields(self)


@dataclass(frozen=True, eq=False)
class Variable:
    """A picker for a neutral label. It filters every query on the page whose metric has that label."""

    label: str
    values_from: Selectable | Query
    _: KW_ONLY
    title: str = ""
    include_all: bool = True  # without it the page opens on the first value
    hidden: bool = False  # no picker: it narrows the page to the values that the variables before it leave
    past: bool = False  # it offers a helper series' values over the whole time range, not just the present ones
    origin: Origin = field(default_factory=here)

    def __post_init__(self) -> None:
        check_fields(self)
        if self.past and not isinstance(self.values_from, HelperSeries):
            raise DeclarationError("past=True needs a helper series. Record the query with recorded().", self.origin)


@dataclass(frozen=True, eq=False)
class Annotation:
    """Marks on every graph for as long as the query has a series. `text` may hold {a_label}."""

    name: str
    query: Query
    text: str
    origin: Origin = field(default_factory=here)

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass(frozen=True, eq=False)
class Dashboard:
    """`name` follows the uid prefix: "acme" is an overview, "acme-node" its node page, "acme-x" a further page."""

    name: str
    title: str
    description: str
    rows: tuple[Row, ...]
    _: KW_ONLY
    variables: tuple[Variable, ...] = ()
    annotations: tuple[Annotation, ...] = ()
    points: int = 60  # on each graph; the cost of a fleet-wide query grows with it
    time_range: str = ""  # such as "7d", for a page about the past: it opens on that, and does not refresh itself
    team_picker: bool = True  # a page that lists workloads gets one, at a site with teams
    origin: Origin = field(default_factory=here)

    def __post_init__(self) -> None:
        require("Dashboard's name", self.name, str)
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]*", self.name):
            raise DeclarationError(f"{self.name!r} goes into a uid. Use a-z, 0-9 and -.", self.origin)
        if not isinstance(self.rows, tuple | list) or not all(isinstance(row, Row) for row in self.rows):
            raise DeclarationError(f"dashboard {self.name!r} needs a tuple of Rows: (Row(...),).", self.origin)
        check_fields(self)
        if not re.fullmatch(r"([1-9][0-9]*[mhdw])?", self.time_range):
            raise DeclarationError(f"time_range={self.time_range!r} is no range. Write it like 6h or 7d.", self.origin)

    @property
    def section(self) -> str:
        return self.name.partition("-")[0]

    def needs(self, given: Collection[str] = ()) -> tuple[str, ...]:
        """The labels beyond `given` that a link must pass, or the page would open on some first value."""
        return tuple(v.label for v in self.variables if not (v.include_all or v.hidden or v.label in given))
