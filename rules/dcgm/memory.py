"""Failing GPU memory."""

from dashgen import Alert, Runbook, Threshold
from dashgen.metrics.dcgm import derived
from dashgen.rules.dcgm import steps, suspects
from dashgen.rules.dcgm.suspects import described

_REMAPPER = "nvidia-smi -q -i <device> -d ROW_REMAPPER,ECC"
_REPLACE = f"{steps.DRAIN}, run NVIDIA's field diagnostic, and return the GPU to the vendor with its result."

RESET_PENDING = Alert(
    "GPUMemoryRepairPending",
    described(suspects.REPAIR_PENDING),
    severity="warning",
    for_="0s",
    summary="GPU {device} of {node} needs a reset to repair its memory.",
    description="A bad memory row or page stays in use until the GPU is reset. Reset it when the present job ends.",
    runbook=Runbook(
        meaning="The GPU has marked a row for remapping, or a page for retirement. That takes effect at a reset.",
        impact="Work goes on, but may meet the same bad memory again.",
        diagnose=("nvidia-smi -q -i <device> -d ROW_REMAPPER,PAGE_RETIREMENT",),
        remedy=f"{steps.DRAIN} and let its jobs finish. Then {steps.RESET}.",
        source="NVML's documentation of the pending flags. A remap count above zero alone is no fault.",
    ),
)

UNCORRECTED_ECC = Alert(
    "GPUUncorrectedECC",
    described(derived.NEW_ECC_ERRORS),
    severity="critical",
    for_="0s",
    lasts=derived.ECC_WINDOW,
    summary="GPU {device} of {node} had an uncorrected memory error.",
    description="That makes {value} since the driver loaded. Its results may be wrong: drain the node and reset it.",
    explains=(RESET_PENDING,),
    runbook=Runbook(
        meaning="The count of errors that ECC could not correct rose within the last 25 minutes.",
        impact="The job that touched this memory has failed, or holds corrupt data.",
        diagnose=(steps.KERNEL_LOG, _REMAPPER),
        remedy=f"{steps.DRAIN}, then {steps.RESET}. Restart the job from a checkpoint before the error. "
        "If no XID 63 or 64 followed, run NVIDIA's field diagnostic, and return the GPU to the vendor if it fails.",
        source="NVIDIA's XID catalogue asks for a reset after any double-bit error (XID 48).",
    ),
)

REMAPPED_ROWS = Alert(
    "GPURemappedRowsExhausted",
    described(suspects.REMAPPED_ROWS >= Threshold(512)),
    severity="warning",
    for_="0s",
    summary="GPU {device} of {node} has run out of spare memory rows.",
    description="{value} rows were remapped after uncorrected errors; the limit is {threshold}. Plan its replacement.",
    runbook=Runbook(
        meaning="The GPU has used up the rows that it can put in place of failing ones.",
        impact="The next bad row cannot be repaired, and will crash jobs again and again.",
        diagnose=(_REMAPPER, steps.DIAGNOSTIC),
        remedy=_REPLACE,
        source=f"{steps.DCGM_HEALTH} fails a GPU at 512 rows.",
    ),
)

REMAP_FAILURE = Alert(
    "GPURowRemapFailure",
    described(derived.REMAP_FAILED),
    severity="warning",
    for_="0s",
    summary="GPU {device} of {node} could not repair its memory.",
    description="A row remap failed on this {model}, which is grounds for replacement. Drain the node today.",
    explains=(REMAPPED_ROWS, RESET_PENDING),
    runbook=Runbook(
        meaning="A bank needed a ninth remap, a row needed a second one, or all 512 are used. The flag never clears.",
        impact="Bad memory stays in use, so jobs on this GPU will meet uncorrected errors.",
        diagnose=(_REMAPPER, steps.BUG_REPORT),
        remedy=_REPLACE,
        source=f"{steps.RMA_POLICY}.",
    ),
)

SRAM_THRESHOLD = Alert(
    "GPUSramThresholdExceeded",
    described(derived.SRAM_ERRORS),
    severity="warning",
    for_="0s",
    summary="GPU {device} of {node} has too many SRAM errors.",
    description="Uncorrected SRAM errors on this {model} passed the limit for replacement. Drain the node today.",
    runbook=Runbook(
        meaning="One bank had over 4 uncorrected errors in parity SRAM, or over 2 in SEC-DED SRAM.",
        impact="SRAM cannot be remapped, so the errors will go on crashing jobs.",
        diagnose=("nvidia-smi -q -i <device> -d ECC", steps.BUG_REPORT),
        remedy=_REPLACE,
        source=f"{steps.RMA_POLICY}.",
    ),
)

RETIRED_PAGES = Alert(
    "GPURetiredPagesHigh",
    described((suspects.RETIRED_PAGES >= Threshold(63)).otherwise(suspects.RETIRING_PAGES)),
    severity="warning",
    for_="0s",
    summary="GPU {device} of {node} has retired too many memory pages.",
    description="{value} pages are retired: the table is full, or errors keep coming. Plan its replacement.",
    runbook=Runbook(
        meaning="Retired pages have reached the threshold, or over 15 were retired after uncorrected errors and more "
        "than one of those in the last week. GPUs before Ampere retire pages; later ones remap rows.",
        impact="Soon bad pages can no longer be taken out of use.",
        diagnose=("nvidia-smi -q -i <device> -d PAGE_RETIREMENT", steps.DIAGNOSTIC),
        remedy=_REPLACE,
        source=f"Both limits are those of {steps.DCGM_HEALTH}.",
    ),
)
