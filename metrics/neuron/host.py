"""What a node reports with or without a runtime."""

from dashgen import Metrics
from dashgen.metrics.neuron.exporter import EC2_LABELS, EXPORTER
from dashgen.units import BYTES, COUNT, RATIO, SECONDS

SCRIPT = "aws/amazon-cloudwatch-agent-test dummy_neuron_monitor.py"
CAPTURE = "DataDog/integrations-core aws_neuron/tests/fixtures/aws_neuron_metrics.txt"

_node = Metrics(EXPORTER, labels=EC2_LABELS, group="current", source=SCRIPT)

HARDWARE = _node.info(
    "neuron_hardware_info",
    "The number of devices, and the cores and bytes of each, all as labels.",
    labels=("neuron_device_count", "neuroncore_per_device_count", "neuron_device_memory_size"),
    source=CAPTURE,
)

_unprefixed = _node.but(only_with=HARDWARE)
_per_device = _unprefixed.but(labels=("event_type", "neuron_device_index"))

INSTANCE = _unprefixed.info("instance_info", "The node's EC2 identity.")
ECC_EVENTS = _per_device.counter(
    "hardware_ecc_events_total", COUNT, "ECC events of a device. It may reset at each report while no runtime is up."
)
ECC_EVENTS_CREATED = _per_device.gauge(
    "hardware_ecc_events_created",
    SECONDS,
    "When the counter began, in Unix time.",
    group="client-added",
    absent_when="the Python client is set not to add it",
    source=CAPTURE,
)
MEMORY_TOTAL = _unprefixed.gauge("system_memory_total_bytes", BYTES, "Size of the host's memory.")
MEMORY_USED = _unprefixed.gauge("system_memory_used_bytes", BYTES, "Host memory in use.")
SWAP_TOTAL = _unprefixed.gauge("system_swap_total_bytes", BYTES, "Size of the host's swap, usually 0.")
SWAP_USED = _unprefixed.gauge("system_swap_used_bytes", BYTES, "Host swap in use.")
VCPUS = _unprefixed.gauge("system_vcpu_count", COUNT, "The host's vCPUs.")
CPU = _unprefixed.gauge(
    "system_vcpu_usage_ratio", RATIO, "Busy share of all vCPUs. User and system add up.", labels=("usage_type",)
)
