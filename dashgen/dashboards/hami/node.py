"""One node, device by device and container by container."""

from dashgen import (
    TARGET_KEY,
    Annotation,
    Column,
    Dashboard,
    Graph,
    LabelColumn,
    Level,
    Line,
    Metric,
    Query,
    Row,
    State,
    Table,
    Variable,
    firing_alerts,
    units,
)
from dashgen.dashboards import common
from dashgen.dashboards.hami import parts
from dashgen.metrics.hami import derived, devices, monitor, scheduler
from dashgen.metrics.hami.derived import DEVICE, POD, placed

_INDEX = LabelColumn("device", "Device", width=70)
_CONTAINER = (_INDEX, *POD, "container")


def _by_device(title: str, about: str, query: Query) -> Graph:
    return Graph(title, about, (Line(query, "{node} device {device}"),), width=12)


def _by_container(title: str, about: str, query: Query, *levels: Level) -> Graph:
    lines = (Line(placed(query), "{namespace}/{pod} {container} on device {device}"),)
    return Graph(title, about, lines, levels=levels, no_value=parts.NO_USAGE, width=12)


def _of_container(metric: Metric) -> Query:
    return placed(derived.per_container(metric))


# The page's hidden filter has only the devices that are listed now.
_LOST = devices.INVENTORY.lost.ignoring_variables("device_uuid")
_STATE = (_LOST * 0 + 1).otherwise(devices.INVENTORY.info * 0)

_DEVICES = Table(
    "Devices now",
    "Promise and use side by side. A lost device is no longer in the scheduler's list. A dash means that no "
    "monitor covers the device, or that it registers no memory.",
    (_INDEX, LabelColumn("device_uuid", "UUID", width=350)),
    (
        Column("State", _STATE, states={0: State("listed"), 1: State("lost", "red")}, width=80),
        Column("Containers", derived.SHARERS, width=100),
        Column("Schedulable", derived.MEMORY_LIMIT, width=110),
        Column("Promised", derived.MEMORY_PROMISED, width=110),
        Column("Used", derived.MEMORY_USED, width=110),
        Column("Memory allocated", scheduler.MEMORY_SHARE.per_device(), bar=True, decimals=0),
        Column("Cores allocated", derived.CORES_PROMISED / (derived.CORE_LIMIT > 0), bar=True, decimals=0),
        Column("Utilization", derived.UTILIZATION, bar=True, decimals=0),
    ),
    width=24,
)

_PODS = Table(
    "Pods",
    "What each pod was promised on each device, and what it uses. Cores promised at 0% are not capped. A dash "
    "means that the pod has not started CUDA, or that no monitor covers the device.",
    (_INDEX, *POD),
    (
        Column("Memory promised", placed(derived.POD_MEMORY_PROMISED), width=150),
        Column("Memory used", placed(derived.CONTAINER_MEMORY.sum(*derived.SLICE)), width=130),
        Column("Cores promised", placed(derived.POD_CORES_PROMISED), decimals=0, width=140),
        Column("Cores used", placed(derived.CONTAINER_UTILIZATION.sum(*derived.SLICE)), decimals=0, width=120),
    ),
    no_value=parts.NO_PODS,
    width=24,
)

_BY_DEVICE = (
    _by_device("Memory promised by device", "Steps are pods that start or end.", derived.MEMORY_PROMISED),
    _by_device("Memory used by device", "Includes the driver's own, and processes outside HAMi.", derived.MEMORY_USED),
    _by_device(
        "Utilization by device", "Near 100% on a shared GPU, its pods wait for each other.", derived.UTILIZATION
    ),
    _by_device(
        "Memory busy by device",
        "The share of time that memory is read or written, not how full it is. No cap covers it. Needs 2.10.",
        placed(monitor.MEMORY_CONTROLLER.per_device()),
    ),
)

_MEMORY = derived.CONTAINER_MEMORY.otherwise(derived.per_container(monitor.CONTAINER_MEMORY_TOTAL))

_BY_CONTAINER = (
    _by_container(
        "Memory against cap",
        "A steady climb ends in an out-of-memory error. The dashed line is the alert's threshold.",
        derived.CAP_SHARE,
        *parts.NEAR_CAP,
    ),
    _by_container(
        "Utilization by container",
        "Flat at the promised cores, a container is held back by its cap. Several processes can pass 100%.",
        derived.CONTAINER_UTILIZATION,
    ),
    Table(
        "Container memory",
        "What each container's memory is made of. Every process adds a CUDA context. The parts need 2.9.",
        _CONTAINER,
        (
            Column("Cap", placed(derived.CONTAINER_CAP), width=100),
            Column("Used", placed(_MEMORY), width=100),
            Column("Buffers", _of_container(monitor.BUFFER_MEMORY), width=100),
            Column("Contexts", _of_container(monitor.CONTEXT_MEMORY), width=100),
            Column("Modules", _of_container(monitor.MODULE_MEMORY), width=100),
            Column("Last kernel", placed(derived.SINCE_LAST_KERNEL), levels=parts.LONG_IDLE, width=110),
        ),
        no_value=parts.NO_USAGE,
        width=24,
    ),
)

# The two sets of names describe an instance with different labels, so each is added up before one is chosen.
_MIG_IN_USE = scheduler.MIG_INSTANCE.per(*DEVICE, *TARGET_KEY, merge="sum").max(*DEVICE).as_unit(units.COUNT)

_INVENTORY = (
    Table(
        "Models",
        "Each device as the scheduler knows it. The UUID is the one in pod annotations and in nvidia-smi -L.",
        (_INDEX, "model", LabelColumn("device_uuid", "UUID")),
        (Column("Promised", scheduler.OVERVIEW.per_device(), width=110),),
        width=24,
    ),
    Table(
        "MIG instances in use",
        "On each GPU in MIG mode. Scaling does not apply to these GPUs.",
        (_INDEX,),
        (Column("Instances", _MIG_IN_USE),),
        width=7,
    ),
    Table(
        "MIG holders",
        "The instance that each container holds. The profile needs 2.10 without --legacy-metrics.",
        (*_CONTAINER, LabelColumn("mig_instance", "Instance", width=90), LabelColumn("profile", width=90)),
        (
            Column(
                "Held", placed(monitor.MIG_HELD.per(*derived.CONTAINER, carry=("mig_instance", "profile"))), hidden=True
            ),
        ),
        no_value="No container holds a MIG instance",
        width=17,
    ),
)

DASHBOARD = Dashboard(
    "hami-node",
    "HAMi GPU sharing: node",
    "One node, device by device and container by container.",
    (
        Row("", parts.HEADLINE),
        Row("Now", (common.alerts_table("hami", height=5), _DEVICES, _PODS)),
        Row("Devices over time", _BY_DEVICE),
        Row("Containers", _BY_CONTAINER, collapsed=True),
        Row("Models and MIG", _INVENTORY, collapsed=True),
    ),
    variables=(
        Variable("node", scheduler.MEMORY_LIMIT, include_all=False),
        # The monitor's series often lack a node, and would otherwise be read for the whole fleet.
        Variable("device_uuid", scheduler.MEMORY_LIMIT, hidden=True),
    ),
    # Info alerts too: a container at its cap is what these graphs are opened for.
    annotations=(Annotation("Alerts", firing_alerts("hami"), "{alertname} {node} {pod}"),),
    points=300,
)
