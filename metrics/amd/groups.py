"""What AMD's metrics have in common: each has two names, and most exist only on some hardware."""

from typing import Any

from dashgen import Hardware, Metric, Metrics, Spelling
from dashgen.metrics.amd.exporter import EXPORTER, GPU_LABELS, HOST_LABELS
from dashgen.units import Unit

_PREFIX, _PREFIX_SINCE = "amd_", "1.3"

# Each regex finds the other series, which lacks the metric, by the start of its part number.
MI200 = Hardware("MI200 series", "^102-G3")
MI300 = Hardware("MI300 series", "^102-D6")


def spellings(name: str, since: str = "", until: str = "") -> tuple[Spelling, ...]:
    """A name as the GPU operator serves it, and with the prefix that the Helm chart and the packages add."""
    prefixed = Spelling(_PREFIX + name, since=max(since, _PREFIX_SINCE), until=until)
    return Spelling(name, since=since, until=until), prefixed


class PrefixedMetrics:
    """Like Metrics, but declares each name with and without the prefix. `also` has other versions' names."""

    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics

    def but(self, **details: Any) -> "PrefixedMetrics":
        return PrefixedMetrics(self._metrics.but(**details))

    def gauge(self, name: str, unit: Unit, help: str, **details: Any) -> Metric:
        return self._named(name, **details).gauge(name, unit, help)

    def counter(self, name: str, unit: Unit, help: str, **details: Any) -> Metric:
        return self._named(name, **details).counter(name, unit, help)

    def enum(self, name: str, states: dict[int, str], help: str, **details: Any) -> Metric:
        return self._named(name, **details).enum(name, states, help)

    def _named(
        self, name: str, since: str = "", until: str = "", also: tuple[Spelling, ...] = (), **details: Any
    ) -> Metrics:
        return self._metrics.but(since=since, until=until, renamed=(spellings(name, since, until)[1], *also), **details)


_source = Metrics(EXPORTER, source="ROCm/device-metrics-exporter docs/configuration/metricslist.md")
host = PrefixedMetrics(_source.but(labels=HOST_LABELS, group="core"))
core = PrefixedMetrics(_source.but(labels=GPU_LABELS, group="core"))
detail = core.but(group="detail")
