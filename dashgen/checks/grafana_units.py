"""What Grafana's unit ids take a number to mean."""

from typing import NamedTuple


class Scale(NamedTuple):
    dimension: str
    factor: float
    name: str


def _ladder(dimension: str, first: float, step: float, **names: str) -> dict[str, Scale]:
    return {unit: Scale(dimension, first * step**rung, name) for rung, (unit, name) in enumerate(names.items())}


# Of the ids for one scale, the first is the one to recommend.
SCALES = {
    **_ladder("ratio", 1, 0.01, percentunit="a ratio of 0 to 1", percent="percent, 0 to 100"),
    **_ladder("bytes", 1, 1024, bytes="bytes", kbytes="KiB", mbytes="MiB", gbytes="GiB", tbytes="TiB", pbytes="PiB"),
    **_ladder("bytes", 1, 1000, decbytes="bytes", deckbytes="kB", decmbytes="MB", decgbytes="GB", dectbytes="TB"),
    **_ladder("bytes", 1 / 8, 1, bits="bits", decbits="bits"),
    **_ladder("bytes/time", 1, 1000, Bps="bytes/s", KBs="kB/s", MBs="MB/s", GBs="GB/s", TBs="TB/s"),
    **_ladder("bytes/time", 1, 1024, binBps="bytes/s", KiBs="KiB/s", MiBs="MiB/s", GiBs="GiB/s", TiBs="TiB/s"),
    **_ladder("bytes/time", 1 / 8, 1000, bps="bit/s", Kbits="kbit/s", Mbits="Mbit/s", Gbits="Gbit/s", Tbits="Tbit/s"),
    **_ladder("bytes/time", 1 / 8, 1024, binbps="bit/s", Kibits="Kibit/s", Mibits="Mibit/s", Gibits="Gibit/s"),
    **_ladder("time", 1, 0.001, s="seconds", ms="milliseconds", **{"\u00b5s": "microseconds"}, ns="nanoseconds"),
    **_ladder("time", 60, 60, m="minutes", h="hours"),
    **_ladder("time", 3600, 1, **{"suffix: h": "hours"}),
    **_ladder("time", 86400, 1, d="days"),
    **_ladder("time", 1, 1, dtdurations="seconds", dthms="seconds", dtdhms="seconds", clocks="seconds"),
    **_ladder("time", 0.001, 1, dtdurationms="milliseconds", clockms="milliseconds"),
    **_ladder("frequency", 1, 1, hertz="Hz"),
    **_ladder("frequency", 1, 1000, rothz="Hz", rotkhz="kHz", rotmhz="MHz", rotghz="GHz"),
    **_ladder("power", 0.001, 1000, mwatt="mW", watt="W", kwatt="kW", megwatt="MW", gwatt="GW"),
    **_ladder("energy", 0.001, 1000, **{"suffix:mJ": "mJ"}, joule="J"),
    **_ladder("energy", 3600, 1000, watth="Wh", kwatth="kWh", mwatth="MWh"),
    **_ladder("voltage", 0.001, 1000, mvolt="mV", volt="V", kvolt="kV"),
    **_ladder("temperature", 1, 1, celsius="degrees Celsius"),
    **_ladder("count/time", 1, 1 / 60, cps="events a second", cpm="events a minute"),
}


def unit_for(dimension: str, factor: float) -> str | None:
    fitting = (unit for unit, scale in SCALES.items() if scale.dimension == dimension)
    return next((unit for unit in fitting if abs(SCALES[unit].factor / factor - 1) < 1e-4), None)


def describe(dimension: str, factor: float) -> str:
    if unit := unit_for(dimension, factor):
        return SCALES[unit].name
    base = unit_for(dimension, 1)
    return f"units of {factor:g} {SCALES[base].name if base and dimension != 'ratio' else dimension}"
