"""HBM errors and wear."""

from dashgen import Alert, Runbook, Threshold, recorded
from dashgen.metrics.ascend import codes, history, memory
from dashgen.metrics.ascend.devices import INVENTORY, KEY, SERIAL
from dashgen.rules.ascend import steps

_DIAGNOSE = (steps.FIND_NODE, steps.FIND_CHIP, steps.ECC, steps.HEALTH)
_RETIRED = recorded(
    "ascend_chip:retired_pages",
    memory.RETIRED_UNCORRECTED.latest().nonzero().per_device(SERIAL),
    "Pages retired after uncorrectable errors, if any.",
    carry=(),
)
_DRIVER_SAYS = history.codes_among(codes.ROWS_RETIRED).max(*KEY)
_ROWS_OR_PAGES = "Huawei counts rows and the exporter pages; that they are the same is unconfirmed."

UNCORRECTED_ECC = Alert(
    "NPUUncorrectedECC",
    history.UNCORRECTED,
    severity="critical",
    for_="0s",
    page=steps.HARDWARE_PAGE,
    summary="NPU {device} of {node} has had an uncorrectable memory error.",
    description="The count since boot is {value}. Restart the job from a checkpoint, and drain and reboot the node.",
    runbook=Runbook(
        meaning="HBM returned data that ECC could not repair. The alert stays until 15 minutes after a reboot "
        "has cleared the count. A count that was there when the chip was first seen on its node raises nothing.",
        impact="The job that read the data has failed, or its results cannot be trusted.",
        diagnose=_DIAGNOSE,
        remedy=f"{steps.DRAIN} and reboot it. After a second error within 24 hours, keep the chip out of service and "
        f"{steps.RETURN}.",
        source=f"Huawei's DCMI reference asks that any such error be looked into. {steps.FAULT_HANDLING} restarts "
        "the job, and isolates the chip on the second error in 24 hours.",
    ),
)

PAGES_RETIRED = Alert(
    "NPUHBMPagesRetired",
    INVENTORY.described((_RETIRED >= Threshold(16)).otherwise(_DRIVER_SAYS)),
    severity="info",
    for_="10m",
    page=steps.HARDWARE_PAGE,
    summary="The HBM of NPU {device} on {node} is wearing.",
    description="It has retired {threshold} or more pages, or the driver says so. Have a spare ready.",
    runbook=Runbook(
        meaning=f"Uncorrectable errors have retired many HBM pages, or the driver holds {codes.ROWS_RETIRED.hex}.",
        impact="None yet. At 64 the chip is taken out of service.",
        diagnose=_DIAGNOSE,
        remedy="Plan a replacement if the count still grows. It never falls, so silence the alert for a stable chip.",
        source=f"{steps.FAULT_KNOWLEDGE} give notice at 16. {_ROWS_OR_PAGES}",
    ),
)

WORN_OUT = Alert(
    "NPUHBMWornOut",
    INVENTORY.described(_RETIRED >= Threshold(64)),
    severity="warning",
    for_="0s",
    page=steps.HARDWARE_PAGE,
    summary="The HBM of NPU {device} on {node} is worn out.",
    description="It has retired {value} pages, and the limit is {threshold}. Have the chip replaced.",
    explains=(PAGES_RETIRED,),
    runbook=Runbook(
        meaning="The chip has retired as many HBM pages as Huawei allows. When the driver agrees, it raises a code "
        "and NPUFaultCodeFatal pages.",
        impact="The device plugin takes the chip out of service.",
        diagnose=_DIAGNOSE,
        remedy=f"{steps.DRAIN}, take the chip out and {steps.RETURN}.",
        source=f"{steps.FAULT_HANDLING} isolates the chip at 64. {_ROWS_OR_PAGES}",
    ),
)
