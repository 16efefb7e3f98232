"""Which devices and monitors there are, and what the alerts remember of their runtimes."""

from dashgen import RULER_OUTAGE, TARGET_KEY, DeviceInventory, ExporterHealth, Query, frozen, held, last_seen, recorded
from dashgen.metrics.neuron import host, runtime
from dashgen.metrics.neuron.derived import MODEL, PRESENT
from dashgen.metrics.neuron.holders import holders

SERIAL = "instance_id"  # `node` is an address by default, and may pass to another instance
MACHINE = ("node", SERIAL)
WINDOW = "20m"  # how long an event counts as new

HEALTH = ExporterHealth("neuron_exporter", PRESENT.per(*TARGET_KEY, carry=("node",), merge="group"))
INVENTORY = DeviceInventory("neuron_device", PRESENT.per_device(SERIAL, merge="group"), HEALTH, holders(SERIAL))
# The memory in use is counted in bytes, and moves on an idle host too.
FROZEN = frozen("neuron_host_memory", host.MEMORY_USED.changes("15m").per(*MACHINE), more_than=5)

ANSWERING = host.HARDWARE.per("node")
# In a gap in the data the last sample lingers for 5 minutes, while the rates already fall.
_FRESH = host.HARDWARE.over_time("present", "2m").per("node")
_STEADY = (
    ANSWERING.only(_FRESH).only(host.HARDWARE.offset("3m").per("node")).named("A rate needs some minutes of samples.")
)

EXECUTIONS = recorded(
    "neuron_runtime:executions",
    runtime.EXECUTIONS.increase("5m").nonzero().per(*MACHINE, "runtime_tag", "status_type", carry=MODEL),
    "Executions of the last five minutes, by outcome.",
)


def lasting(name: str, condition: Query, about: str) -> Query:
    """A condition on rates, held while the monitor is silent and until the rates have recovered from that."""
    return held(f"neuron_node:{name}", condition, _STEADY, about)


def _new_hardware_errors() -> Query:
    """A runtime can fail before its first scrape, which increase() misses. An exited one may keep its count."""
    errors, key = runtime.ERRORS.where(error_type="hardware"), (*MACHINE, "runtime_tag")
    known = last_seen("neuron_runtime:last_failed", errors.nonzero().per(*key), "When runtimes last had such a count.")
    counted = errors.over_time("max", WINDOW).nonzero().per(*key, carry=MODEL)
    grown = errors.increase(WINDOW).nonzero().per(*key, carry=MODEL)
    new = grown.otherwise(counted.unless(known.past("last", RULER_OUTAGE, offset=WINDOW)))
    return recorded("neuron_node:hardware_errors", new.max(*MACHINE, carry=MODEL), "New hardware errors.")


HARDWARE_ERRORS = _new_hardware_errors().only(INVENTORY.info.max(*MACHINE))
