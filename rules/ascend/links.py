"""RoCE ports, and the links inside a node."""

from dashgen import LOOKBACK, Alert, Runbook, Threshold
from dashgen.metrics.ascend import derived, history, interconnect, port
from dashgen.metrics.ascend.devices import INVENTORY, KEY, SERIAL, lasting
from dashgen.metrics.ascend.history import each_risen, risen
from dashgen.rules import common
from dashgen.rules.ascend import optics, steps

_ERRORS_FOR = "20m"  # longer than a burst counts, as from plugging a cable in, with a gap in the data after it
_SOME_ERRORS = 10
_RESEAT = (
    f"{steps.DRAIN} and power-cycle it. If the errors return, have the module reseated, and after that {steps.RETURN}."
)

_HCCS = each_risen(interconnect.HCCS_ERRORS)
_SIO = each_risen(interconnect.SIO_ERRORS_IN, interconnect.SIO_ERRORS_OUT).max(*KEY)
_SENT = risen(port.PACKETS_OUT)
_PORT = each_risen(*derived.PORT_ERRORS).max(*KEY)  # one damaged packet can show in several counters
_PROBED = port.PROBE.per_device(SERIAL).only(port.LINK.per_device())

PORT_ERRORS = Alert(
    "NPUPortErrors",
    lasting(
        "port_errors", _PORT > Threshold(_SOME_ERRORS), risen(port.BAD_FRAMES_IN), "Damaged packets in 10 minutes."
    ),
    severity="warning",
    for_=_ERRORS_FOR,
    page=steps.PORTS_PAGE,
    summary="The port of NPU {device} on {node} keeps seeing damaged packets.",
    description="{value} in 10 minutes, above {threshold}. Check its fibre and optical module.",
    runbook=Runbook(
        meaning="One of the port's counters of bad checksums, bad MAC packets, bad RoCE packets or failed checks "
        "keeps growing. The value is the highest of them.",
        impact="Packets are sent again, which slows every collective operation that the chip is part of.",
        diagnose=(steps.FIND_NODE, steps.PORT_COUNTERS, steps.OPTICS),
        remedy=steps.RECABLE_OR_RETURN,
        source=steps.OWN_CHOICE,
    ),
)

RETRANSMISSIONS = Alert(
    "NPURetransmissionsHigh",
    lasting(
        "retransmitted",
        risen(port.RETRANSMITTED) / (_SENT > 0) > Threshold(0.001, maximum=1),
        _SENT,
        "The share of packets sent twice.",
    ),
    severity="info",
    for_=_ERRORS_FOR,
    page=steps.PORTS_PAGE,
    summary="NPU {device} of {node} sends many RoCE packets twice.",
    description="It repeats {value} of its packets, above {threshold}. Look for drops in the fabric.",
    runbook=Runbook(
        meaning="Packets are lost or reordered on the way. With no port errors at either end, the cause is "
        "congestion, which depends on the workload.",
        impact="Collective operations take longer, and may time out.",
        diagnose=(steps.FIND_NODE, steps.PORT_COUNTERS, "hccn_tool -i <device> -pfc -g"),
        remedy="Read the switches' drop counters, and check that their PFC and ECN settings match the ports'.",
        source=steps.OWN_CHOICE,
    ),
)

PROBE_FAILING = Alert(
    "NPUNetworkProbeFailing",
    lasting(
        "probe_failing",
        history.stays_off(port.PROBE).only(port.LINK.per_device().equals(1)),
        _PROBED,
        "Ports that are up and fail their probe.",
    ),
    severity="warning",
    for_="10m",
    page=steps.PORTS_PAGE,
    summary="NPU {device} of {node} cannot reach its RoCE network.",
    description="The port is up, but its probe fails. Check its address, gateway and probe target with hccn_tool.",
    runbook=Runbook(
        meaning="The chip gets no answer from the address that it is set to probe, usually its gateway.",
        impact="Jobs that span nodes may fail on this chip. Jobs within the node are not affected.",
        diagnose=(
            steps.FIND_NODE,
            "hccn_tool -i <device> -net_health -g",
            "hccn_tool -i <device> -ip -g; hccn_tool -i <device> -netdetect -g",
        ),
        remedy="Correct the port's address or the switch's VLAN. If no probe target is set, set one that answers.",
        source=f"{steps.LINK_LIMITS} counts any result but success as abnormal.",
    ),
)

