"""NVLink and PCIe."""

from dashgen import Alert, Runbook, Threshold, recorded, units
from dashgen.metrics.dcgm import derived, inventory
from dashgen.rules import common
from dashgen.rules.dcgm import steps, suspects
from dashgen.rules.dcgm.suspects import described

_RESEAT = (
    f"{steps.DRAIN}, then {steps.RESET}. If the errors return, have the GPU or baseboard reseated, and "
    "then return it to the vendor."
)
_REPLAYS = suspects.PCIE_REPLAYS
_GENERATION = inventory.PCIE_MAX_GENERATION.latest().per_device()
_OLDER_LIMIT = recorded(
    "dcgm_gpu:pcie_replay_limit",
    (_GENERATION.equals(4) * 0 + 16).otherwise((_GENERATION <= 3) * 0 + 8).only(_REPLAYS).as_unit(units.PER_MINUTE),
    "The replays a minute that a link before Gen5 may have.",
    carry=(),
)

NVLINK_CRC = Alert(
    "GPUNVLinkCRCErrors",
    described(derived.HELD_NVLINK_CRC_RATE > Threshold(0)),
    severity="warning",
    for_="15m",
    summary="An NVLink of GPU {device} on {node} keeps having CRC errors.",
    description="{value} CRC errors. The link still works by resending; find it with nvidia-smi nvlink -e.",
    runbook=Runbook(
        meaning="Packets keep arriving damaged. A single burst does not last long enough to fire this alert.",
        impact="Little so far, but such a link often gets worse.",
        diagnose=steps.NVLINK_COUNTERS,
        remedy=f"When the present job ends, {common.mid_sentence(_RESEAT)}",
        source=f"{steps.DCGM_HEALTH} warns of any CRC error. The 15 minutes are this project's choice.",
    ),
)

NVLINK_RETRIES = Alert(
    "GPUNVLinkErrors",
    described(suspects.NVLINK_RETRIES > Threshold(0)),
    severity="warning",
    for_="0s",
    lasts=suspects.NVLINK_RETRIES_WINDOW,
    summary="An NVLink of GPU {device} on {node} had to replay or recover.",
    description="{value} replays or recoveries in 15 minutes. Check the job's speed and the link's counters.",
    runbook=Runbook(
        meaning="A link's replay or recovery count rose within the last 15 minutes.",
        impact="Collective operations stall while a link recovers, and the whole job waits for them.",
        diagnose=(*steps.NVLINK_COUNTERS, steps.KERNEL_LOG),
        remedy=_RESEAT,
        source=f"{steps.DCGM_HEALTH} fails a link on any replay or recovery error. This only warns, since a link "
        "that does not recover raises XID 74.",
    ),
)

NVLINK_FAILING = Alert(
    "GPUNVLinkFailing",
    described(derived.HELD_NVLINK_CRC_RATE >= Threshold(100)),
    severity="critical",
    for_="10m",
    summary="An NVLink of GPU {device} on {node} is failing.",
    description="{value} CRC errors, against a limit of {threshold}. Drain the node: jobs across its GPUs will crawl.",
    explains=(NVLINK_CRC, NVLINK_RETRIES),
    runbook=Runbook(
        meaning="So many packets arrive damaged that the link counts as failed.",
        impact="Every job that spans this GPU and its peers slows down or times out.",
        diagnose=(*steps.NVLINK_COUNTERS, steps.DIAGNOSTIC),
        remedy=_RESEAT,
        source=f"{steps.DCGM_HEALTH} fails a link at 100 CRC errors a second.",
    ),
)

NVLINK_RECOVERY_FAILED = Alert(
    "GPUNVLinkRecoveryFailed",
    described(suspects.FAILED_RECOVERIES),
    severity="critical",
    for_="0s",
    lasts=suspects.FAILED_RECOVERIES_WINDOW,
    summary="An NVLink of GPU {device} on {node} could not recover.",
    description="The link is down, and jobs that span this GPU fail or crawl. Drain the node.",
    explains=(NVLINK_RETRIES,),
    runbook=Runbook(
        meaning="The count of failed link recoveries, which NVLink 5 keeps, rose within the last 25 minutes.",
        impact="Every job that spans this GPU and its peers slows down or times out.",
        diagnose=(*steps.NVLINK_COUNTERS, steps.KERNEL_LOG, steps.DIAGNOSTIC),
        remedy=_RESEAT,
        source=f"{steps.DCGM_HEALTH} fails a link on any recovery error.",
    ),
)

PCIE_REPLAYS = Alert(
    "GPUPCIeReplaysHigh",
    described((_REPLAYS > Threshold(31)).otherwise(_REPLAYS > _OLDER_LIMIT)),
    severity="warning",
    for_="10m",
    summary="The PCIe link of GPU {device} on {node} keeps resending.",
    description="{value} replays. Check the link's speed and width, and have the card and riser reseated.",
    runbook=Runbook(
        meaning="Packets between the GPU and the host are being damaged and sent again.",
        impact="Transfers are slower, and the GPU may go on to fall off the bus (XID 79).",
        diagnose=("nvidia-smi -q -i <device> | grep -i -A25 '^ *PCI$'", "journalctl -k | grep -i 'AER\\|pcieport'"),
        remedy=f"{steps.DRAIN}. Have the GPU and its riser reseated, and try another slot to tell card from board.",
        source=f"{steps.DCGM_HEALTH} allows 8, 16 and 31 replays a minute on x16 links of Gen3, Gen4 and Gen5. The "
        "two lower limits apply where `DCGM_FI_DEV_PCIE_MAX_LINK_GEN` is collected, whatever the threshold; else "
        "set them by model.",
    ),
)
