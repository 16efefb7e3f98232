"""What the Neuron dashboards share."""

from dashgen import Fleet, Graph, Level, Line, Stat
from dashgen.dashboards import common
from dashgen.metrics.neuron import CATALOG, derived
from dashgen.metrics.neuron.exporter import RENAME
from dashgen.rules.neuron import workloads

DEVICES = Fleet((CATALOG,))
NO_RUNTIME = "No Neuron runtime is up"
NOT_EXECUTING = "Nothing is executing"
FAILING = (Level(workloads.FAILING, "orange"), Level(workloads.MOSTLY_FAILING, "red"))
SLOW = (Level(workloads.LATENCY, "orange"),)

HEADLINE = (
    *common.headline(DEVICES),
    Stat(
        "Executions",
        "Model executions a second, of any outcome. One is a batch or a step, not a request.",
        derived.EXECUTION_RATE.sum().or_zero(derived.NODES.count()),
    ),
    Stat(
        "Failed",
        "The share of executions that end as anything but completed.",
        derived.failed_share(),
        color="green",
        levels=FAILING,
        decimals=2,
        no_value="Idle",
    ),
)

THROUGHPUT = Graph(
    "Completed executions",
    "Successful executions a second. A fall while utilization holds means slower or larger batches.",
    (Line(derived.outcomes(derived.COMPLETED.rate()).sum().or_zero(derived.NODES.count()), "completed"),),
    width=6,
)

FAILURES = Graph(
    "Failed executions",
    "By outcome. timed_out and failed_to_queue mean overload or a hang, and incorrect_input a caller's mistake.",
    (Line(derived.outcomes(derived.FAILURES.rate()).sum("status_type", across_clusters=True), "{status_type}"),),
    no_value=NO_RUNTIME,
)

ERRORS = Graph(
    "Errors by kind",
    "Any hardware error means a faulty device. Numerical ones are NaN results, and transient ones pass on a retry.",
    (Line(derived.ERROR_RATE.sum("error_type", across_clusters=True), "{error_type}"),),
    no_value=f"{NO_RUNTIME}, or the monitor is older than Neuron {RENAME}",
)

LATENCY = Graph(
    "Latency of the slowest runtime",
    "Percentiles cannot be averaged, so each line is the highest among the runtimes that are executing.",
    tuple(Line(derived.latency(percentile).max(), percentile) for percentile in ("p100", "p99", "p50")),
    no_value=NOT_EXECUTING,
)

MEMORY_KINDS = Graph(
    "Device memory by kind",
    "Constants are the weights. Tensors that grow without end are a leak in the application.",
    (Line(derived.CORE_MEMORY.sum("kind", across_clusters=True), "{kind}"),),
    stacked=True,
    no_value=NO_RUNTIME,
)
