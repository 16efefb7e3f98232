"""Queries that several metrics make up, shared by the signals, alerts and dashboards."""

from collections.abc import Iterable

from dashgen import Metric, Query, Signals, by_name, first_of, sample_time, value_as_hex
from dashgen.metrics.ascend import chip, codes, devices, history, memory, port, workload
from dashgen.metrics.ascend.exporter import EXPORTER, PORT_LABELS
from dashgen.units import COUNT

CHIP = EXPORTER.device_key
POD = devices.POD

_JUST_GONE = chip.CHIP_COUNT.over_time("present", "10m").per("node").unless(chip.CHIP_COUNT.per("node"))


def live(query: Query) -> Query:
    """The query without the stale samples of an exporter that has died or moved to a new address."""
    return query.unless(_JUST_GONE)


DEVICES = live(chip.HEALTH.per_device()).as_unit(COUNT)
UTILIZATION = live(chip.UTILIZATION.per_device())

STALE_NODES = devices.STALE_NODES
LOST = devices.INVENTORY.lost.max(*CHIP)

# A 910A has both kinds of memory, and only its HBM counts, also while that cannot be read.
_HBM_SIZE, _HBM_USED = memory.HBM_SIZE.per_device(), memory.HBM_USED.per_device()
_DDR_SIZE, _DDR_USED = memory.DDR_SIZE.per_device().unless(_HBM_SIZE), memory.DDR_USED.per_device()
MEMORY_USED = _HBM_USED.only(_HBM_SIZE).otherwise(_DDR_USED.only(_DDR_SIZE))
MEMORY_FREE = (_HBM_SIZE - _HBM_USED).otherwise(_DDR_SIZE - _DDR_USED)
MEMORY_SHARE = (_HBM_USED / _HBM_SIZE).otherwise(_DDR_USED / _DDR_SIZE)

# The chips of a 310P card share its PCIe address and each repeat its power. 5.0 has the address but no model.
_MAYBE_310P = ".*310P.*|"
_ON_CARDS = chip.POWER.matching(model=_MAYBE_310P, pcie_bus_info=".+").per_device(carry=("pcie_bus_info",))
POWER = (
    chip.POWER.excluding(model=_MAYBE_310P)
    .per_device()
    .otherwise(_ON_CARDS.top(1, "node", "pcie_bus_info").max(*CHIP), chip.POWER.where(pcie_bus_info="").per_device())
)

_SLOTS = by_name("slot", chip.FIRST_CODE, chip.FURTHER_CODES)
ACTIVE_CODES = value_as_hex(_SLOTS, "code", replacing=("slot",))


def with_code(wanted: Iterable[codes.FaultCode]) -> Query:
    """The chips that have one of these codes, in a far shorter query than ACTIVE_CODES."""
    in_decimal = (_SLOTS > 0).value_as("code", replacing=("slot",))
    return in_decimal.having("code", "|".join(str(code.value) for code in wanted)).max(*CHIP)


# 1 for a chip with a fatal code, and 0 for one with any other. Only extensions read it.
CODE_RANK = with_code(codes.FATAL).apply("clamp_max", 1).otherwise(_SLOTS.max(*CHIP) * 0)

FAULTS = {
    "unhealthy": chip.HEALTH.per_device().equals(0),
    "fatal code": with_code(codes.FATAL),
    "uncorrected ECC": memory.UNCORRECTED.per_device() > 0,
}

LINKS_DOWN = history.LINKS_DOWN.max(*CHIP, *PORT_LABELS)
_UP_SINCE_BOOT = port.LINK_UPS.per_device() > 0
_LINK_UP = port.LINK.per_device().equals(1)
PROBES_FAILING = port.PROBE.per_device().equals(0).only(_LINK_UP)  # only extensions read it


def traffic(rate: Metric) -> Query:
    """For each chip, over its ports."""
    return rate.per_device(*PORT_LABELS).sum(*CHIP)


def in_use(optics: Query) -> Query:
    """Of the modules that are in use. An uncabled module receives no light, which is no fault."""
    return optics.only(port.MODULE.per_device().equals(1)).only(_UP_SINCE_BOOT.otherwise(_LINK_UP))


def lanes(light: Metric) -> Query:
    """Each lane of the modules that are in use."""
    return in_use(light.per_device("lane"))


def highest_increase(counters: Iterable[Metric], window: str) -> Query:
    """One damaged packet can show in several counters, so they are not added up."""
    increases = [each.increase(window).per_device().with_label("counter", str(n)) for n, each in enumerate(counters)]
    return first_of(increases).max(*CHIP)


PORT_ERRORS = (
    *(port.FCS_ERRORS, port.BAD_FRAMES_IN, port.BAD_FRAMES_OUT),
    *(port.BAD_PACKETS_IN, port.BAD_PACKETS_OUT, port.FAILED_CHECKS),
)
RETRANSMITTED_SHARE = port.RETRANSMITTED.rate().per_device() / (port.PACKETS_OUT.rate().per_device() > 0)

# A pod has left once the chip has a newer sample under other pod labels.
_POD_HAS_LEFT = (sample_time(chip.HEALTH, *POD) < sample_time(chip.HEALTH)).ignoring_variables(*POD)


def held(metric: Metric, *more: str) -> Query:
    """For each chip and the pod that holds it now."""
    return live(metric.excluding(pod="").per_device(*POD, *more).unless(_POD_HAS_LEFT))


def virtual(metric: Metric) -> Query:
    """For each vNPU and its pod."""
    return live(metric.per_device("v_dev_id", *POD, carry=("aicore_count",)))


HELD_UTILIZATION = held(workload.HELD_UTILIZATION)

SIGNALS = Signals(
    devices=DEVICES,
    utilization=UTILIZATION,
    memory_used=live(MEMORY_USED),
    memory_free=live(MEMORY_FREE),
    power=live(POWER),
    temperature=live(chip.TEMPERATURE.per_device()),
    faulty=live(first_of(list(FAULTS.values()))),
)
