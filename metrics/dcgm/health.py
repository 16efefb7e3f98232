"""Fields about faults: XIDs, memory errors, links and throttling."""

from dashgen import Hardware, Spelling
from dashgen.metrics.dcgm import groups
from dashgen.metrics.dcgm.exporter import RENAME
from dashgen.metrics.dcgm.groups import RECENT, computed, default, extra, now, optional
from dashgen.metrics.dcgm.xid import XIDS
from dashgen.units import COUNT, NANOSECONDS, SECONDS

_FLAG = {0: "no", 1: "yes"}

XID = default.enum(
    "DCGM_FI_DEV_XID_ERRORS",
    {0: "none", **{xid.code: f"{xid.code}: {xid.name}" for xid in XIDS}},
    "The latest XID code, which stays after recovery.",
    labels=("err_code", "err_msg"),
    absent_when=groups.NO_XID,
    renamed=now("DEV_XID_ERROR"),
)
XIDS_IN_WINDOW = computed.gauge(
    "DCGM_EXP_XID_ERRORS_COUNT",
    COUNT,
    "XIDs of each code in a sliding window, 5 minutes by default.",
    labels=("xid", "window_size_in_ms"),
    since="3.3.5",
)
XIDS_TOTAL = computed.counter(
    "DCGM_EXP_XID_ERRORS_TOTAL",
    COUNT,
    "XIDs of each code; a series starts at its first event.",
    labels=("xid",),
    since="4.6",
    absent_when=groups.NO_XID,
)
RECOVERY_ACTION = extra.enum(
    "DCGM_FI_DEV_GET_GPU_RECOVERY_ACTION",
    {0: "none", 1: "reset GPU", 2: "reboot node", 3: "drain P2P", 4: "drain and reset"},
    "What the driver advises.",
    since=RECENT,
)
HEALTH = computed.enum(
    "DCGM_EXP_GPU_HEALTH_STATUS",
    {0: "pass", 10: "warn", 20: "fail"},
    "The result of each DCGM health watch.",
    labels=("health_watch", "health_error_code"),
    since="4.0",
)
SYSTEM_HEALTH = computed.enum(
    "DCGM_EXP_SYSTEM_HEALTH_STATUS",
    {},
    "Host health; its labels and codes are unconfirmed.",
    since=RENAME,
    hardware=Hardware("IMEX hosts"),
)

_ecc = optional.but(hardware=Hardware("ECC enabled"))
ECC_CORRECTED = _ecc.counter("DCGM_FI_DEV_ECC_SBE_VOL_TOTAL", COUNT, "Corrected memory errors since the driver loaded.")
ECC_UNCORRECTED = _ecc.counter(
    "DCGM_FI_DEV_ECC_DBE_VOL_TOTAL", COUNT, "Uncorrected memory errors since the driver loaded."
)
ECC_CORRECTED_LIFETIME = _ecc.counter("DCGM_FI_DEV_ECC_SBE_AGG_TOTAL", COUNT, "Corrected memory errors, lifetime.")
ECC_UNCORRECTED_LIFETIME = _ecc.counter("DCGM_FI_DEV_ECC_DBE_AGG_TOTAL", COUNT, "Uncorrected memory errors, lifetime.")
SRAM_THRESHOLD_PASSED = extra.enum(
    "DCGM_FI_DEV_THRESHOLD_SRM",
    _FLAG,
    "SRAM errors have passed the limit for replacement.",
    since=RECENT,
    hardware=Hardware("ECC enabled"),
)

_pages = optional.but(hardware=groups.PAGE_RETIREMENT)
PAGES_RETIRED_CORRECTED = _pages.counter(
    "DCGM_FI_DEV_RETIRED_SBE",
    COUNT,
    "Pages retired after corrected errors, lifetime.",
    renamed=now("DEV_PAGE_RETIRED_SBE_TOTAL"),
)
PAGES_RETIRED_UNCORRECTED = _pages.counter(
    "DCGM_FI_DEV_RETIRED_DBE",
    COUNT,
    "Pages retired after uncorrected errors, lifetime.",
    renamed=now("DEV_PAGE_RETIRED_DBE_TOTAL"),
)
RETIREMENT_PENDING = _pages.enum(
    "DCGM_FI_DEV_RETIRED_PENDING",
    _FLAG,
    "A page waits to be retired; a flag, not a count.",
    renamed=now("DEV_PAGE_RETIRED_PENDING"),
)

