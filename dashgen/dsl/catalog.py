"""A catalog: everything that is known about one exporter."""

from dataclasses import dataclass, field
from types import ModuleType
from typing import TYPE_CHECKING

from dashgen.dsl.exporter import Exporter
from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.origin import Origin, here

if TYPE_CHECKING:
    from dashgen.dsl.signals import Signals


@dataclass(frozen=True, eq=False)
class Catalog:
    exporter: Exporter
    metrics: tuple[MetricFacts, ...]
    markers: tuple[MetricFacts, ...]  # a target that serves one of these is this exporter
    signals: "Signals | None" = None
    origin: Origin = field(default_factory=here)

    @property
    def name(self) -> str:
        return self.exporter.name

    @property
    def vendor(self) -> str:
        return self.exporter.vendor or self.exporter.title


def metrics_in(*modules: ModuleType) -> tuple[MetricFacts, ...]:
    """The metrics that these modules name, in the order written."""
    found = (value for module in modules for value in vars(module).values() if isinstance(value, MetricFacts))
    return tuple(dict.fromkeys(found))
