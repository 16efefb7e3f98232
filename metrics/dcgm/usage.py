"""Fields about how a GPU is used: load, memory, power, heat and traffic."""

from dashgen import Family, Hardware, Spelling
from dashgen.metrics.dcgm.exporter import RENAME
from dashgen.metrics.dcgm.groups import (
    HBM,
    MIG_IS_ON,
    NOT_VGPU,
    NVLINK,
    PROFILING,
    RECENT,
    default,
    extra,
    now,
    optional,
)
from dashgen.units import (
    BYTES,
    BYTES_PER_SECOND,
    CELSIUS,
    HERTZ,
    JOULES,
    MEBIBYTES,
    MEGAHERTZ,
    MILLIJOULES,
    NONE,
    PERCENT,
    RATIO,
    WATTS,
    Unit,
)

# DCGM's "MB/s" is KiB/s divided by 1000.
_NVLINK_MEGABYTES = Unit("1000 KiB/s", BYTES_PER_SECOND.dimension, "MBs", 1_024_000)

SM_CLOCK = default.gauge("DCGM_FI_DEV_SM_CLOCK", MEGAHERTZ, "SM clock.", renamed=now("DEV_SM_CLOCK_HERTZ", HERTZ))
MEMORY_CLOCK = default.gauge(
    "DCGM_FI_DEV_MEM_CLOCK", MEGAHERTZ, "Memory clock.", renamed=now("DEV_MEMORY_CLOCK_HERTZ", HERTZ)
)
MAX_SM_CLOCK = extra.gauge(
    "DCGM_FI_DEV_MAX_SM_CLOCK", MEGAHERTZ, "Highest SM clock.", renamed=now("DEV_SM_MAX_CLOCK_HERTZ", HERTZ)
)
PERFORMANCE_STATE = extra.enum(
    "DCGM_FI_DEV_PSTATE",
    {n: f"P{n}" for n in range(16)},
    "Performance state; 0 is fastest.",
    renamed=now("DEV_GPU_PSTATE"),
)

_whole = default.but(absent_when=MIG_IS_ON)
UTILIZATION = _whole.gauge(
    "DCGM_FI_DEV_GPU_UTIL",
    PERCENT,
    "Share of time in which any kernel ran.",
    valid="<= 100",  # readings of 200000 have been reported
    renamed=(Spelling("DCGM_FI_DEV_GPU_UTIL_RATIO", RATIO, since=RENAME, valid="<= 1"),),
)
MEMORY_BUSY = _whole.gauge(
    "DCGM_FI_DEV_MEM_COPY_UTIL",
    PERCENT,
    "Share of time in which memory was read or written; not how full it is.",
    renamed=now("DEV_MEMORY_UTIL_RATIO", RATIO),
)
ENCODER_BUSY = _whole.gauge(
    "DCGM_FI_DEV_ENC_UTIL", PERCENT, "Video encoder busy.", renamed=now("DEV_ENC_UTIL_RATIO", RATIO)
)
DECODER_BUSY = _whole.gauge(
    "DCGM_FI_DEV_DEC_UTIL", PERCENT, "Video decoder busy.", renamed=now("DEV_DEC_UTIL_RATIO", RATIO)
)

_profiled = default.but(hardware=PROFILING, parts="avg")
_profiled_optional = optional.but(hardware=PROFILING, parts="avg")
ENGINE_ACTIVE = _profiled.gauge(
    "DCGM_FI_PROF_GR_ENGINE_ACTIVE",
    RATIO,
    "Compute engine busy; stands in for utilization under MIG.",
    renamed=now("PROF_GR_ENGINE_UTIL_RATIO"),
)
TENSOR_ACTIVE = _profiled.gauge(
    "DCGM_FI_PROF_PIPE_TENSOR_ACTIVE", RATIO, "Tensor cores busy.", renamed=now("PROF_TENSOR_UTIL_RATIO")
)
DRAM_ACTIVE = _profiled.gauge(
    "DCGM_FI_PROF_DRAM_ACTIVE", RATIO, "Memory interface busy.", renamed=now("PROF_DRAM_UTIL_RATIO")
)
SM_ACTIVE = _profiled_optional.gauge(
    "DCGM_FI_PROF_SM_ACTIVE", RATIO, "SM cycles with work assigned.", renamed=now("PROF_SM_UTIL_RATIO")
)
SM_OCCUPANCY = _profiled_optional.gauge(
    "DCGM_FI_PROF_SM_OCCUPANCY", RATIO, "Resident warps over the most that fit.", renamed=now("PROF_SM_OCCUPANCY_RATIO")
)
FP64_ACTIVE = _profiled_optional.gauge(
    "DCGM_FI_PROF_PIPE_FP64_ACTIVE", RATIO, "FP64 units busy.", renamed=now("PROF_FP64_UTIL_RATIO")
)
FP32_ACTIVE = _profiled_optional.gauge(
    "DCGM_FI_PROF_PIPE_FP32_ACTIVE", RATIO, "FP32 units busy.", renamed=now("PROF_FP32_UTIL_RATIO")
)
FP16_ACTIVE = _profiled_optional.gauge(
    "DCGM_FI_PROF_PIPE_FP16_ACTIVE", RATIO, "FP16 units busy.", renamed=now("PROF_FP16_UTIL_RATIO")
)