_rows = default.but(hardware=groups.ROW_REMAPPING, absent_when=groups.MIG_IS_ON)
ROWS_REMAPPED_UNCORRECTED = _rows.counter(
    "DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS",
    COUNT,
    "Rows replaced after uncorrected errors, lifetime.",
    renamed=now("DEV_ROW_REMAP_UNCORRECTABLE_TOTAL"),
)
ROWS_REMAPPED_CORRECTED = _rows.counter(
    "DCGM_FI_DEV_CORRECTABLE_REMAPPED_ROWS",
    COUNT,
    "Rows replaced after corrected errors, lifetime.",
    renamed=now("DEV_ROW_REMAP_CORRECTABLE_TOTAL"),
)
REMAP_FAILED = _rows.enum(
    "DCGM_FI_DEV_ROW_REMAP_FAILURE",
    _FLAG,
    "A row remap has failed at some time; grounds for replacement.",
    renamed=now("DEV_ROW_REMAP_FAILED"),
)
REMAP_PENDING = extra.enum(
    "DCGM_FI_DEV_ROW_REMAP_PENDING",
    _FLAG,
    "A row remap waits for a GPU reset.",
    hardware=groups.ROW_REMAPPING,
    absent_when=groups.MIG_IS_ON,
)

PCIE_REPLAYS = default.counter(
    "DCGM_FI_DEV_PCIE_REPLAY_COUNTER",
    COUNT,
    "PCIe retransmissions.",
    hardware=groups.NOT_VGPU,
    renamed=now("DEV_PCIE_REPLAY_TOTAL"),
)

_before_hopper = optional.but(hardware=groups.NVLINK_BEFORE_HOPPER)
NVLINK_FLIT_CRC_ERRORS = _before_hopper.counter(
    "DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL",
    COUNT,
    "Flow-control CRC errors on all links.",
    renamed=now("DEV_NVLINK_CRC_FLIT_ERROR_TOTAL"),
)
NVLINK_DATA_CRC_ERRORS = _before_hopper.counter(
    "DCGM_FI_DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL",
    COUNT,
    "Data CRC errors on all links.",
    renamed=now("DEV_NVLINK_CRC_DATA_ERROR_TOTAL"),
)
NVLINK_REPLAYS = _before_hopper.counter(
    "DCGM_FI_DEV_NVLINK_REPLAY_ERROR_COUNT_TOTAL",
    COUNT,
    "Replays on all links.",
    renamed=now("DEV_NVLINK_REPLAY_ERROR_TOTAL"),
)
NVLINK_RECOVERIES = _before_hopper.counter(
    "DCGM_FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_TOTAL",
    COUNT,
    "Recoveries on all links.",
    renamed=now("DEV_NVLINK_RECOVERY_ERROR_TOTAL"),
)
_hopper = extra.but(hardware=groups.NVLINK_HOPPER, since=RECENT)
NVLINK_DL_CRC_ERRORS = _hopper.counter(
    "DCGM_FI_DEV_NVLINK_ERROR_DL_CRC", COUNT, "Data-link CRC errors.", renamed=now("DEV_NVLINK_CRC_ERROR_TOTAL")
)
NVLINK_DL_RECOVERIES = _hopper.counter(
    "DCGM_FI_DEV_NVLINK_ERROR_DL_RECOVERY", COUNT, "Data-link recoveries.", renamed=now("DEV_NVLINK_RECOVERY_TOTAL")
)
NVLINK_DL_REPLAYS = _hopper.counter(
    "DCGM_FI_DEV_NVLINK_ERROR_DL_REPLAY", COUNT, "Data-link replays.", renamed=now("DEV_NVLINK_REPLAY_TOTAL")
)
_blackwell = extra.but(hardware=groups.NVLINK_BLACKWELL, since=RECENT)
NVLINK_RECOVERIES_SUCCEEDED = _blackwell.counter(
    "DCGM_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_SUCCESSFUL_EVENTS",
    COUNT,
    "Link recoveries that worked.",
    renamed=now("DEV_NVLINK_RECOVERY_SUCCESSFUL_TOTAL"),
)
NVLINK_RECOVERIES_FAILED = _blackwell.counter(
    "DCGM_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_FAILED_EVENTS",
    COUNT,
    "Link recoveries that failed.",
    renamed=now("DEV_NVLINK_RECOVERY_FAILED_TOTAL"),
)
NVLINK_RECOVERY_EVENTS = _blackwell.counter(
    "DCGM_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS",
    COUNT,
    "All link recoveries.",
    renamed=now("DEV_NVLINK_RECOVERY_EVENT_TOTAL"),
)
PEER_ACCESS = computed.enum(
    "DCGM_EXP_P2P_STATUS",
    {
        0: "OK",
        1: "chipset unsupported",
        2: "GPU unsupported",
        3: "topology unsupported",
        4: "disabled",
        5: "unsupported",
        6: "unknown",
    },
    "NVLink peer access for each pair of GPUs.",
    labels=("peer_gpu", "link_status"),
    since="4.3.1",
    hardware=Hardware("several GPUs"),
)
FABRIC_MANAGER = extra.enum(
    "DCGM_FI_DEV_FABRIC_MANAGER_STATUS",
    {0: "unsupported", 1: "not started", 2: "starting", 3: "ready", 4: "failed", 5: "unrecognised", 6: "NVML too old"},
    "Fabric Manager's state.",
    since=RECENT,
    hardware=groups.NVSWITCH,
)
FABRIC_HEALTH = extra.enum(
    "DCGM_FI_DEV_FABRIC_HEALTH_SUMMARY",
    {0: "unsupported", 1: "healthy", 2: "unhealthy", 3: "reduced capacity"},
    "The fabric's health.",
    since="4.8.4",
    hardware=groups.NVSWITCH,
)

