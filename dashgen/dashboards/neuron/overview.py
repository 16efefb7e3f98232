"""All Neuron devices at a glance."""

from dashgen import Column, Dashboard, Graph, LabelColumn, Line, Row, Table, Variable
from dashgen.dashboards import common
from dashgen.dashboards.neuron import parts
from dashgen.dashboards.neuron.parts import DEVICES
from dashgen.metrics.neuron import derived, host
from dashgen.metrics.neuron.derived import CORE, OWNER, RUNTIME
from dashgen.rules.neuron.workloads import IDLE

_RUNTIME = LabelColumn("runtime_tag", "Runtime", width=100)
_IDLE = derived.HELD_CORE_UTILIZATION < IDLE

_FAILING_NODES = Table(
    "Nodes with most failures",
    "The ten executing nodes with the largest share of executions that do not complete.",
    ("node",),
    (
        Column("Failed", derived.failed_share("node"), levels=parts.FAILING, decimals=2, width=90),
        Column("Executions", derived.EXECUTION_RATE.sum("node"), width=110),
    ),
    limit=10,
    no_value=parts.NOT_EXECUTING,
    height=10,
)

_SLOWEST = Table(
    "Slowest runtimes",
    "The executing runtimes with the highest 99th percentile. Compare those that run the same model.",
    ("node", _RUNTIME),
    (Column("p99", derived.latency("p99"), levels=parts.SLOW), Column("p50", derived.latency("p50"))),
    limit=25,
    no_value=parts.NOT_EXECUTING,
)

_CORES = (
    Graph(
        "Cores held and busy",
        "A core is held while a runtime has memory on it, and busy above the idle limit. The gap is waste.",
        (
            Line(derived.HELD_CORES.max(*CORE).count().or_zero(derived.NODES.count()), "held", "blue"),
            Line((derived.CORE_UTILIZATION >= IDLE).count().or_zero(derived.NODES.count()), "busy", "green"),
        ),
        decimals=0,
        width=12,
    ),
    parts.MEMORY_KINDS,
    Table(
        "Runtimes with idle cores",
        "Held cores below the idle limit now. Pods are named only if the monitor runs with --enable-k8s-info.",
        ("node", _RUNTIME, *OWNER),
        (Column("Idle cores", _IDLE.count(*RUNTIME, *OWNER), width=100),),
        limit=25,
        no_value="No runtime holds an idle core",
        width=14,
    ),
    Table(
        "Fullest nodes",
        "The ten nodes with the most of their device memory in use. One device can be full before its node is.",
        ("node",),
        (Column("Memory used", DEVICES.memory_share("node"), bar=True, decimals=0),),
        limit=10,
        width=10,
    ),
)


_EVENTS, _UNCORRECTED = derived.ecc_events(host.ECC_EVENTS), derived.ecc_events(derived.UNCORRECTED)
_RECENT_ECC = host.ECC_EVENTS.increase("10m").per_device("event_type")

_ECC = (
    Graph(
        "ECC events",
        "On all devices, in the 10 minutes before each point. A few corrected ones do no harm.",
        (Line(_RECENT_ECC.sum("event_type", across_clusters=True), "{event_type}"),),
        width=12,
    ),
    Table(
        "Devices with ECC events",
        "Counts since the monitor started, which an idle node may reset. Devices without an event are left out.",
        ("node", LabelColumn("device", width=70)),
        (
            # An uncorrected event outranks any number of corrected ones.
            Column("Rank", (_UNCORRECTED > 0).otherwise(-1 / (_EVENTS > 0)), hidden=True),
            Column("Events", _EVENTS),
            Column("Uncorrected", _UNCORRECTED, levels=common.BAD),
        ),
        limit=25,
        no_value="No device reports an event",
    ),
)

_HOSTS = (
    Table(
        "Busiest hosts",
        "The ten hosts with the highest CPU use. A busy host keeps its cores waiting for input.",
        ("node",),
        (Column("CPU", derived.HOST_CPU, bar=True, decimals=0),),
        limit=10,
    ),
    Table(
        "Fullest hosts",
        "The ten hosts with the most of their own memory in use. Device memory is apart from it.",
        ("node",),
        (Column("Host memory", derived.HOST_MEMORY_SHARE, bar=True, decimals=0),),
        limit=10,
    ),
)

DASHBOARD = Dashboard(
    "neuron",
    "Neuron devices",
    "How busy the Inferentia and Trainium devices are, and which need attention.",
    (
        Row("", parts.HEADLINE),
        Row("What is wrong now", (common.alerts_table("neuron", width=17), common.faulty_nodes(DEVICES, width=7))),
        Row("Trends", (*common.trends(DEVICES), parts.THROUGHPUT)),
        Row("Worst nodes", (_FAILING_NODES, common.least_busy_nodes(DEVICES, width=12))),
        Row("Errors and latency", (parts.FAILURES, parts.ERRORS, parts.LATENCY, _SLOWEST), collapsed=True),
        Row("Cores and memory", _CORES, collapsed=True),
        Row("ECC", _ECC, collapsed=True),
        Row(
            "Hosts and instance types",
            (*_HOSTS, common.breakdown("By instance type", DEVICES, "model")),
            collapsed=True,
        ),
    ),
    variables=(Variable("model", host.HARDWARE, title="Instance type"),),
)
