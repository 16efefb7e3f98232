"""What pipelines between an exporter and the server commonly make of a metric's name."""

from dashgen.dsl import units
from dashgen.dsl.metric import Exposed, Kind, MetricFacts

COUNTER_SUFFIX = "_total"
# Only the metric's own unit counts: a name that ends in another is a different metric, whose numbers would be misread.
_UNIT_SUFFIXES = {
    units.RATIO: "_ratio",
    units.PERCENT: "_percent",
    units.BYTES: "_bytes",
    units.MEBIBYTES: "_mebibytes",
    units.BYTES_PER_SECOND: "_bytes_per_second",
    units.SECONDS: "_seconds",
    units.MILLISECONDS: "_milliseconds",
    units.NANOSECONDS: "_nanoseconds",
    units.HERTZ: "_hertz",
    units.CELSIUS: "_celsius",
    units.WATTS: "_watts",
    units.JOULES: "_joules",
    units.VOLTS: "_volts",
}


def with_other_suffixes(metric: MetricFacts, exposed: Exposed) -> list[str]:
    """A gauge may get the counter's suffix too, since pipelines go by the TYPE line, which is often wrong."""
    stem = exposed.name.removesuffix(COUNTER_SUFFIX) if metric.kind == Kind.COUNTER else exposed.name
    unit = _UNIT_SUFFIXES.get(exposed.unit, "")
    names = [stem + middle + end for middle in ("", unit) for end in ("", COUNTER_SUFFIX)]
    return [*names, *(name.lower() for name in names)]
