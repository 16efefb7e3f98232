"""Ports that are down, slow, flapping or corrupting data."""

from dashgen import Alert, Query, Runbook, Threshold
from dashgen.metrics.fabric import history
from dashgen.metrics.fabric.hosts import PORT
from dashgen.rules import common

_STATE = "ibstat <device> <port>"
_CABLE = "mlxlink -d <device> -m -c  # the module, its light levels and the bit error rate"
_COUNTERS = "grep . /sys/class/infiniband/<device>/ports/<port>/counters/*"
_DRAIN = common.drain_step("network")
_RESEAT = (
    "Clean and reseat the cable at both ends, then replace it, then try another switch port. If the fault stays with "
    "the adapter, return it to the vendor."
)
_CLEAR_COUNTERS = (
    "Afterwards clear the counters with `perfquery -R -C <device> -P <port>`, or reboot: a full counter stands still "
    "and hides new errors."
)
_NVSENTINEL = "NVIDIA's NVSentinel (NIC health monitor)"


def _unless_down(errors: Query) -> Query:
    """Pulling a cable causes errors too, and the port's own alert is enough."""
    return errors.unless(history.RATE.past("max", "6m").max(*PORT).equals(0))


SYMBOL_ERRORS = Alert(
    "FabricSymbolErrors",
    _unless_down(history.SYMBOL_ERRORS > Threshold(120)),
    severity="warning",
    for_="10m",
    lasts=history.ERROR_WINDOW,
    summary="Port {port} of {device} on {node} is receiving corrupt data.",
    description="{value} symbol errors within an hour, above {threshold}. Have its cable checked.",
    runbook=Runbook(
        meaning="Bit errors get past the link's error correction. The alert ends an hour after they stop or fill "
        "their counter.",
        impact="Packets are sent again, which slows every job that spans this node. The link may soon fail.",
        diagnose=(_CABLE, _COUNTERS),
        remedy=f"{_DRAIN}. {_RESEAT} {_CLEAR_COUNTERS}",
        source=f"{_NVSENTINEL} takes over 120 an hour as fatal, from InfiniBand's limit of one bad bit in 10^12.",
    ),
)

INTEGRITY_ERRORS = Alert(
    "FabricLinkIntegrityErrors",
    _unless_down(history.INTEGRITY_ERRORS > Threshold(0)),
    severity="warning",
    for_="10m",
    lasts=history.ERROR_WINDOW,
    summary="Port {port} of {device} on {node} has passed its own error limits.",
    description="{value} link integrity errors or buffer overruns within an hour. Have its cable checked.",
    runbook=Runbook(
        meaning="Physical errors passed the port's own limit, or its receive buffer overran again and again.",
        impact="The link loses packets and may retrain, which stalls or ends jobs that span this node.",
        diagnose=(_CABLE, _COUNTERS),
        remedy=f"{_DRAIN}. {_RESEAT} {_CLEAR_COUNTERS}",
        source=f"{_NVSENTINEL} takes any rise of either counter as fatal.",
    ),
)

FLAPPING = Alert(
    "FabricPortFlapping",
    _unless_down(history.LINK_LOSSES >= Threshold(2)),
    severity="warning",
    for_="10m",
    lasts=history.ERROR_WINDOW,
    summary="Port {port} of {device} on {node} keeps losing its link.",
    description="It lost the link {value} times within an hour. Drain the node and have the cable checked.",
    explains=(SYMBOL_ERRORS, INTEGRITY_ERRORS),
    runbook=Runbook(
        meaning="The link went down and came back, perhaps too briefly for any scrape to see. Work on the cable or "
        "the switch has the same effect. The alert ends within an hour of the last loss.",
        impact="Each loss can end every job that spans this node.",
        diagnose=("journalctl -k --since -2h | grep -iE 'mlx5|link (down|up)'", _CABLE, _COUNTERS),
        remedy=f"{_DRAIN}. {_RESEAT} {_CLEAR_COUNTERS}",
        source="NVIDIA's cluster bring-up guide flags 2 losses in 24 hours. The hour, which lets the alert end soon "
        "after a repair, is this project's choice.",
    ),
)

SLOW = Alert(
    "FabricPortSlow",
    history.SLOW,
    severity="warning",
    for_="10m",
    summary="Port {port} of {device} on {node} runs below its earlier rate.",
    description="The link has trained at {value}. Drain the node and have the cable checked.",
    runbook=Runbook(
        meaning="The port is active, at a lower width or speed than its best of the last day. A damaged cable does "
        "this.",
        impact="A collective operation runs at the pace of its slowest link, and so does the whole job.",
        diagnose=(_STATE, _CABLE),
        remedy=f"{_DRAIN}. {_RESEAT} If the port was slowed on purpose, silence the alert; it ends a day later.",
        source="Meta's GCM and Azure's HPC health checks fail a port below its expected rate. The exporter does not "
        "know that rate, so the port's own past stands in.",
    ),
)

DOWN = Alert(
    "FabricPortDown",
    history.DOWN,
    severity="critical",
    for_="15m",
    summary="Port {port} of {device} on {node} is down.",
    description="It was active, and now is not or has gone. Drain the node and run ibstat there.",
    explains=(SLOW, FLAPPING, SYMBOL_ERRORS, INTEGRITY_ERRORS),
    runbook=Runbook(
        meaning="A port that was active within the last day is down, waits for a subnet manager, or has left the "
        "host with its adapter. Ports that were never active do not count, nor do a host's virtual functions.",
        impact="Jobs that span this node fail, or fall back on a slower path.",
        diagnose=(_STATE, "lspci -d 15b3:", "journalctl -k --since -2h | grep -i mlx5", _CABLE, "sminfo"),
        remedy="If the state is Initializing, the cable is good: see to the subnet manager. If many nodes have this "
        "alert, look at their switch. If the adapter has gone, power-cycle the node. Otherwise "
        f"{common.mid_sentence(_DRAIN)}. {_RESEAT} After unplugging a port on purpose, silence the alert; it ends a "
        "day later.",
        source=f"Meta's GCM and {_NVSENTINEL} take an inactive port as critical. The 15 minutes, which let a node "
        "reboot, are this project's choice.",
    ),
)