_OWN_MEMORY = Hardware("all but the GB10, which shares the host's memory", r"\bGB10\b")
_framebuffer = default.but(hardware=_OWN_MEMORY)
MEMORY_USED = _framebuffer.gauge(
    "DCGM_FI_DEV_FB_USED", MEBIBYTES, "GPU memory allocated.", parts="sum", renamed=now("DEV_FB_USED_BYTES", BYTES)
)
MEMORY_FREE = _framebuffer.gauge(
    "DCGM_FI_DEV_FB_FREE", MEBIBYTES, "GPU memory free.", parts="sum", renamed=now("DEV_FB_FREE_BYTES", BYTES)
)
MEMORY_RESERVED = _framebuffer.gauge(
    "DCGM_FI_DEV_FB_RESERVED",
    MEBIBYTES,
    "GPU memory that the driver holds; on by default from 4.3.1.",
    parts="sum",
    optional=True,
    renamed=now("DEV_FB_RESERVED_BYTES", BYTES),
)
MEMORY_TOTAL = extra.but(hardware=_OWN_MEMORY).gauge(
    "DCGM_FI_DEV_FB_TOTAL",
    MEBIBYTES,
    "Used, free and reserved memory together; on by default from 4.9.",
    parts="sum",
    renamed=now("DEV_FB_CAPACITY_BYTES", BYTES),
)
MEMORY_USED_SHARE = extra.but(hardware=_OWN_MEMORY).gauge(
    "DCGM_FI_DEV_FB_USED_PERCENT", RATIO, "Used over used plus free; 0 to 1, despite its name.", parts="avg"
)

POWER = default.gauge(
    "DCGM_FI_DEV_POWER_USAGE", WATTS, "Board power draw.", hardware=NOT_VGPU, renamed=now("DEV_BOARD_POWER_WATTS")
)
ENERGY = default.counter(
    "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION",
    MILLIJOULES,
    "Energy since the driver loaded.",
    hardware=NOT_VGPU,
    renamed=now("DEV_GPU_ENERGY_JOULES_TOTAL", JOULES),
)
POWER_LIMIT = extra.gauge(
    "DCGM_FI_DEV_POWER_MGMT_LIMIT",
    WATTS,
    "Configured power limit.",
    renamed=now("DEV_BOARD_POWER_LIMIT_REQUESTED_WATTS"),
)
ENFORCED_POWER_LIMIT = extra.gauge(
    "DCGM_FI_DEV_ENFORCED_POWER_LIMIT",
    WATTS,
    "Power limit in force.",
    renamed=now("DEV_BOARD_POWER_LIMIT_ENFORCED_WATTS"),
)

