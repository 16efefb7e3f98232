"""Queries that several metrics make up, shared by the signals, alerts and dashboards."""

from dashgen import Query, Selectable, Signals, by_name, first_of, with_subtotals
from dashgen.metrics.neuron import host, runtime
from dashgen.metrics.neuron.chips import CHIPS, DEVICE_OF_CORE
from dashgen.units import BYTES, COUNT, NONE, RATIO

MODEL = ("model",)
CORE = ("node", "neuroncore")
RUNTIME = ("node", "runtime_tag")
OWNER = ("namespace", "pod")
IDLE_BELOW = 0.05

UNCORRECTED_KINDS = ".*_uncorrected"
UNCORRECTED = host.ECC_EVENTS.matching(event_type=UNCORRECTED_KINDS)
CORRECTED = host.ECC_EVENTS.matching(event_type=".*_corrected")
COMPLETED = runtime.EXECUTIONS.where(status_type="completed")
FAILURES = runtime.EXECUTIONS.excluding(status_type="completed")

NODES = host.HARDWARE.per("node", carry=MODEL)
# Only the ECC counter names devices, and it is there without a runtime. One of its four series is enough.
PRESENT = host.ECC_EVENTS.where(event_type="mem_ecc_uncorrected")
DEVICES = PRESENT.per_device()
_DEVICES_ON_NODE = DEVICES.count("node", carry=MODEL)

CORE_UTILIZATION = runtime.CORE_UTILIZATION.per(*CORE, carry=MODEL)
CORE_MEMORY = runtime.CORE_MEMORY.per(*CORE, "runtime_tag", "kind", carry=MODEL)
# As CORE_MEMORY in a much shorter query, for sums that need no word for each kind.
CORE_BYTES = by_name("kind", runtime.CORE_MEMORY, more=("neuroncore", "runtime_tag"))
HELD_CORES = CORE_BYTES.sum(*CORE, "runtime_tag") > 0
RUNTIMES = runtime.MEMORY.per(*RUNTIME)  # only extensions read it
RUNTIME_DEVICE_MEMORY = runtime.MEMORY.where(memory_location="neuron_device").per(*RUNTIME, carry=MODEL)
RUNTIME_HOST_MEMORY = runtime.MEMORY.where(memory_location="host").per(*RUNTIME)
RUNTIME_CPU = runtime.CPU.per(*RUNTIME, "usage_type", carry=MODEL).sum(*RUNTIME, carry=MODEL)
HOST_CPU = host.CPU.per("node", "usage_type").sum("node")
HOST_MEMORY_SHARE = host.MEMORY_USED.per("node") / host.MEMORY_TOTAL.per("node")


def owned(metric: Selectable, *key: str) -> Query:
    """With the pod and its namespace where the monitor names one. Otherwise `namespace` is the monitor's own."""
    return metric.excluding(pod="|None").per(*key, carry=OWNER).otherwise(metric.per(*key))


HELD_CORE_UTILIZATION = owned(runtime.CORE_UTILIZATION, *CORE, "runtime_tag").only(HELD_CORES)


def ecc_events(counter: Selectable) -> Query:
    """For each device, the total over the kinds of event."""
    return counter.per_device("event_type").sum("node", "device")


def outcomes(counted: Selectable) -> Query:
    """For a rate or increase of executions: one series for each runtime and outcome."""
    return counted.per(*RUNTIME, "status_type", carry=MODEL)


EXECUTION_RATE = outcomes(runtime.EXECUTIONS.rate())
ERROR_RATE = runtime.ERRORS.rate().per(*RUNTIME, "error_type", carry=MODEL)
EXECUTING = EXECUTION_RATE.sum(*RUNTIME) > 0


def failed_share(*by: str) -> Query:
    return outcomes(FAILURES.rate()).sum(*by) / (EXECUTION_RATE.sum(*by) > 0)


def latency(percentile: str) -> Query:
    """Of the runtimes that are executing: the others repeat their last value."""
    return runtime.LATENCY.where(percentile=percentile).per(*RUNTIME, carry=MODEL).only(EXECUTING)


# Cores per device are counted, since the info label may mean physical or logical ones.
_CORES_PER_DEVICE = CORE_UTILIZATION.count("node") / DEVICES.count("node")
LAYOUT = _CORES_PER_DEVICE.value_as("layout").max("node", carry=("layout",)).as_unit(NONE)


def _on_devices(cores: Query) -> Query:
    """Adds `device`."""
    return (cores * LAYOUT).label_from("device", ("layout", "neuroncore"), DEVICE_OF_CORE)


def _or_idle(per_device: Query) -> Query:
    """0 on a node without a runtime. Cores that fit no known layout give nothing, never a false 0."""
    return per_device.only(DEVICES).or_zero(DEVICES.unless(CORE_UTILIZATION.count("node")))


# Placing cores on devices takes 16 relabellings. Totals need none: a node's devices have equally many cores.
UTILIZATION = with_subtotals(
    _or_idle(_on_devices(CORE_UTILIZATION).avg("node", "device")),
    (CORE_UTILIZATION.avg("node", carry=MODEL).or_zero(NODES) * _DEVICES_ON_NODE).as_unit(RATIO),
    DEVICES,
)

# Bytes of one device, by node. Older monitors lack the size label, and pods without EC2 metadata the type.
_BY_SIZE = {chip: host.HARDWARE.where(neuron_device_memory_size=str(chip.memory)) for chip in CHIPS}
_BY_TYPE = {chip: host.HARDWARE.matching(model=chip.instance_types) for chip in CHIPS}
DEVICE_CAPACITY = first_of(
    [nodes.per("node", carry=MODEL) * chip.memory for chip, nodes in (*_BY_SIZE.items(), *_BY_TYPE.items())]
).as_unit(BYTES)
_SIZED = (
    host.HARDWARE.matching(neuron_device_memory_size="|".join(str(chip.memory) for chip in CHIPS))
    .per("node")
    .otherwise(host.HARDWARE.matching(model="|".join(chip.instance_types for chip in CHIPS)).per("node"))
)

DEVICE_MEMORY = _or_idle(_on_devices(CORE_BYTES.sum(*CORE, carry=MODEL)).sum("node", "device"))
NODE_MEMORY = RUNTIME_DEVICE_MEMORY.sum("node", carry=MODEL).or_zero(NODES)
_NODE_CAPACITY = (DEVICE_CAPACITY * _DEVICES_ON_NODE).as_unit(BYTES)
_SIZED_DEVICES = DEVICES.only(_SIZED)

SIGNALS = Signals(
    devices=DEVICES,
    utilization=UTILIZATION,
    # A chip of unknown size is left out, or it would count as full. Exited runtimes can add up to over 100%.
    memory_used=with_subtotals(DEVICE_MEMORY.only(_SIZED), NODE_MEMORY.only(_SIZED), _SIZED_DEVICES),
    memory_free=with_subtotals(
        (DEVICE_MEMORY * -1 + DEVICE_CAPACITY).apply("clamp_min", 0),
        (_NODE_CAPACITY - NODE_MEMORY).apply("clamp_min", 0),
        _SIZED_DEVICES,
    ),
    faulty=(UNCORRECTED.per_device() > 0).as_unit(COUNT),
)
