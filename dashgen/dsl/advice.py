"""What `dashgen doctor` tells people to do about one exporter."""

from collections.abc import Callable
from dataclasses import dataclass

from dashgen.dsl.arguments import check_fields
from dashgen.dsl.metric import MetricFacts
from dashgen.dsl.version import Version


@dataclass(frozen=True)
class FieldList:
    """A file of the exporter's that lists every metric it serves, one a line."""

    name: str  # what its users call it, such as "counters file"
    line: Callable[[str, str, str], str]  # from a metric's name, kind and help

    def __post_init__(self) -> None:
        check_fields(self)

    def lines(self, metric: MetricFacts, version: Version) -> list[str]:
        """The lines that switch a metric on. There are none if this version lacks it."""
        newest_by_member = {exposed.member: exposed.name for exposed in metric.served_by(version)}
        return [self.line(name, metric.kind.value, metric.help) for name in newest_by_member.values()]


@dataclass(frozen=True, kw_only=True)
class Advice:
    """Each text is the fix for one finding, in full sentences."""

    not_collected: str = "Switch these on in the exporter, and check that no metric_relabel_configs rule drops them."
    no_workload_labels: str = "Have the exporter add the pod and namespace of each device's workload."
    wrong_node_name: str = ""  # a fix besides relabelling, which doctor always shows
    field_list: FieldList | None = None  # with it, doctor prints the lines to add
    compare_devices: bool = True  # False where it is normal that some of a node's indexes lack a metric

    def __post_init__(self) -> None:
        check_fields(self)
