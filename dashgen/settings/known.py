"""What the settings may name. It is known only once the extensions are loaded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dashgen.dsl.exporter import Exporter
from dashgen.dsl.units import Unit


@dataclass(frozen=True)
class KnownAlert:
    threshold_unit: Unit | None = None  # None: the alert has no threshold
    per_model: bool = False
    threshold_max: float | None = None
    lasts: str = ""  # how long an event keeps its condition true
    labels: tuple[str, ...] = ()  # those that its query gives
    of_workload: bool = False  # it is about a workload, so `teams` gives it a team
    catalogs: tuple[str, ...] = ()  # it is built where the site runs all of these
    catalog: str = ""  # its label of that name


@dataclass(frozen=True)
class KnownNames:
    exporters: Mapping[str, Exporter]
    alerts: Mapping[str, KnownAlert]
    outputs: Sequence[str]
    scrape_targets: Sequence[str] = ()
    metrics: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the served names of each catalog
