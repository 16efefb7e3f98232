"""One node's RoCE ports and optical modules."""

from dashgen import Column, Level, Metric, Row, State, Table, first_of, units
from dashgen.dashboards.ascend import parts
from dashgen.dashboards.ascend.parts import NPU, NPUS, by_chip, chip_table, colored, grown, node_page
from dashgen.metrics.ascend import derived, port
from dashgen.metrics.ascend.derived import CHIP
from dashgen.metrics.ascend.devices import INVENTORY
from dashgen.rules.ascend import optics


def _rate(title: str, counter: Metric) -> Column:
    return Column(title, counter.rate().per_device(), decimals=1)


def _trouble() -> Column:
    """The first that applies to each chip. A lost one keeps its row, unless its node has no ports."""
    found = {
        State("chip lost", "red"): INVENTORY.lost.only(port.LINK.per("node"), on=("node",)),
        **{
            State(name, "red" if alert.severity == "critical" else "orange"): alert.when
            for name, alert in parts.PORT_TROUBLES.items()
        },
        State("chip faulty", "red"): NPUS.faulty(*CHIP, zeros=False).only(port.LINK.per_device()),
    }
    codes = [chips.aggregate("group", CHIP) * code for code, chips in enumerate(found.values(), 1)]
    return Column("Trouble", first_of(codes).as_unit(units.NONE), states=dict(enumerate(found, 1)), width=160)


_ROCE = (
    chip_table(
        "Ports",
        "Trouble is what the alerts see, before their wait. A port that never came up is not cabled. An A5 chip's "
        "link is down if any port that was up is down.",
        _trouble(),
        Column("Link", derived.LINKS_DOWN.max(*CHIP).otherwise(port.LINK.per_device()), states=colored(port.LINK)),
        Column("Probe", port.PROBE.per_device(), states=colored(port.PROBE)),
        Column("Speed", port.SPEED.per_device()),
        Column("Times up", port.LINK_UPS.per_device()),
        _rate("Packets in", port.PACKETS_IN),
        _rate("Packets out", port.PACKETS_OUT),
    ),
    by_chip("Port receive rate", "In bytes: a 200 Gbit/s port is full at 25 GB/s.", derived.traffic(port.RECEIVED)),
    by_chip("Port send rate", "One chip below its peers holds a distributed job back.", derived.traffic(port.SENT)),
    by_chip("Retransmissions", "Packets sent again. It should stay near 0.", port.RETRANSMITTED.rate().per_device()),
    chip_table(
        "Damaged packets",
        "Over the time range, or since a reset within it. Errors on the way in point to the cable or the far end.",
        grown("Bad checksum", port.FCS_ERRORS),
        grown("MAC in", port.BAD_FRAMES_IN),
        grown("MAC out", port.BAD_FRAMES_OUT),
        grown("Bytes in", port.BAD_BYTES_IN),
        grown("Bytes out", port.BAD_BYTES_OUT),
        grown("RoCE in", port.BAD_PACKETS_IN),
        grown("RoCE out", port.BAD_PACKETS_OUT),
        grown("Failed checks", port.FAILED_CHECKS),
        grown("Queue state", port.QUEUE_ERRORS),
        grown("Out of order", port.OUT_OF_ORDER),
        grown("Stray ACKs", port.STRAY_ACKS, harmless=True),
    ),
)

_CONGESTION = (
    by_chip("PFC received", "The switch asks the chip to wait: the fabric is full.", port.PFC_IN.rate().per_device()),
    by_chip("PFC sent", "The chip asks the switch to wait: it cannot keep up.", port.PFC_OUT.rate().per_device()),
    by_chip("ECN marks", "Packets that met a long queue on their way here.", port.ECN_MARKS.rate().per_device()),
    chip_table(
        "Pauses and congestion notices",
        "Frames a second. A notice (CNP) that comes in makes this chip send more slowly. Some are normal under load.",
        _rate("Pauses in", port.PAUSES_IN),
        _rate("Pauses out", port.PAUSES_OUT),
        _rate("Notices in", port.CNP_IN),
        _rate("Notices out", port.CNP_OUT),
    ),
)

_OPTICS = (
    Table(
        "Light by lane",
        "Dimmest first; colours mark the limits. One dim lane is dirt or a laser; all four, the fibre or no cable.",
        (NPU, "lane"),
        (parts.light_in(port.LIGHT_IN.per_device("lane")), parts.light_out(port.LIGHT_OUT.per_device("lane"))),
        limit=128,
        lowest=True,
        height=10,
    ),
    Table(
        "Optical modules",
        "A port with a copper cable has none. The supply should be near 3.3 V.",
        (NPU,),
        (
            Column("Module", port.MODULE.per_device(), states=colored(port.MODULE, "text")),
            Column("Temperature", port.MODULE_TEMPERATURE.per_device(), decimals=0),
            Column("Supply", port.MODULE_VOLTAGE.per_device(), decimals=2),
        ),
        height=10,
    ),
    by_chip(
        "Weakest lane",
        "The least light that any of a port's lanes receives. The dashed line is the alert's threshold.",
        port.LIGHT_IN.per_device("lane").min(*CHIP).in_unit(parts.LIGHT),
        Level(optics.RECEIVE_LOW, "orange"),
    ),
)

DASHBOARD = node_page(
    "ascend-ports-node",
    "Ascend NPUs: node ports",
    "One node's RoCE ports and optical modules. 310 and 310P chips have none.",
    Row("RoCE ports (not on 310 and 310P)", _ROCE),
    Row("Optics", _OPTICS, collapsed=True),
    Row("PFC and congestion", _CONGESTION, collapsed=True),
)
