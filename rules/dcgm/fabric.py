"""The NVSwitch fabric. One switch serves all of a node's GPUs, so these alerts are by node."""

from dashgen import Alert, Runbook
from dashgen.rules import common
from dashgen.rules.dcgm import steps, suspects
from dashgen.rules.dcgm.suspects import described

_FABRIC_STATE = "nvidia-smi -q | grep -A12 '^ *Fabric$'"
_STATES = "The states are those of NVIDIA/DCGM `dcgmlib/dcgm_fields.h`. The duration is this project's choice."

UNHEALTHY = Alert(
    "GPUFabricUnhealthy",
    described(suspects.FABRIC_UNHEALTHY).count("node"),
    severity="warning",
    for_="10m",
    summary="The NVLink fabric of {node} is unhealthy or has lost capacity.",
    description="{value} of its GPUs report it. Jobs across GPUs run slower or fail: check the links and switches.",
    runbook=Runbook(
        meaning="The driver sums up the fabric's health as unhealthy or of reduced capacity. On a GB200 rack the "
        "fabric spans nodes, so one switch tray can raise this on all of them.",
        impact="Collective operations have less bandwidth, or fail.",
        diagnose=(_FABRIC_STATE, "nvidia-smi nvlink -s", steps.KERNEL_LOG),
        remedy="If several nodes of a rack report it, see to the switch tray. Otherwise "
        f"{common.mid_sentence(steps.DRAIN)} and reboot it. If the fault returns, have the tray reseated, and then "
        "return it to the vendor.",
        source=_STATES,
    ),
)

MANAGER_NOT_READY = Alert(
    "GPUFabricManagerNotReady",
    described(suspects.MANAGER_NOT_READY).count("node"),
    severity="critical",
    for_="15m",
    summary="Fabric Manager has not set up the GPUs of {node}.",
    description="CUDA cannot start on {value} of them. Drain the node, and check the Fabric Manager's log.",
    explains=(UNHEALTHY,),
    runbook=Runbook(
        meaning="The GPUs' registration with the NVSwitch fabric has failed, has not begun, or does not finish.",
        impact="New jobs on these GPUs fail as they start.",
        diagnose=(_FABRIC_STATE, "systemctl status nvidia-fabricmanager", "tail -50 /var/log/fabricmanager.log"),
        remedy=f"{steps.DRAIN}. Fabric Manager's version must equal the driver's; correct that, and restart it. On a "
        "GB200 rack it runs on the switch trays. If it still fails after a reboot, ask the vendor.",
        source=_STATES,
    ),
)
