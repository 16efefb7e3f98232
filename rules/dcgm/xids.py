"""XIDs, the driver's error reports."""

from dashgen import Alert, Runbook
from dashgen.metrics.dcgm import xid
from dashgen.metrics.dcgm.derived import CHANGED_XIDS, NEW_XIDS, RETURNED_XIDS, XID_WINDOW
from dashgen.rules.dcgm import steps

_OTHER = tuple(known for known in xid.XIDS if known not in (*xid.FATAL, *xid.APPLICATION))
_STICKY = (
    f"The alert holds for {XID_WINDOW} after the code appears and then resolves, whether or not the GPU has recovered: "
    "the exporter keeps the latest code until it restarts. A repeat of the same code is seen only where "
    "`DCGM_EXP_XID_ERRORS_COUNT` or `DCGM_EXP_XID_ERRORS_TOTAL` is on."
)
_CATALOGUE = "[NVIDIA's XID catalogue](https://docs.nvidia.com/deploy/xid-errors/analyzing-xid-catalog.html)"


def _words(xids: tuple[xid.Xid, ...]) -> dict[str, dict[str, str]]:
    return {"xid": {str(known.code): f"{known.name}; first step: {known.action}" for known in xids}}


def _table(xids: tuple[xid.Xid, ...]) -> str:
    rows = (f"| {known.code} | {known.name} | {known.action} |" for known in xids)
    return "\n".join(("| XID | meaning | first step |", "|---|---|---|", *rows))


XID_APPLICATION = Alert(
    "GPUXidApplication",
    CHANGED_XIDS.having("xid", xid.any_of(xid.APPLICATION)),
    severity="info",
    for_="0s",
    lasts=XID_WINDOW,
    summary="A program caused XID {xid} on GPU {device} of {node}.",
    description="XID {xid} ({xid:words}). The hardware is probably fine; tell the workload's owner.",
    words=_words(xid.APPLICATION),
    runbook=Runbook(
        meaning=f"The driver reported an error that programs usually cause. The alert holds for {XID_WINDOW}.",
        impact="The program has probably crashed. Other work on the GPU goes on.",
        diagnose=(f"{steps.KERNEL_LOG}; it names the process", "compute-sanitizer <program>  # finds illegal accesses"),
        remedy="Restart and debug the program. Suspect the GPU only if different programs fail on the same one."
        f"\n\n{_table(xid.APPLICATION)}",
        source=f"{_CATALOGUE}. Which codes count as the application's is model-labelled.",
    ),
)

XID_ERROR = Alert(
    "GPUXidError",
    NEW_XIDS.having("xid", xid.any_of((*xid.FATAL, *xid.APPLICATION)), negate=True),
    severity="warning",
    for_="0s",
    lasts=XID_WINDOW,
    summary="GPU {device} of {node} reported XID {xid}.",
    description="XID {xid} ({xid:words}). Read the node's kernel log, and check the job that ran there.",
    words=_words(_OTHER),
    runbook=Runbook(
        meaning=f"The driver reported a hardware or driver error that is not known to be fatal. {_STICKY}",
        impact="The job on this GPU may have failed or hung, and the GPU may need a reset before it works again.",
        diagnose=(steps.KERNEL_LOG, "nvidia-smi -q -i <device>", steps.BUG_REPORT),
        remedy="Take the code's first step; look up one that is not listed in NVIDIA's catalogue. "
        f"Ask the vendor if it returns.\n\n{_table(_OTHER)}",
        source=f"{_CATALOGUE}. Every code that is neither fatal nor an application's warns, unlisted ones included.",
    ),
)

XID_FATAL = Alert(
    "GPUXidFatal",
    NEW_XIDS.otherwise(RETURNED_XIDS).having("xid", xid.any_of(xid.FATAL)),
    severity="critical",
    for_="0s",
    lasts=XID_WINDOW,
    summary="GPU {device} of {node} has failed with XID {xid}.",
    description="XID {xid} ({xid:words}). Jobs on this {model} are dead or hung: keep new ones off the node.",
    words=_words(xid.FATAL),
    explains=(XID_ERROR, XID_APPLICATION),
    runbook=Runbook(
        meaning=f"The driver reported an error after which the GPU cannot be trusted. {_STICKY}",
        impact="Work on this GPU has failed, and a distributed job waits or fails with it. New jobs will fail too.",
        diagnose=(steps.KERNEL_LOG, "nvidia-smi -L  # are all GPUs still there?", steps.BUG_REPORT, steps.DIAGNOSTIC),
        remedy=f"{steps.DRAIN}, and restart the job elsewhere from its checkpoint. Take the code's first step; to "
        f"reset, {steps.RESET}. Return the node once the diagnostic passes.\n\n{_table(xid.FATAL)}",
        source=f"These codes fail {steps.DCGM_HEALTH}. The steps are from {_CATALOGUE}.",
    ),
)
