"""RoCE ports, and the links inside a node."""

from dashgen import Alert, Runbook, Threshold
from dashgen.metrics.ascend import derived, interconnect, port
from dashgen.rules.ascend import optics, steps

WINDOW = "10m"
_LASTING = "15m"  # longer than WINDOW, so that one burst, such as from plugging a cable in, stays quiet
_SOME_ERRORS = 10
_RESEAT = f"{steps.DRAIN} and power-cycle it. If the errors return, have the module or its board reseated or replaced."

PORT_ERRORS = Alert(
    "NPUPortErrors",
    derived.highest_increase(derived.PORT_ERRORS, WINDOW) > Threshold(_SOME_ERRORS),
    severity="warning",
    for_=_LASTING,
    summary="The port of NPU {device} on {node} keeps seeing damaged packets.",
    description="About {value} in 10 minutes, above {threshold}. Check its fibre and optical module.",
    runbook=Runbook(
        meaning="One of the port's counters of bad checksums, bad MAC packets, bad RoCE packets or failed checks "
        "keeps growing. The value is the highest of them.",
        impact="Packets are sent again, which slows every collective operation that the chip is part of.",
        diagnose=(steps.FIND_NODE, steps.PORT_COUNTERS, steps.OPTICS),
        remedy=steps.RECABLE,
        source=steps.OWN_CHOICE,
    ),
)

RETRANSMISSIONS = Alert(
    "NPURetransmissionsHigh",
    derived.RETRANSMITTED_SHARE > Threshold(0.001, maximum=1),
    severity="info",
    for_=_LASTING,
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
    derived.PROBES_FAILING,
    severity="warning",
    for_="10m",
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
    (port.LINK_UPS.growth("24h") >= Threshold(5)).only(port.LINK_UPS.growth("25m") > 0),
    severity="warning",
    for_="6m",  # after a reboot, the old count can linger beside the new one for 5 minutes
    summary="The port of NPU {device} on {node} is flapping.",
    description="It has come up {value} times in 24 hours. Check its fibre and optical module.",
    runbook=Runbook(
        meaning="The port has dropped and come back often within a day, and did so again in the last 25 minutes.",
        impact="Each drop can fail a job that spans nodes, and the device plugin isolates the chip.",
        diagnose=(steps.FIND_NODE, steps.LINK_HISTORY, steps.OPTICS),
        remedy=f"{steps.RECABLE} If many ports flap together, look at their switch.",
        source=f"{steps.FAULT_HANDLING} isolates a chip after 5 link faults in 24 hours.",
    ),
)

LINK_DOWN = Alert(
    "NPULinkDown",
    derived.LINKS_DOWN,
    severity="critical",
    summary="A port of NPU {device} on {node} is down.",
    description="It was up before. Jobs that span nodes cannot use this chip. Check the cable and the switch port.",
    explains=(FLAPPING, PORT_ERRORS, RETRANSMISSIONS, optics.RECEIVE_LOW, optics.RECEIVE_VERY_LOW),
    runbook=Runbook(
        meaning="The port is down, and has been up since boot or within the last 7 hours. A port that was never "
        "cabled does not count. On A5, the labels `udie` and `port` say which it is.",
        impact="Jobs that span nodes fail on this chip, and the device plugin stops offering it.",
        diagnose=(steps.FIND_NODE, steps.LINK, steps.LINK_HISTORY, steps.OPTICS),
        remedy=f"If many ports went down together, look at their switch. Otherwise: {steps.RECABLE}",
        source=f"{steps.FAULT_HANDLING} pre-isolates the chip after 20 seconds. This waits 5 minutes, since from 26.1 "
        "the state is read once a minute, and ports are down while a node boots.",
    ),
)

HCCS_ERRORS = Alert(
    "NPUHCCSErrors",
    interconnect.HCCS_ERRORS.increase(WINDOW).per_device("link") > Threshold(_SOME_ERRORS),
    severity="warning",
    for_=_LASTING,
    summary="HCCS link {link} of NPU {device} on {node} keeps seeing CRC errors.",
    description="About {value} in 10 minutes, above {threshold}. Plan to drain the node.",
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
    derived.highest_increase((interconnect.SIO_ERRORS_IN, interconnect.SIO_ERRORS_OUT), WINDOW)
    > Threshold(_SOME_ERRORS),
    severity="warning",
    for_=_LASTING,
    summary="The die-to-die link of NPU {device} on {node} keeps seeing CRC errors.",
    description="About {value} in 10 minutes, above {threshold}. Plan to drain the node.",
    runbook=Runbook(
        meaning="The SIO link between the two dies of a module keeps damaging data, in one direction or both.",
        impact="Jobs on the module slow down, and fail if the link does.",
        diagnose=(steps.FIND_NODE, steps.FIND_CHIP, steps.HEALTH),
        remedy=_RESEAT,
        source=steps.OWN_CHOICE,
    ),
)
