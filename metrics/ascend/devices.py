"""Which chips and exporters there are, and who holds each chip.

Chip samples carry timestamps, so they outlive their exporter by 5 minutes. The chip count has none, and ends with it.
"""

from dashgen import TARGET_KEY, DeviceInventory, ExporterHealth, Query, frozen, held, sample_time
from dashgen.metrics.ascend import chip, workload
from dashgen.metrics.ascend.exporter import EXPORTER, SEVERAL_PODS

POD = ("namespace", "pod")
SERIAL = "vdie_id"  # `node` is an address by default, and may pass to other chips
KEY = (*EXPORTER.device_key, SERIAL)
ANSWERING = chip.CHIP_COUNT.per("node")

_WHOLE = workload.HELD_UTILIZATION.excluding(pod=f"{SEVERAL_PODS}|").per_device(*POD)
_VIRTUAL = workload.VNPU_UTILIZATION.per_device(*POD)

_SAMPLED = sample_time(chip.HEALTH, SERIAL, "pcie_bus_info").top(1, *KEY).max(*KEY, carry=("pcie_bus_info",))
_NEWEST = sample_time(chip.HEALTH).max("node").named("A chip that lags its node's newest sample only lingers.")

HEALTH = ExporterHealth("ascend_exporter", chip.CHIP_COUNT.nonzero().per(*TARGET_KEY, carry=("node",)))
INVENTORY = DeviceInventory(
    "ascend_chip",
    (_SAMPLED > _NEWEST - 60).only(ANSWERING),
    HEALTH,
    holders=_VIRTUAL.otherwise(_WHOLE) * 0 + 1,
    utilization=_VIRTUAL.otherwise(_WHOLE),
)

# The exporter still counts chips, but their samples are too old or too far ahead to be seen.
STALE_NODES = (ANSWERING > 0).unless(chip.HEALTH.per("node")).ignoring_variables("model")
STALE = held("ascend_exporter:stale", STALE_NODES, ANSWERING, "Nodes that count chips and have no reading of any.")
# An idle chip's power may rest, and some chips report a fixed figure: it must have moved often to prove anything.
_BUSY = chip.UTILIZATION.latest().nonzero().per("node")
FROZEN = frozen("ascend_power", chip.POWER.changes("15m").per("node", "model").only(_BUSY), more_than=5)


def lasting(name: str, condition: Query, reading: Query, about: str) -> Query:
    """A condition on chips, held while the exporter is silent or `reading`, which it rests on, is missing.

    Lingering samples decide nothing, and `latest()` would read 30 samples of each lane, link and counter.
    """
    verdict = held(f"ascend_chip:{name}", condition.only(ANSWERING), reading.only(ANSWERING), about, carry=())
    return INVENTORY.described(verdict)
