"""Units. A query always yields the base unit of its dimension, whatever the exporter counts in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Unit:
    name: str
    dimension: str
    grafana: str  # Grafana's unit id
    factor: float = 1  # a value times this is in the base unit

    @property
    def base(self) -> "Unit":
        return self if self.factor == 1 else _BASES.get(self.dimension, self)

    @property
    def per_second(self) -> "Unit":
        """The base unit of this quantity's rate."""
        return _RATES.get(self.dimension, NONE)

    @property
    def times_seconds(self) -> "Unit":
        """The unit of this quantity's total over time."""
        return {WATTS: JOULES, COUNT: SECONDS, RATIO: SECONDS}.get(self, NONE)


NONE = Unit("none", "none", "none")  # codes, flags and anything unknown
COUNT = Unit("count", "count", "short")
PER_SECOND = Unit("1/s", "count/time", "cps")
PER_MINUTE = Unit("1/min", "count/time", "cpm", 1 / 60)
RATIO = Unit("ratio", "ratio", "percentunit")
PERCENT = Unit("percent", "ratio", "percent", 0.01)
BYTES = Unit("bytes", "bytes", "bytes")
KIBIBYTES = Unit("KiB", "bytes", "kbytes", 1 << 10)
MEBIBYTES = Unit("MiB", "bytes", "mbytes", 1 << 20)
BYTES_PER_SECOND = Unit("bytes/s", "bytes/time", "Bps")
MEGABYTES_PER_SECOND = Unit("MB/s", "bytes/time", "MBs", 1e6)
GIGABYTES_PER_SECOND = Unit("GB/s", "bytes/time", "GBs", 1e9)
BITS_PER_SECOND = Unit("bit/s", "bits/time", "bps")
MEGABITS_PER_SECOND = Unit("Mbit/s", "bits/time", "Mbits", 1e6)
GIGABITS_PER_SECOND = Unit("Gbit/s", "bits/time", "Gbits", 1e9)
SECONDS = Unit("seconds", "time", "s")
HOURS = Unit("hours", "time", "suffix: h", 3600)
MILLISECONDS = Unit("ms", "time", "ms", 1e-3)
MICROSECONDS = Unit("µs", "time", "µs", 1e-6)
NANOSECONDS = Unit("ns", "time", "ns", 1e-9)
HERTZ = Unit("Hz", "frequency", "hertz")
MEGAHERTZ = Unit("MHz", "frequency", "rotmhz", 1e6)
CELSIUS = Unit("celsius", "temperature", "celsius")
WATTS = Unit("W", "power", "watt")
MILLIWATTS = Unit("mW", "power", "mwatt", 1e-3)
JOULES = Unit("J", "energy", "joule")
MILLIJOULES = Unit("mJ", "energy", "suffix:mJ", 1e-3)
WATT_HOURS = Unit("Wh", "energy", "watth", 3600)
VOLTS = Unit("V", "voltage", "volt")
MILLIVOLTS = Unit("mV", "voltage", "mvolt", 1e-3)

_BASES = {
    unit.dimension: unit
    for unit in (PER_SECOND, RATIO, BYTES, BYTES_PER_SECOND, BITS_PER_SECOND, SECONDS, HERTZ, WATTS, JOULES, VOLTS)
}
_RATES = {"count": PER_SECOND, "bytes": BYTES_PER_SECOND, "time": RATIO, "energy": WATTS}


def product(left: Unit, right: Unit) -> Unit:
    if right in (RATIO, NONE):
        return left
    return right if left in (RATIO, NONE) else NONE


def quotient(left: Unit, right: Unit) -> Unit:
    if left.dimension == right.dimension != "none":
        return RATIO
    if right == SECONDS:
        return left.per_second
    return left if right in (RATIO, NONE, COUNT) else NONE
