"""One node: its devices, cores, runtimes and host."""

from dashgen import Column, Dashboard, Graph, LabelColumn, Level, Line, Row, State, Table, Variable, units
from dashgen.dashboards import common
from dashgen.dashboards.neuron import parts
from dashgen.metrics.neuron import derived, host
from dashgen.metrics.neuron.derived import OWNER, RUNTIME
from dashgen.metrics.neuron.devices import INVENTORY
from dashgen.rules.neuron import workloads

_BY_DEVICE = "{node} device {device}"
_BY_RUNTIME = "{node} runtime {runtime_tag}"
_RUNTIME = LabelColumn("runtime_tag", "Runtime", width=100)
_MEMORY_SHARE = derived.DEVICE_MEMORY / derived.DEVICE_CAPACITY
_STATES = {0: State("no fault", "text"), 1: State("faulty", "red"), 2: State("lost", "red")}
_STATE = (
    (INVENTORY.lost.max("node", "device") * 0 + 2)
    .otherwise(parts.DEVICES.faulty("node", "device", zeros=False))
    .or_zero(INVENTORY.seen.max("node", "device"))
)

_DEVICES = Table(
    "Devices now",
    "Utilization is the mean of a device's cores. ECC counts start with the monitor, and may reset while idle.",
    ("node", LabelColumn("device", width=70)),
    (
        Column("State", _STATE, states=_STATES, width=90),
        Column("Utilization", derived.UTILIZATION, bar=True, decimals=0),
        Column("Memory used", _MEMORY_SHARE, bar=True, decimals=0),
        Column("Memory", derived.DEVICE_MEMORY, width=110),
        Column("Corrected ECC", derived.ecc_events(derived.CORRECTED), width=130),
        Column("Uncorrected ECC", derived.ecc_events(derived.UNCORRECTED), levels=common.BAD, width=150),
    ),
    width=24,
    height=18,  # all 16 devices of the largest instances
)

_RUNTIMES = Table(
    "Runtimes",
    "A row for each process; the tag is its id unless it sets one. Before Neuron 2.25 those that have exited stay "
    "listed, with their last memory. Utilization is of the cores that it holds.",
    (_RUNTIME,),
    (
        Column("Cores", derived.HELD_CORES.count(*RUNTIME), width=70),
        Column("Utilization", derived.HELD_CORE_UTILIZATION.avg(*RUNTIME), bar=True, decimals=0),
        Column("Device memory", derived.RUNTIME_DEVICE_MEMORY),
        Column("Host memory", derived.RUNTIME_HOST_MEMORY),
        Column("Executions", derived.EXECUTION_RATE.sum(*RUNTIME)),
        Column("Failed", derived.failed_share(*RUNTIME), levels=parts.FAILING, decimals=2),
        Column("p99", derived.latency("p99"), levels=parts.SLOW),
    ),
    no_value=parts.NO_RUNTIME,
    width=24,
    height=6,
)

_TRENDS = (
    Graph(
        "Utilization by device",
        "One line apart from the others is a straggler, or a device that its process does not use.",
        (Line(derived.UTILIZATION, _BY_DEVICE),),
    ),
    Graph(
        "Memory used by device",
        "As a share of the device's memory. A model fails to load where one device is full.",
        (Line(_MEMORY_SHARE, _BY_DEVICE),),
    ),
    parts.MEMORY_KINDS,
    Graph(
        "Executions by runtime",
        "Of any outcome. A line at 0 is a process that waits, hangs or has exited.",
        (Line(derived.EXECUTION_RATE.sum(*RUNTIME), _BY_RUNTIME),),
        no_value=parts.NO_RUNTIME,
    ),
    parts.FAILURES,
    parts.LATENCY,
)

_CORES = (
    Graph(
        "Utilization by core",
        "Cores are numbered across the instance. A device with one busy core looks only partly used above.",
        (Line(derived.CORE_UTILIZATION, "{node} core {neuroncore}"),),
        no_value=parts.NO_RUNTIME,
        width=10,
        height=10,
    ),
    Table(
        "Held cores",
        "Who has memory on each core, least busy first. Pods are named only with --enable-k8s-info.",
        (LabelColumn("neuroncore", "Core", width=60), _RUNTIME, *OWNER),
        (Column("Utilization", derived.HELD_CORE_UTILIZATION, bar=True, decimals=0),),
        limit=128,
        lowest=True,
        no_value="No runtime holds a core",
        width=14,
        height=10,
    ),
)

_FAULTS = (
    parts.ERRORS,
    Graph(
        "ECC events by device",
        "The counters, corrected and uncorrected together. A step is an event, and a drop is only a reset.",
        (Line(derived.ecc_events(host.ECC_EVENTS), _BY_DEVICE),),
        decimals=0,
    ),
)

_IDENTITY = ("instance_id", "instance_name", "model", "availability_zone")
_STATED = host.HARDWARE.per("node", carry=("neuron_device_count", "neuroncore_per_device_count"))

_HOST = (
    Graph(
        "Host CPU",
        "Share of all vCPUs. Near 100%, the cores wait for their input. System includes I/O wait.",
        (Line(host.CPU.per("node", "usage_type"), "{node} {usage_type}"),),
        stacked=True,
    ),
    Graph(
        "CPU by runtime",
        "User and system together. The dashed line is the alert's threshold.",
        (Line(derived.RUNTIME_CPU, _BY_RUNTIME),),
        levels=(Level(workloads.RUNTIME_CPU, "orange"),),
    ),
    Graph(
        "Host memory",
        "The host's own memory, apart from the devices'. Swap in use slows every execution.",
        (
            Line(host.MEMORY_TOTAL.per("node"), "{node} size", dashed=True),
            Line(host.MEMORY_USED.per("node"), "{node} used"),
            Line(host.SWAP_USED.per("node"), "{node} swap used"),
        ),
    ),
    Table(
        "Instance",
        "The identity to give AWS. It is empty if the monitor's pod cannot reach the EC2 metadata.",
        (
            LabelColumn("instance_id", "Instance ID", width=190),
            LabelColumn("instance_name", "Name"),
            LabelColumn("model", "Type"),
            LabelColumn("availability_zone", "Zone"),
        ),
        (
            Column("Listed", host.INSTANCE.per("node", carry=_IDENTITY), hidden=True),
            Column("vCPUs", host.VCPUS.per("node", carry=_IDENTITY)),
            Column("Swap", host.SWAP_TOTAL.per("node", carry=_IDENTITY)),
        ),
        width=14,
        height=4,
    ),
    Table(
        "Hardware",
        "As the monitor states it. On Trn2 and Trn3 the cores above may be logical ones, each made of two.",
        (
            LabelColumn("neuron_device_count", "Devices"),
            LabelColumn("neuroncore_per_device_count", "Cores each"),
        ),
        (Column("Memory each", (_STATED * derived.DEVICE_CAPACITY).as_unit(units.BYTES)),),
        no_value="A chip of unknown size",
        width=10,
        height=4,
    ),
)

DASHBOARD = Dashboard(
    "neuron-node",
    "Neuron devices: node",
    "One node: its devices, cores, runtimes and host.",
    (
        Row("", parts.HEADLINE),
        Row("Now", (common.alerts_table("neuron", height=5), _RUNTIMES, _DEVICES)),
        Row("Trends", _TRENDS),
        Row("Cores", _CORES, collapsed=True),
        Row("Errors and ECC", _FAULTS, collapsed=True),
        Row("Host", _HOST, collapsed=True),
    ),
    variables=(Variable("node", host.HARDWARE, include_all=False),),
    annotations=common.alert_marks("neuron"),
    points=300,
)
