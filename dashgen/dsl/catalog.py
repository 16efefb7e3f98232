"""A catalog: everything that is known about one exporter."""

from collections import Counter
from dataclasses import dataclass, field
from types import ModuleType

from dashgen.dsl.absence import Partitioned
from dashgen.dsl.advice import Advice
from dashgen.dsl.arguments import check_fields
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.exporter import TARGET_LABELS, Exporter
from dashgen.dsl.helper_series import HelperSeries
from dashgen.dsl.inventory import DeviceInventory
from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.origin import Origin, here
from dashgen.dsl.scrape_target import ScrapeTarget
from dashgen.dsl.signals import Signals


@dataclass(frozen=True, eq=False)
class Catalog:
    exporter: Exporter
    metrics: tuple[MetricFacts, ...]
    markers: tuple[MetricFacts, ...]  # a target that serves one of these is this exporter
    signals: Signals | None = None
    origin: Origin = field(default_factory=here)
    targets: tuple[ScrapeTarget, ...] = ()  # for the scrape outputs
    advice: Advice = field(default_factory=Advice)  # for doctor
    inventory: DeviceInventory | None = None
    on_every_host: tuple[MetricFacts, ...] = ()  # also served where the hardware is absent, so no sign of it to doctor
    node_names: HelperSeries | None = None  # where `node` is an address: its real name, in the one carried label

    def __post_init__(self) -> None:
        check_fields(self)
        if problem := self._metrics_problem() or self._labels_problem():
            raise DeclarationError(f"catalog {self.name}: {problem}", self.origin)

    def _metrics_problem(self) -> str:
        if foreign := [metric for metric in self.metrics if metric.exporter is not self.exporter]:
            return f"{foreign[0].name} belongs to another Exporter. Declare it with Metrics of this one."
        if not self.markers or not set(self.markers) <= set(self.metrics):
            return "markers must name one or more of its metrics, which every target serves."
        names = Counter(name for metric in self.metrics for name in {exposed.name for exposed in metric.exposed})
        if twice := [name for name, count in names.items() if count > 1]:
            return f"two metrics are named {twice[0]}. Rename or remove one."
        for metric in self.metrics:
            if metric.target and metric.target not in self.targets:
                return f"{metric.name} is served by the scrape target {metric.target.name!r}. Add that to targets."
            if isinstance(metric.absence, Partitioned) and not self.exporter.part_key:
                return f"{metric.name} is absent on partitioned devices. Give the Exporter a part_key that shows them."
        return ""

    def _labels_problem(self) -> str:
        own = {label for metric in self.metrics for exposed in metric.exposed for label in exposed.labels}
        stored = {*own, *TARGET_LABELS}
        listed = f"Its metrics have: {', '.join(sorted(own)) or 'no labels'}."
        for label in self.exporter.labels:
            if not label.from_target and stored.isdisjoint(source.name for source in label.sources):
                return (
                    f"label {label.name!r} is read from {label.sources[0].name!r}, which no metric has. {listed} "
                    "Write label(neutral, stored), with from_target=True if the scrape adds it."
                )
        for name in self.exporter.device_key if self.signals else ():
            if name not in stored and not self.exporter.label(name):
                return f'nothing holds {name!r}. {listed} Add label("{name}", stored) to the Exporter.'
        return ""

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
