"""GPU memory that HAMi has promised and nobody uses."""

from dashgen import Alert, Runbook, Threshold
from dashgen.metrics.hami.devices import INVENTORY, MEMORY_PROMISED
from dashgen.metrics.joins import hami_memory

# HAMi's series goes first, so that the alert has its `keep_labels`.
_USED_SHARE = 1 / ((MEMORY_PROMISED.latest() >= 4 << 30) / hami_memory.RECORDED_USE.latest())

HAMI_UNUSED = Alert(
    "HAMiGPUMemoryPromisedButUnused",
    INVENTORY.described(_USED_SHARE) < Threshold(0.2, maximum=1),
    severity="info",
    for_="25m",
    catalog="hami",
    summary="Pods use {value} of the memory that HAMi promised them on GPU {device} of {node}.",
    description="That is below {threshold}. Lower their nvidia.com/gpumem, so that more pods fit.",
    runbook=Runbook(
        meaning="HAMi's scheduler has booked at least 4 GiB of this GPU, and DCGM sees little of that in use.",
        impact="Other pods wait for memory that nobody uses.",
        diagnose=("kubectl get pods -A --field-selector spec.nodeName=<node>", "nvidia-smi -i <device>  # on the node"),
        remedy="Set `nvidia.com/gpumem` a little above each pod's peak. Without it, a pod books the whole card.",
        source="The threshold, the 4 GiB and the duration are this project's choice.",
    ),
)