FLAPPING = Alert(
    "NPULinkFlapping",
    INVENTORY.described(history.FLAPS.latest() >= Threshold(5)),
    severity="warning",
    for_="0s",
    page=steps.PORTS_PAGE,
    summary="The port of NPU {device} on {node} is flapping.",
    description="It has come up {value} times in 24 hours. Check its fibre and optical module.",
    runbook=Runbook(
        meaning="The port has dropped and come back often within a day, and did so again in the last 25 minutes.",
        impact="Each drop can fail a job that spans nodes, and the device plugin isolates the chip.",
        diagnose=(steps.FIND_NODE, steps.LINK_HISTORY, steps.OPTICS),
        remedy=f"{steps.RECABLE_OR_RETURN} If many ports flap together, look at their switch.",
        source=f"{steps.FAULT_HANDLING} isolates a chip after 5 link faults in 24 hours.",
    ),
)

LINK_DOWN = Alert(
    "NPULinkDown",
    history.LINKS_DOWN,
    severity="critical",
    for_="10m",
    page=steps.PORTS_PAGE,
    summary="A port of NPU {device} on {node} is down.",
    description="It was up before. Jobs that span nodes cannot use this chip. Check the cable and the switch port.",
    explains=(FLAPPING, PORT_ERRORS, RETRANSMISSIONS, optics.RECEIVE_LOW, optics.RECEIVE_VERY_LOW),
    runbook=Runbook(
        meaning=f"The port is down, and has been up since boot or within the last {LOOKBACK}. A port that was never "
        "cabled does not count. On A5, the labels `udie` and `port` say which it is.",
        impact="Jobs that span nodes fail on this chip, and the device plugin stops offering it.",
        diagnose=(steps.FIND_NODE, steps.LINK, steps.LINK_HISTORY, steps.OPTICS, *steps.A5_LINK),
        remedy="If many ports went down together, look at their switch. Otherwise "
        f"{common.mid_sentence(steps.RECABLE_OR_RETURN)}",
        source=f"{steps.FAULT_HANDLING} pre-isolates the chip after 20 seconds. This waits 15 minutes, since from 26.1 "
        "the state is read once a minute, and ports are down while a node boots.",
    ),
)

HCCS_ERRORS = Alert(
    "NPUHCCSErrors",
    lasting("hccs_errors", _HCCS > Threshold(_SOME_ERRORS), _HCCS, "CRC errors of HCCS links in 10 minutes.")
    .label_from("link", "kind", {".*_(.)": "$1"})
    .max(*KEY, "link"),
    severity="warning",
    for_=_ERRORS_FOR,
    page=steps.HARDWARE_PAGE,
    summary="HCCS link {link} of NPU {device} on {node} keeps seeing CRC errors.",
    description="{value} in 10 minutes, above {threshold}. Plan to drain the node.",
    runbook=Runbook(
        meaning="A link between two chips keeps delivering damaged flits. Failed reads of the counter are ignored.",
        impact="Jobs that use several of the node's chips slow down, and fail if the link does.",
        diagnose=(steps.FIND_NODE, steps.FIND_CHIP, "npu-smi info -t hccs -i <card> -c <chip>"),
        remedy=_RESEAT,
        source=steps.OWN_CHOICE,
    ),
)

SIO_ERRORS = Alert(
    "NPUSIOErrors",
    lasting("sio_errors", _SIO > Threshold(_SOME_ERRORS), _SIO, "Die-to-die CRC errors in 10 minutes."),
    severity="warning",
    for_=_ERRORS_FOR,
    page=steps.HARDWARE_PAGE,
    summary="The die-to-die link of NPU {device} on {node} keeps seeing CRC errors.",
    description="{value} in 10 minutes, above {threshold}. Plan to drain the node.",
    runbook=Runbook(
        meaning="The SIO link between the two dies of a module keeps damaging data, in one direction or both.",
        impact="Jobs on the module slow down, and fail if the link does.",
        diagnose=(steps.FIND_NODE, steps.FIND_CHIP, steps.HEALTH),
        remedy=_RESEAT,
        source=steps.OWN_CHOICE,
    ),
)
