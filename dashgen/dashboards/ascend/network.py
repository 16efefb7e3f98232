"""The fleet's RoCE ports, optics and links between chips."""

from dashgen import Alert, Column, Dashboard, Graph, Level, Line, Metric, Note, Query, Row, Stat, Table, first_of
from dashgen.dashboards import common
from dashgen.dashboards.ascend import parts
from dashgen.dashboards.ascend.parts import MODEL, NPU, worst
from dashgen.metrics.ascend import derived, history, interconnect, port
from dashgen.metrics.ascend.devices import INVENTORY
from dashgen.rules.ascend import links, optics
from dashgen.rules.ascend.steps import HARDWARE_PAGE, PORTS_PAGE

_NO_PORTS = "No ports"
_TROUBLED = first_of(
    [alert.when.max(*derived.CHIP).with_label("trouble", name) for name, alert in parts.PORT_TROUBLES.items()]
)
_RECEIVED = derived.lanes(port.LIGHT_IN)
_SENT_TWICE = Column(
    "Sent twice", derived.RETRANSMITTED_SHARE, levels=(Level(links.RETRANSMISSIONS, "orange"),), decimals=3
)
_PAUSED, _PAUSING = port.PFC_IN.rate().per_device(), port.PFC_OUT.rate().per_device()


def _total(per_chip: Query, legend: str) -> Line:
    return Line(derived.live(per_chip).sum(), legend)


def _rate(counter: Metric, legend: str) -> Line:
    return _total(counter.rate().per_device(), legend)


def _errors(title: str, query: Query) -> Column:
    return Column(title, query.apply("round"), levels=common.SUSPECT)


def _ports(title: str, about: str, alert: Alert, among: Query, color: str = "orange", none: str = _NO_PORTS) -> Stat:
    """The ports that meet the alert's condition. Without the helper series there is no 0."""
    return common.count_stat(title, about, alert.when, among.only(INVENTORY.info.max(*derived.CHIP)), color, none)


_HEADLINE = (
    _ports(
        "Links down",
        "Ports that have been down for 5 minutes and were up before. Uncabled ones do not count.",
        links.LINK_DOWN,
        port.LINK.per_device(),
        "red",
    ),
    _ports(
        "Probes failing",
        "Ports that are up but cannot reach the address that they probe.",
        links.PROBE_FAILING,
        port.PROBE.per_device(),
    ),
    _ports(
        "Flapping",
        "Ports that came up again in the last 25 minutes, and often within a day.",
        links.FLAPPING,
        port.LINK_UPS.per_device(),
    ),
    _ports(
        "Damaging packets",
        "Ports with more errors in the last 10 minutes than the alert allows.",
        links.PORT_ERRORS,
        port.FCS_ERRORS.per_device(),
    ),
    _ports(
        "Dim ports",
        "Ports in use with a lane that receives less light than the alert allows.",
        optics.RECEIVE_LOW,
        port.MODULE.per_device().equals(1),
        none="No optics",
    ),
    Note("", "310 and 310P chips have no RoCE port and no HCCS, so this page leaves them out.", height=2),
)

_NOW = (
    Table(
        "Ports in trouble",
        "What the alerts see, before their wait. Many on one node or switch point to the switch.",
        ("node", NPU, "trouble"),
        (Column("Troubles", _TROUBLED, hidden=True),),
        limit=100,
        no_value="No port reports trouble",
        link=PORTS_PAGE,
    ),
    worst(
        "Port errors",
        "Damaged packets in the last 10 minutes, by the highest of six counters, and the share of packets sent twice.",
        _errors("Damaged", derived.highest_increase(derived.PORT_ERRORS, history.WINDOW)),
        _SENT_TWICE,
        link=PORTS_PAGE,
    ),
)

_TRENDS = (
    Graph(
        "Port traffic",
        "Total over all ports. It falls to nothing when a job that spans nodes stalls.",
        (_total(derived.traffic(port.RECEIVED), "received"), _total(derived.traffic(port.SENT), "sent")),
    ),
    Graph(
        "Flow control",
        "PFC frames received mean that the fabric holds the chips back; sent, that the chips cannot keep up.",
        (_rate(port.PFC_IN, "PFC received"), _rate(port.PFC_OUT, "PFC sent"), _rate(port.CNP_IN, "CNP received")),
    ),
    Graph(
        "Loss",
        "Retransmissions with bad checksums point to a cable; without them, to drops in the fabric.",
        (_rate(port.RETRANSMITTED, "sent twice"), _rate(port.FCS_ERRORS, "bad checksum")),
    ),
)

_PORTS_IN_DETAIL = (
    worst(
        "Dimmest ports",
        "Each port's weakest lane. One that fades over days has a dirty connector or an ageing laser at the far end.",
        parts.light_in(_RECEIVED.min(*derived.CHIP)),
        parts.light_out(port.LIGHT_OUT.per_device("lane").min(*derived.CHIP)),
        Column("Module", port.MODULE_TEMPERATURE.per_device(), decimals=0),
        lowest=True,
        link=PORTS_PAGE,
    ),
    worst(
        "Most paused ports",
        "PFC frames a second. One port far above the rest sits behind a congested or misconfigured switch port.",
        Column("Both", _PAUSED + _PAUSING, hidden=True),
        Column("Received", _PAUSED, decimals=1),
        Column("Sent", _PAUSING, decimals=1),
        link=PORTS_PAGE,
    ),
    worst(
        "Most retransmissions",
        "The share of packets sent twice. With no port errors at either end, the fabric is dropping them.",
        _SENT_TWICE,
        link=PORTS_PAGE,
    ),
)

_INSIDE = (
    Graph(
        "HCCS traffic",
        "Total over all chips, from short samples. None during a job on several chips means that it uses PCIe.",
        (_total(interconnect.HCCS_IN.per_device(), "received"), _total(interconnect.HCCS_OUT.per_device(), "sent")),
    ),
    worst(
        "HCCS errors",
        "Flits with a CRC error in the last 10 minutes. Any steady count is a marginal link.",
        _errors("Errors", interconnect.HCCS_ERRORS.increase(history.WINDOW).per_device("link")),
        by=("link",),
        link=HARDWARE_PAGE,
    ),
)

DASHBOARD = Dashboard(
    "ascend-network",
    "Ascend NPUs: network",
    "Which ports, optical modules and links between chips are in trouble.",
    (
        Row("", _HEADLINE),
        Row("What is wrong now", _NOW),
        Row("Trends", _TRENDS),
        Row("Optics and congestion", _PORTS_IN_DETAIL, collapsed=True),
        Row("HCCS", _INSIDE, collapsed=True),
    ),
    variables=(MODEL,),
)
