"""What each Neuron runtime reports. An idle node has none of these series."""

from dashgen import Family, Metrics, Spelling
from dashgen.metrics.neuron import host
from dashgen.metrics.neuron.exporter import EC2_LABELS, EXPORTER, POD_LABELS, RENAME
from dashgen.units import BYTES, COUNT, RATIO, SECONDS

MEMORY_KINDS = Family("kind", ("constants", "model_code", "model_shared_scratchpad", "runtime_memory", "tensors"))

_runtime = Metrics(
    EXPORTER,
    labels=(*EC2_LABELS, *POD_LABELS, "runtime_tag"),
    group="current",
    absent_when="no Neuron runtime is up",
    source=host.SCRIPT,
)
_unprefixed = _runtime.but(only_with=host.HARDWARE)
_created = _unprefixed.but(group="client-added", since=RENAME, source=host.CAPTURE)

CORE_UTILIZATION = _runtime.gauge(
    "neuroncore_utilization_ratio",
    RATIO,
    "Busy share of a core. Every runtime lists every core, with 0 for those that it does not hold.",
    labels=("neuroncore",),
)
CORE_MEMORY = _runtime.gauge(
    "neuroncore_memory_usage_{}",
    BYTES,
    "Device memory that a runtime holds for a core: weights, code, shared scratchpad, its own, and tensors.",
    labels=("memory_location", "neuroncore"),
    family=MEMORY_KINDS,
)
MEMORY = _runtime.gauge(
    "neuron_runtime_memory_used_bytes",
    BYTES,
    "Memory that a runtime holds on the host, or on the devices, where it is the total of the per-core kinds.",
    labels=("memory_location",),
)
CPU = _runtime.gauge(
    "neuron_runtime_vcpu_usage_ratio",
    RATIO,
    "Host CPU that a runtime uses. User and system add up.",
    labels=("usage_type",),
    absent_when="no Neuron runtime is up, or the monitor runs in a container",
)
EXECUTIONS = _unprefixed.counter(
    "inference_status_total",
    COUNT,
    "Model executions by outcome. Only completed is a success.",
    labels=("status_type",),
    renamed=(Spelling("execution_status_total", since=RENAME),),
)
ERRORS = _unprefixed.counter(
    "execution_errors_total", COUNT, "Execution errors by kind.", labels=("error_type",), since=RENAME
)
LATENCY = _unprefixed.gauge(
    "inference_latency_seconds",
    SECONDS,
    "Ready-made percentiles of execution time. They keep their last value while nothing executes.",
    labels=("percentile",),
    renamed=(Spelling("execution_latency_seconds", since=RENAME),),
    absent_when="no runtime has executed a model",
)
EXECUTIONS_CREATED = _created.gauge(
    "execution_status_created", SECONDS, "When the counter began, in Unix time.", labels=("status_type",)
)
ERRORS_CREATED = _created.gauge(
    "execution_errors_created", SECONDS, "When the counter began, in Unix time.", labels=("error_type",)
)
