"""Executions that fail or are slow, and cores that are held for nothing."""

from dashgen import Alert, Query, Runbook, Threshold, held
from dashgen.metrics.neuron import derived, runtime
from dashgen.metrics.neuron.derived import MODEL, OWNER, RUNTIME
from dashgen.metrics.neuron.devices import ANSWERING, EXECUTIONS, MACHINE, lasting
from dashgen.rules import common

_DATADOG = "The monitors in DataDog/integrations-core `aws_neuron/assets/monitors`"
_PROCESSES = ("neuron-ls  # on the node: the processes on each device", "neuron-top")
_LOGS = (*_PROCESSES, "kubectl logs -n <namespace> <pod> --tail 200 | grep -E 'NRT|NMGR|TDRV'")
_OUTCOMES = (
    "The node dashboard shows the outcomes. For timed_out or failed_to_queue, lower the load or restart the "
    "application. For incorrect_input, fix the caller. For numerical errors, check the inputs and the model's "
    "precision. If they began with a release, roll it back."
)


def _failed_share(not_counting: str, more_than: int) -> Query:
    """A few failures on a nearly idle node make a large share, and prove nothing."""
    failures = EXECUTIONS.having("status_type", not_counting, negate=True).sum(*MACHINE, carry=MODEL)
    return (failures > more_than) / EXECUTIONS.sum(*MACHINE)


IDLE = Threshold(derived.IDLE_BELOW, maximum=1)

_ERRORS = (
    runtime.ERRORS.excluding(error_type="hardware")
    .increase("5m")
    .per(*MACHINE, "runtime_tag", "error_type", carry=MODEL)
)
_EXECUTING = EXECUTIONS.sum(*RUNTIME)
_P99 = runtime.LATENCY.where(percentile="p99").per(*RUNTIME, carry=MODEL)
_CORE = (*derived.CORE, "runtime_tag")
_IDLE_CORES = (derived.owned(runtime.CORE_UTILIZATION, *_CORE) < IDLE).only(derived.CORE_BYTES > 0, on=_CORE)

ERRORS = Alert(
    "NeuronExecutionErrors",
    lasting("errors", _ERRORS.sum(*MACHINE, carry=MODEL) > Threshold(5), "Errors of the last five minutes."),
    severity="warning",
    hardware=False,
    for_="10m",
    summary="Neuron runtimes on {node} keep reporting errors.",
    description="{value} errors in five minutes, over {threshold}. See their kind on the node's dashboard.",
    runbook=Runbook(
        meaning="The node's runtimes report generic, numerical, transient, model or runtime errors, for longer than "
        "one burst. Hardware errors have an alert of their own.",
        impact="Requests or training steps fail, or return NaN.",
        diagnose=_LOGS,
        remedy="Numerical errors come from the inputs or the model's precision, and model errors from its compiled "
        "form. Transient ones pass on a retry. For the others, restart the application and check that the runtime "
        "and driver versions fit.",
        source=f"{_DATADOG}, which warn above 5.",
    ),
)

FAILING = Alert(
    "NeuronExecutionsFailing",
    lasting(
        "failing",
        _failed_share("completed", more_than=5) > Threshold(0.05, maximum=1),
        "The share of executions that fail.",
    ),
    severity="warning",
    hardware=False,
    for_="10m",
    summary="Executions on {node} are failing.",
    description="{value} do not complete, over {threshold}. See their outcomes on the node's dashboard.",
    explains=(ERRORS,),
    runbook=Runbook(
        meaning="A share of the node's executions, and more than 5 in five minutes, end as anything but completed. "
        "Time-outs and full queues count, though they may raise no error.",
        impact="Some requests or training steps fail.",
        diagnose=_LOGS,
        remedy=_OUTCOMES,
        source=common.OWN_THRESHOLD,
    ),
)

