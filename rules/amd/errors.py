"""ECC errors, and the exporter's own verdict on a GPU."""

from dashgen import Alert, Metric, Query, Runbook, Threshold, held, new_events, recorded, units
from dashgen.metrics.amd import derived, health
from dashgen.metrics.amd.devices import INVENTORY
from dashgen.metrics.amd.partitions import SERIAL, whole
from dashgen.rules.amd import steps

_EVENT_WINDOW = "15m"


def _new_errors(name: str, counter: Metric, about: str) -> Query:
    """By serial number too, so that a GPU which takes over an index does not page for its old count."""
    return INVENTORY.described(new_events(name, whole(counter), _EVENT_WINDOW, about, SERIAL))


_UNHEALTHY = held("amd_gpu:unhealthy", derived.UNHEALTHY, INVENTORY.seen, "GPUs with an unhealthy partition.", carry=())
# Two readings, where held_rate would read a quarter of an hour of every GPU's samples for an alert that pages nobody.
_COUNT = health.ECC_CORRECTED
_RISEN = _COUNT.per_device(SERIAL) - _COUNT.offset("10m").per_device(SERIAL)
_CORRECTED = recorded(
    "amd_gpu:corrected_errors", (_RISEN > 0).as_unit(units.COUNT), "Corrected errors in 10 minutes.", carry=()
)

UNHEALTHY = Alert(
    "AMDGPUUnhealthy",
    INVENTORY.described(_UNHEALTHY),
    severity="warning",
    for_="0s",
    summary="GPU {device} of {node} is marked unhealthy.",
    description="It has an uncorrected error or a fatal error record, and gets no new pods. Read the record with "
    "amd-smi ras --cper.",
    runbook=Runbook(
        meaning="`gpu_health` is 0 for the GPU or one of its partitions. A stored fatal record keeps it at 0 even on "
        "a GPU that works again.",
        impact="The device plugin withholds the GPU from Kubernetes. Slurm still gives it to jobs.",
        diagnose=("amd-smi ras --cper --severity all -g <device>", *steps.ECC, steps.KERNEL_LOG),
        remedy=f"Look up the record's AFID, which the node's dashboard shows, in AMD document 70122. {steps.DRAIN}, "
        f"then {steps.RESET}. Return the GPU to the vendor if the document says so or the error recurs. If only an "
        "old record remains, set `GPU_CPER_MAX_AGE` on exporter 1.5.1 or later.",
        source="The exporter's own health check (ROCm/device-metrics-exporter `gpuagent_health.go`).",
    ),
)

DEFERRED_ECC = Alert(
    "AMDGPUDeferredECC",
    _new_errors("amd_gpu:deferred_errors", health.ECC_DEFERRED, "Deferred ECC errors."),
    severity="warning",
    for_="0s",
    lasts=_EVENT_WINDOW,
    summary="GPU {device} of {node} has found corrupt data that nothing has read yet.",
    description="That makes {value} deferred errors. Reset the GPU when the present job ends.",
    runbook=Runbook(
        meaning="The count of errors that ECC could not correct, in data not yet used, rose within 15 minutes.",
        impact="None so far. A job that reads the data fails with an uncorrected error.",
        diagnose=(*steps.ECC, steps.KERNEL_LOG),
        remedy=f"{steps.DRAIN} and let its jobs finish. Then {steps.RESET}. If the errors return, or the list of bad "
        "pages keeps growing, return the GPU to the vendor.",
        source="AMD publishes no threshold. To warn of any such error is this project's choice.",
    ),
)

UNCORRECTED_ECC = Alert(
    "AMDGPUUncorrectedECC",
    _new_errors("amd_gpu:ecc_errors", health.ECC_UNCORRECTED, "Uncorrected ECC errors."),
    severity="critical",
    for_="0s",
    lasts=_EVENT_WINDOW,
    summary="GPU {device} of {node} had an uncorrected error.",
    description="That makes {value} so far. Its results may be wrong: drain the node and reset it.",
    explains=(UNHEALTHY, DEFERRED_ECC),
    runbook=Runbook(
        meaning="The count of errors that ECC could not correct rose within the last 15 minutes.",
        impact="The job that met the error has failed, or holds corrupt data.",
        diagnose=(*steps.ECC, steps.KERNEL_LOG),
        remedy=f"{steps.DRAIN}, then {steps.RESET}. Restart the job from a checkpoint before the error. If the GPU "
        "has another, return it to the vendor with the counts by block and the kernel log.",
        source="The exporter's own health check allows 0 in every block (`gpuagent_health.go`).",
    ),
)

CORRECTED_ECC = Alert(
    "AMDGPUCorrectedErrors",
    INVENTORY.described(_CORRECTED.past("last", "10m") > Threshold(0)),
    severity="info",
    for_="25m",
    summary="GPU {device} of {node} keeps having corrected errors.",
    description="{value} in 10 minutes. Results are still right; find the block with amd-smi metric --ecc-blocks.",
    runbook=Runbook(
        meaning="The count has kept rising for 25 minutes. One burst does not fire this alert.",
        impact="Little so far, but such a part may get worse.",
        diagnose=(*steps.ECC, "amd-smi xgmi"),
        remedy="Errors in block UMC are in the memory, and those in XGMI_WAFL on a link to another GPU. If they go on "
        "after a reboot, give the counts to the vendor and ask whether to return the GPU.",
        source="AMD publishes no threshold. The duration is this project's choice.",
    ),
)