TEMPERATURE = default.gauge(
    "DCGM_FI_DEV_GPU_TEMP", CELSIUS, "Core temperature.", hardware=NOT_VGPU, renamed=now("DEV_GPU_TEMP_CELSIUS")
)
MEMORY_TEMPERATURE = default.gauge(
    "DCGM_FI_DEV_MEMORY_TEMP",
    CELSIUS,
    "Memory temperature; 0 means no sensor.",
    valid="> 0",
    hardware=HBM,
    renamed=now("DEV_MEMORY_TEMP_CELSIUS"),
)
SLOWDOWN_TEMPERATURE = extra.gauge(
    "DCGM_FI_DEV_SLOWDOWN_TEMP",
    CELSIUS,
    "Temperature at which the hardware slows down.",
    renamed=now("DEV_GPU_TEMP_SLOWDOWN_CELSIUS"),
)
SHUTDOWN_TEMPERATURE = extra.gauge(
    "DCGM_FI_DEV_SHUTDOWN_TEMP",
    CELSIUS,
    "Temperature at which the GPU shuts down.",
    renamed=now("DEV_GPU_TEMP_SHUTDOWN_CELSIUS"),
)
MAX_TEMPERATURE = extra.gauge(
    "DCGM_FI_DEV_GPU_MAX_OP_TEMP",
    CELSIUS,
    "Highest normal core temperature.",
    renamed=now("DEV_GPU_MAX_OP_TEMP_CELSIUS"),
)
MAX_MEMORY_TEMPERATURE = extra.gauge(
    "DCGM_FI_DEV_MEM_MAX_OP_TEMP",
    CELSIUS,
    "Highest normal memory temperature.",
    renamed=now("DEV_MEMORY_MAX_OP_TEMP_CELSIUS"),
)
TEMPERATURE_MARGIN = extra.gauge(
    "DCGM_FI_DEV_GPU_TEMP_LIMIT",
    CELSIUS,
    "Degrees left before slowdown; lower is worse.",
    since=RECENT,
    hardware=Hardware("Ada, Hopper and later"),
    renamed=now("DEV_GPU_TEMP_MARGIN_CELSIUS"),
)
FAN_SPEED = extra.gauge(
    "DCGM_FI_DEV_FAN_SPEED",
    PERCENT,
    "Fan speed.",
    hardware=Hardware("boards with a fan"),
    renamed=now("DEV_FAN_SPEED_RATIO", RATIO),
)

PCIE_SENT = _whole.gauge(
    "DCGM_FI_PROF_PCIE_TX_BYTES", BYTES_PER_SECOND, "PCIe traffic out of the GPU; already a rate.", hardware=PROFILING
)
PCIE_RECEIVED = _whole.gauge(
    "DCGM_FI_PROF_PCIE_RX_BYTES", BYTES_PER_SECOND, "PCIe traffic into the GPU; already a rate.", hardware=PROFILING
)
_dead = default.but(until=RENAME, absent_when="DCGM runs, since it never supports this field")
PCIE_TX_THROUGHPUT = _dead.gauge(
    "DCGM_FI_DEV_PCIE_TX_THROUGHPUT", NONE, "Never emitted; use DCGM_FI_PROF_PCIE_TX_BYTES."
)
PCIE_RX_THROUGHPUT = _dead.gauge(
    "DCGM_FI_DEV_PCIE_RX_THROUGHPUT", NONE, "Never emitted; use DCGM_FI_PROF_PCIE_RX_BYTES."
)
NVLINK_THROUGHPUT = default.gauge(
    "DCGM_FI_DEV_NVLINK_BANDWIDTH_TOTAL",
    _NVLINK_MEGABYTES,
    "Traffic both ways on all links; already a rate.",
    hardware=NVLINK,
    renamed=now("DEV_NVLINK_THROUGHPUT_BYTES_PER_SECOND", BYTES_PER_SECOND),
)
NVLINK_LINK_THROUGHPUT = optional.gauge(
    "DCGM_FI_DEV_NVLINK_BANDWIDTH_L{}",
    _NVLINK_MEGABYTES,
    "Traffic both ways on one link; already a rate.",
    family=Family("link", tuple(map(str, range(18)))),
    hardware=NVLINK,
    renamed=now("DEV_NVLINK_THROUGHPUT_L{}_BYTES_PER_SECOND", BYTES_PER_SECOND),
)
NVLINK_SENT = extra.gauge(
    "DCGM_FI_PROF_NVLINK_TX_BYTES", BYTES_PER_SECOND, "NVLink traffic out; already a rate.", hardware=PROFILING
)
NVLINK_RECEIVED = extra.gauge(
    "DCGM_FI_PROF_NVLINK_RX_BYTES", BYTES_PER_SECOND, "NVLink traffic in; already a rate.", hardware=PROFILING
)