CLOCK_EVENT_BITS = {
    1: "gpu_idle",
    2: "clocks_setting",
    4: "power_cap",
    8: "hw_slowdown",
    16: "sync_boost",
    32: "sw_thermal",
    64: "hw_thermal",
    128: "hw_power_brake",
    256: "display_clocks",
}
CLOCK_EVENTS = extra.bitmask(
    "DCGM_FI_DEV_CLOCK_THROTTLE_REASONS",
    CLOCK_EVENT_BITS,
    "Why the clocks are lowered; 4.9 will not start with this field.",
    renamed=(Spelling("DCGM_FI_DEV_CLOCKS_EVENT_REASONS", since="4.0", until=RENAME),),
)
CLOCK_EVENTS_IN_WINDOW = computed.gauge(
    "DCGM_EXP_CLOCK_EVENTS_COUNT",
    COUNT,
    "Samples with each reason set in a sliding window, 5 minutes by default.",
    labels=("clock_event", "window_size_in_ms"),
    since="3.3.5",
)
CLOCK_EVENTS_TOTAL = computed.counter(
    "DCGM_EXP_CLOCK_EVENTS_TOTAL",
    COUNT,
    "Onsets of each reason; a series starts at its first one.",
    labels=("clock_event",),
    since="4.6",
    absent_when="the clocks were never lowered",
)

POWER_THROTTLED = optional.counter(
    "DCGM_FI_DEV_POWER_VIOLATION",
    NANOSECONDS,
    "Time slowed by the power cap.",
    renamed=now("DEV_GPU_POWER_THROTTLE_SECONDS_TOTAL", SECONDS),
)
THERMAL_THROTTLED = optional.counter(
    "DCGM_FI_DEV_THERMAL_VIOLATION",
    NANOSECONDS,
    "Time slowed by heat.",
    renamed=now("DEV_GPU_THERMAL_THROTTLE_SECONDS_TOTAL", SECONDS),
)
SYNC_BOOST_THROTTLED = optional.counter(
    "DCGM_FI_DEV_SYNC_BOOST_VIOLATION",
    NANOSECONDS,
    "Time slowed to match a sync-boost group.",
    renamed=now("DEV_GPU_SYNC_BOOST_THROTTLE_SECONDS_TOTAL", SECONDS),
)
BOARD_LIMIT_THROTTLED = optional.counter(
    "DCGM_FI_DEV_BOARD_LIMIT_VIOLATION",
    NANOSECONDS,
    "Time slowed by a board limit.",
    renamed=now("DEV_GPU_LIMIT_THROTTLE_SECONDS_TOTAL", SECONDS),
)
LOW_USE_THROTTLED = optional.counter(
    "DCGM_FI_DEV_LOW_UTIL_VIOLATION",
    NANOSECONDS,
    "Time slowed for lack of work; harmless.",
    renamed=now("DEV_GPU_LOW_UTIL_THROTTLE_SECONDS_TOTAL", SECONDS),
)
RELIABILITY_THROTTLED = optional.counter(
    "DCGM_FI_DEV_RELIABILITY_VIOLATION",
    NANOSECONDS,
    "Time slowed by the reliability policy.",
    renamed=now("DEV_GPU_RELIABILITY_THROTTLE_SECONDS_TOTAL", SECONDS),
)
_timed = extra.but(since=RECENT)
POWER_CAP_TIME = _timed.counter(
    "DCGM_FI_DEV_CLOCKS_EVENT_REASON_SW_POWER_CAP_NS", NANOSECONDS, "Time under the software power cap."
)
SOFTWARE_THERMAL_TIME = _timed.counter(
    "DCGM_FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN_NS", NANOSECONDS, "Time under software thermal slowdown."
)
HARDWARE_THERMAL_TIME = _timed.counter(
    "DCGM_FI_DEV_CLOCKS_EVENT_REASON_HW_THERM_SLOWDOWN_NS", NANOSECONDS, "Time under hardware thermal slowdown."
)
POWER_BRAKE_TIME = _timed.counter(
    "DCGM_FI_DEV_CLOCKS_EVENT_REASON_HW_POWER_BRAKE_SLOWDOWN_NS", NANOSECONDS, "Time under the external power brake."
)
