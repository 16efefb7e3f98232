"""Errors and throttling."""

from dashgen import Family, Metric
from dashgen.metrics.amd.groups import MI300, core, detail, spellings
from dashgen.units import COUNT

HEALTHY = core.enum(
    "gpu_health",
    {0: "unhealthy", 1: "healthy"},
    "0 after an uncorrected ECC error or a fatal error record. Each partition has its own.",
    since="1.2",
)
ERROR_RECORD = core.enum(
    "gpu_afid_errors",
    {},
    "The AMD field IDs of the latest error record, however old.",
    since="1.4.2",
    labels=("severity", "afid_index"),
    absent_when="the GPU has no error record",
)

ECC_CORRECTED = core.counter("gpu_ecc_correct_total", COUNT, "Corrected errors in all blocks.")
ECC_UNCORRECTED = core.counter("gpu_ecc_uncorrect_total", COUNT, "Uncorrected errors in all blocks.")
ECC_DEFERRED = core.counter(
    "gpu_ecc_deferred_total", COUNT, "Uncorrected errors in data that nothing has used yet.", since="1.5.1"
)

_BLOCKS = "sdma gfx mmhub athub bif hdp xgmi_wafl df smn sem mp0 mp1 fuse umc mca vcn jpeg ih mpio"
_block = detail.but(family=Family("block", tuple(_BLOCKS.split())))
BLOCK_CORRECTED = _block.counter("gpu_ecc_correct_{}", COUNT, "Corrected errors in one block.")
BLOCK_UNCORRECTED = _block.counter("gpu_ecc_uncorrect_{}", COUNT, "Uncorrected errors in one block.")
BLOCK_DEFERRED = _block.counter("gpu_ecc_deferred_{}", COUNT, "Deferred errors in one block.", since="1.5.1")

_mi300 = core.but(hardware=MI300)
PCIE_REPLAYS = _mi300.counter("pcie_replay_count", COUNT, "PCIe packets that were sent again.")
PCIE_RECOVERIES = _mi300.counter("pcie_recovery_count", COUNT, "Times that the PCIe link went into recovery.")


def _ticks(name: str, help: str, name_from_1_4: str = "") -> Metric:
    if not name_from_1_4:
        return _mi300.counter(f"gpu_violation_{name}", COUNT, help, since="1.3")
    later = spellings(f"gpu_violation_{name_from_1_4}", "1.4")
    return _mi300.counter(f"gpu_violation_{name}", COUNT, help, since="1.3", until="1.4", also=later)


TICKS = _ticks("current_accumulated_counter", "All firmware ticks: the divisor of the throttling counters.")
POWER_LIMITED = _ticks("ppt_residency_accumulated", "Ticks at the power limit, which is normal under full load.")
MEMORY_HOT = _ticks("hbm_thermal_residency_accumulated", "Ticks throttled by memory temperature.")
DIE_HOT = _ticks(
    "soc_thermal_residency_accumulated", "Ticks throttled by die temperature.", "socket_thermal_residency_accumulated"
)
REGULATOR_HOT = _ticks(
    "vr_thermal_tracking_accumulated", "Ticks throttled by a hot voltage regulator.", "vr_thermal_residency_accumulated"
)
PROCESSOR_HOT = _ticks(
    "proc_hot_residency_accumulated",
    "Ticks throttled by the processor-hot signal.",
    "processor_hot_residency_accumulated",
)