MOSTLY_FAILING = Alert(
    "NeuronExecutionsMostlyFailing",
    lasting(
        "mostly_failing",
        _failed_share("completed|incorrect_input", more_than=10) > Threshold(0.5, maximum=1),
        "The share of executions that fail for another reason than bad input.",
    ),
    severity="critical",
    for_="10m",
    hardware=False,
    summary="Most executions on {node} are failing.",
    description="{value} do not complete, over {threshold}. Take the node out of service and read the runtime's log.",
    explains=(FAILING, ERRORS),
    runbook=Runbook(
        meaning="Most of the node's executions, and more than 10 in five minutes, fail. Bad input does not count: "
        "one caller's mistake wakes nobody.",
        impact="The node has all but stopped serving or training.",
        diagnose=_LOGS,
        remedy=f"Move traffic off the node. {_OUTCOMES}",
        source=f"{_DATADOG} are critical above 10 errors in five minutes. The share is this project's addition, "
        "since a busy node can have that many and serve well.",
    ),
)

LATENCY = Alert(
    "NeuronLatencyHigh",
    lasting("slow", (_P99 > Threshold(1)).only(_EXECUTING), "The 99th percentile of runtimes that are executing."),
    severity="info",
    for_="10m",
    summary="Executions of runtime {runtime_tag} on {node} are slow.",
    description="The 99th percentile is {value}, over {threshold}. If that suits the model, raise the threshold.",
    runbook=Runbook(
        meaning="The slowest executions of a runtime that is executing take long. What is normal depends on the "
        "model: a training step may take many seconds.",
        impact="Callers wait, and may time out.",
        diagnose=_PROCESSES,
        remedy="If the cores are busy, add replicas or lower the batch size. If not, look at the host's CPU.",
        source=f"{_DATADOG}, which warn above 1 s and are critical above 2 s.",
    ),
)

RUNTIME_CPU = Alert(
    "NeuronRuntimeCPUHigh",
    lasting(
        "cpu_bound",
        (derived.RUNTIME_CPU > Threshold(0.7)).only(_EXECUTING),
        "The CPU use of runtimes that are executing.",
    ),
    severity="info",
    for_="15m",
    summary="Runtime {runtime_tag} on {node} uses much of the host's CPU.",
    description="It uses {value}, over {threshold}. If its cores are not busy, the CPU is holding them back.",
    runbook=Runbook(
        meaning="User and system CPU of one executing runtime are high. A monitor in a container usually lacks "
        "this metric, and then the alert never fires.",
        impact="Neuron cores may wait for the host to prepare their input.",
        diagnose=("top -H -p <runtime_tag>  # the tag is the process id unless the application sets one", "neuron-top"),
        remedy="Move pre- and post-processing elsewhere, or choose an instance size with more vCPUs.",
        source=f"{_DATADOG}, which warn above 0.7 and are critical above 0.8.",
    ),
)

HELD_BUT_IDLE = Alert(
    "NeuronCoresHeldButIdle",
    held(
        "neuron_runtime:idle_cores", _IDLE_CORES.count(*RUNTIME, *OWNER), ANSWERING, "Cores that are held and not used."
    ),
    severity="info",
    for_="25m",
    summary="Runtime {runtime_tag} on {node} holds NeuronCores without using them.",
    description="{value} of its cores are below {threshold}. Ask the owner whether it can stop or take fewer.",
    runbook=Runbook(
        meaning="The runtime has memory on cores that hardly execute. The alert names the pod if the monitor runs "
        "with `--enable-k8s-info`. Before Neuron 2.25 a runtime that has exited keeps its last values, and raises "
        "this alert until the monitor restarts.",
        impact="The cores are paid for, and no other process can have them.",
        diagnose=_PROCESSES,
        remedy="Stop a forgotten or hung process, or give it fewer cores. If `neuron-ls` does not list it, restart "
        "the monitor.",
        source="The 5% of a dashboard proposed for aws-samples/sample-genai-on-eks-starter-kit. The duration is "
        "this project's choice.",
    ),
)
