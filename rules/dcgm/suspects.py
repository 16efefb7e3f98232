"""What the alerts look for, recorded only for the GPUs that show it.

An alert gets its node, index and model by a join. Joining these few GPUs costs far less than joining the whole fleet.
"""

from dashgen import Query, Selectable, Threshold, held, held_rate, new_events, recorded, units
from dashgen.metrics.dcgm import derived, health, usage, xid_history
from dashgen.metrics.dcgm.derived import latest_nonzero
from dashgen.metrics.dcgm.devices import INVENTORY


def _sign(name: str, query: Query, about: str) -> Query:
    return recorded(f"dcgm_gpu:{name}", query, about, carry=())


RECOVERY_ACTION = latest_nonzero("recovery_action", health.RECOVERY_ACTION, "What the driver asks for, if anything.")

_PENDING = health.REMAP_PENDING.or_else(health.RETIREMENT_PENDING)
REPAIR_PENDING = latest_nonzero("repair_pending", _PENDING, "GPUs whose memory repair waits for a reset.")
REMAPPED_ROWS = latest_nonzero(
    "remapped_rows", health.ROWS_REMAPPED_UNCORRECTED, "Rows remapped after uncorrected errors, if any."
)
_PAGES = health.PAGES_RETIRED_UNCORRECTED.latest()
RETIRED_PAGES = _sign(
    "retired_pages",
    _PAGES.per_device() + health.PAGES_RETIRED_CORRECTED.latest().per_device() > 0,
    "Memory pages that are out of use, if any.",
)
RETIRING_PAGES = _sign(
    "retiring_pages",
    (_PAGES.per_device() > 15).only(_PAGES.per_device() - _PAGES.offset("1w").per_device() > 1),
    "Pages retired after uncorrected errors, where they are many and grew by more than one in a week.",
)

NVLINK_RETRIES_WINDOW = "15m"
NVLINK_RETRIES = _sign(
    "new_nvlink_retries",
    derived.nvlink_retries_by_uuid(NVLINK_RETRIES_WINDOW) > 0,
    "NVLink replays and recoveries of the last 15 minutes, if any.",
)
FAILED_RECOVERIES_WINDOW = "25m"
_FAILED = new_events(
    "dcgm_gpu:failed_recoveries", health.NVLINK_RECOVERIES_FAILED, FAILED_RECOVERIES_WINDOW, "Failed NVLink recoveries."
)
FAILED_RECOVERIES = _sign(
    "new_failed_recoveries", _FAILED, "New failed NVLink recoveries, for GPUs that have had one lately."
)
PCIE_REPLAYS = held_rate(
    "dcgm_gpu:pcie_replay_rate", health.PCIE_REPLAYS, "PCIe replays a minute.", unit=units.PER_MINUTE
)

MANAGER_NOT_READY = _sign(
    "fabric_manager_not_ready",
    derived.manager_not_ready(health.FABRIC_MANAGER.latest().per_device()),
    "GPUs that Fabric Manager has not set up.",
)
FABRIC_UNHEALTHY = _sign(
    "fabric_unhealthy",
    derived.fabric_unhealthy(health.FABRIC_HEALTH.latest().per_device()),
    "GPUs that report a fault of the fabric.",
)

_EVENTS = health.CLOCK_EVENTS.or_else(health.CLOCK_EVENTS_IN_WINDOW, health.CLOCK_EVENTS_TOTAL)
_EVENTS_READ = _EVENTS.over_time("last", "2m").per_device(merge="group")
THROTTLED = held(
    "dcgm_gpu:throttled", derived.LATELY_THROTTLED, _EVENTS_READ, "GPUs slowed by heat or power.", carry=()
)


def _too_hot(name: str, sensor: Selectable, limit: Threshold, about: str) -> Query:
    reading = sensor.per_device()
    return held(f"dcgm_gpu:{name}", reading > limit, reading, about, carry=())


TOO_HOT = _too_hot("too_hot", usage.TEMPERATURE, Threshold(85), "GPUs above the temperature limit.")
MEMORY_TOO_HOT = _too_hot(
    "memory_too_hot", usage.MEMORY_TEMPERATURE, Threshold(95), "GPUs whose memory is above its temperature limit."
)

SUSPECTS = INVENTORY.suspects(
    *(xid_history.FATAL, xid_history.NEW, RECOVERY_ACTION),
    *(derived.NEW_ECC_ERRORS, derived.REMAP_FAILED, derived.SRAM_ERRORS, REPAIR_PENDING),
    *(REMAPPED_ROWS, RETIRED_PAGES, RETIRING_PAGES),
    *(derived.HELD_NVLINK_CRC_RATE, NVLINK_RETRIES, FAILED_RECOVERIES, PCIE_REPLAYS),
    *(MANAGER_NOT_READY, FABRIC_UNHEALTHY, THROTTLED, TOO_HOT, MEMORY_TOO_HOT),
)


def described(sign: Query) -> Query:
    """One of the signs above, or some of its series, with the GPU's node, index and model."""
    return INVENTORY.described(sign, among=SUSPECTS)
