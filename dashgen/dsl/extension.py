"""What a module contributes to a build. The built-in catalogs arrive this way too."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from dashgen.dsl.alert import Alert
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.dashboard import Dashboard, Row
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.origin import Origin, here


@dataclass(frozen=True, kw_only=True, eq=False)
class Extension:
    catalogs: tuple[Catalog, ...] = ()
    alerts: tuple[Alert, ...] = ()
    dashboards: tuple[Dashboard, ...] = ()
    rows: Mapping[str, tuple[Row, ...]] = field(default_factory=dict)  # added to the dashboard of that name
    origin: Origin = field(default_factory=here)

    def __post_init__(self) -> None:
        if not isinstance(self.rows, Mapping):
            raise DeclarationError('rows maps a dashboard\'s name to its new rows: {"name": (Row(...),)}.', self.origin)
        groups = [(self.catalogs, Catalog), (self.alerts, Alert), (self.dashboards, Dashboard)]
        for items, kind in [*groups, *((rows, Row) for rows in self.rows.values())]:
            if not isinstance(items, tuple | list) or not all(isinstance(item, kind) for item in items):
                name = kind.__name__
                raise DeclarationError(f"expected a tuple of {name}s, such as ({name}(...),).", self.origin)
