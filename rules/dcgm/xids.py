"""XIDs, the driver's error reports."""

from collections.abc import Callable
from dataclasses import replace

from dashgen import Alert, Runbook, Site, SiteAlert
from dashgen.metrics.dcgm import health, xid
from dashgen.metrics.dcgm.xid_history import FATAL, NEW, WINDOW, classed
from dashgen.rules.dcgm import availability, links, memory, steps, suspects
from dashgen.rules.dcgm.suspects import described

_CATALOGUE = "[NVIDIA's XID catalogue](https://docs.nvidia.com/deploy/xid-errors/analyzing-xid-catalog.html)"


def _words(name: str, site: Site) -> dict[str, dict[str, str]]:
    xids = xid.of_class(name, site)
    return {"xid": {str(known.code): f"{known.name}; first step: {known.action}" for known in xids}}


def _table(xids: tuple[xid.Xid, ...]) -> str:
    rows = (f"| {known.code} | {known.name} | {known.action} |" for known in xids)
    return "\n".join(("| XID | meaning | first step |", "|---|---|---|", *rows))


def _with_site_codes(name: str) -> Callable[[Alert, Site], Alert]:
    """Gives an alert the words and the table of the codes that have this class at the site."""

    def adapt(alert: Alert, site: Site) -> Alert:
        codes, usual, book = xid.of_class(name, site), xid.of_class(name, Site()), alert.runbook
        source = f"{book.source} `catalogs.dcgm.xids` in the settings changes a code's class."
        for change, these, those in (("adds", codes, usual), ("removes", usual, codes)):
            if moved := [str(known.code) for known in these if known not in those]:
                source += f" Here it {change} {', '.join(moved)}."
        if set(codes) - set(usual):
            source += " The first step of an added code is not from NVIDIA's catalogue."
        book = replace(book, remedy=f"{book.remedy}\n\n{_table(codes)}", source=source)
        return replace(alert, words=_words(name, site), runbook=book)

    return adapt


XID_APPLICATION = SiteAlert(
    "GPUXidApplication",
    described(classed(NEW, "application")),
    severity="info",
    for_="0s",
    lasts=WINDOW,
    summary="A program caused XID {xid} on GPU {device} of {node}.",
    description="XID {xid} ({xid:words}). The hardware is probably fine; tell the workload's owner.",
    words=_words("application", Site()),
    adapt=_with_site_codes("application"),
    runbook=Runbook(
        meaning=f"The driver reported an error that programs usually cause. The alert holds for {WINDOW}.",
        impact="The program has probably crashed. Other work on the GPU goes on.",
        diagnose=(f"{steps.KERNEL_LOG}; it names the process", "compute-sanitizer <program>  # finds illegal accesses"),
        remedy="Restart and debug the program. Suspect the GPU only if different programs fail on the same one.",
        source=f"{_CATALOGUE}. Which codes count as the application's is this project's reading of it.",
    ),
)

XID_ERROR = SiteAlert(
    "GPUXidError",
    described(classed(NEW, "fatal", "application", negate=True)),
    severity="warning",
    for_="0s",
    lasts=WINDOW,
    summary="GPU {device} of {node} reported XID {xid}.",
    description="XID {xid} ({xid:words}). Read the node's kernel log, and check the job that ran there.",
    words=_words("error", Site()),
    adapt=_with_site_codes("error"),
    runbook=Runbook(
        meaning=f"The driver reported a hardware or driver error that is not known to be fatal. The alert "
        f"holds for {WINDOW} and then resolves, whether or not the GPU has recovered. A code that was there when the "
        "GPU was first seen raises nothing, and a repeat of the same code is seen only where "
        "`DCGM_EXP_XID_ERRORS_COUNT` or `DCGM_EXP_XID_ERRORS_TOTAL` is on.",
        impact="The job on this GPU may have failed or hung, and the GPU may need a reset before it works again.",
        diagnose=(steps.KERNEL_LOG, "nvidia-smi -q -i <device>", steps.BUG_REPORT),
        remedy="Take the code's first step; look up one that is not listed in NVIDIA's catalogue. "
        "Ask the vendor if it returns.",
        source=f"{_CATALOGUE}. Every code that is neither fatal nor an application's warns, unlisted ones included.",
    ),
)

RECOVERY_REQUESTED = Alert(
    "GPURecoveryRequested",
    described(suspects.RECOVERY_ACTION).value_as("action"),
    severity="warning",
    for_="0s",
    summary="The driver asks for GPU {device} of {node} to be recovered.",
    description="It advises: {action:words}. Keep new jobs off the node until that is done.",
    words={"action": {str(code): advice for code, advice in health.RECOVERY_ACTION.states.items() if code}},
    explains=(memory.RESET_PENDING,),
    runbook=Runbook(
        meaning="The driver has met an error that it cannot clear by itself, and says what will. It logs XID 154.",
        impact="Work on this GPU may fail until it has been recovered.",
        diagnose=("nvidia-smi -q -i <device> | grep 'GPU Recovery Action'", steps.KERNEL_LOG),
        remedy=f"{steps.DRAIN}, and do as the driver advises. For `drain P2P` it is enough to end the jobs that span "
        f"GPUs. To reset, {steps.RESET}. If the advice returns after a reboot, ask the vendor.",
        source="The driver's own advice, as NVIDIA/DCGM `dcgmlib/dcgm_fields.h` lists it.",
    ),
)

XID_FATAL = SiteAlert(
    "GPUXidFatal",
    described(FATAL),
    severity="critical",
    for_="0s",
    summary="GPU {device} of {node} has failed with XID {xid}.",
    description="XID {xid} ({xid:words}). Jobs on this {model} are dead or hung: keep new ones off the node.",
    words=_words("fatal", Site()),
    adapt=_with_site_codes("fatal"),
    explains=(
        *(XID_ERROR, XID_APPLICATION, RECOVERY_REQUESTED, availability.GPU_LOST, availability.ALL_GPUS_LOST),
        *(memory.UNCORRECTED_ECC, memory.REMAP_FAILURE, memory.RESET_PENDING, links.NVLINK_FAILING),
        *(links.NVLINK_RECOVERY_FAILED, links.NVLINK_RETRIES),
    ),
    runbook=Runbook(
        meaning="The driver reported an error after which the GPU cannot be trusted. The alert names the first such "
        "code, and lasts until the exporter shows no code for this GPU, also if a later code hides it. A reboot or a "
        "restart of the exporter clears that record, so restart the exporter after a reset, and not before.",
        impact="Work on this GPU has failed, and a distributed job waits or fails with it. New jobs will fail too.",
        diagnose=(steps.KERNEL_LOG, "nvidia-smi -L  # are all GPUs still there?", steps.BUG_REPORT, steps.DIAGNOSTIC),
        remedy=f"{steps.DRAIN}, and restart the job elsewhere from its checkpoint. Take the code's first step; to "
        f"reset, {steps.RESET}. Put the node back to work once the diagnostic passes. If it fails, or the code "
        "returns after a reset, return the GPU to the vendor with the bug report.",
        source=f"These codes fail {steps.DCGM_HEALTH}, or are hardware faults for which {_CATALOGUE} "
        "asks for a reset or a reboot. The steps are from that catalogue.",
    ),
)
