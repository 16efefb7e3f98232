"""One node, chip by chip. The open rows hold only what every kind of chip reports."""

from dashgen import Column, LabelColumn, Line, Row, State, Table, Timeline
from dashgen.dashboards import common
from dashgen.dashboards.ascend import parts
from dashgen.dashboards.ascend.parts import CHIP_LEGEND, NPU, NPUS, by_chip, chip_table, colored, node_page
from dashgen.metrics.ascend import chip, derived, workload
from dashgen.metrics.ascend.derived import POD
from dashgen.metrics.ascend.devices import INVENTORY
from dashgen.rules.ascend import thermal

_HOT = common.hot_levels(thermal.TEMPERATURE)
_FAULTY = NPUS.faulty(*derived.CHIP, "model", zeros=False).or_zero(INVENTORY.seen.max(*derived.CHIP))
_YES_OR_NO = {0: State("no", "text"), 1: State("yes", "red")}

_NOW = (
    common.alerts_table("ascend", height=6),
    chip_table(
        "Chips",
        "Compare the rows: on a node that runs one job they should look alike. Memory is HBM, or else DDR. On 310P "
        "both chips of a card show the whole card's power.",
        parts.health_column(),
        Column("Faulty", _FAULTY, states=_YES_OR_NO, width=80),
        Column("Utilization", chip.UTILIZATION.per_device(), bar=True, decimals=0),
        Column("Memory used", derived.MEMORY_SHARE, bar=True, decimals=0),
        Column("Power", chip.POWER.per_device(), decimals=0, width=90),
        Column("Temperature", chip.TEMPERATURE.per_device(), levels=_HOT, decimals=0, width=120),
        Column("Clock", chip.CLOCK.per_device(), width=110),
        labels=(LabelColumn("model", width=200),),
    ),
    parts.codes_table(derived.ACTIVE_CODES),
    Timeline(
        "Driver alarms over time",
        "When each chip's driver alarm began and ended. A gap is a chip or an exporter that was away.",
        (Line(chip.HEALTH.per_device(), CHIP_LEGEND),),
        states=colored(chip.HEALTH) | {1: State("no alarm")},
    ),
)

_TRENDS = (
    by_chip(
        "AI Core utilization",
        "One line apart from the others is a straggler. After a pod ends, its last value can stay for 5 minutes.",
        chip.UTILIZATION,
    ),
    by_chip(
        "Memory used by chip",
        "HBM, or else DDR. An idle 910B already shows about 5%. A steady climb ends in an out-of-memory error.",
        derived.MEMORY_SHARE,
    ),
    by_chip("Power by chip", "On 310P both chips of a card show the whole card's power: do not add them.", chip.POWER),
    by_chip("Chip temperature", "The dashed line is the alert's threshold.", chip.TEMPERATURE, *_HOT),
    by_chip("AI Core clock", "Low while idle is normal. Low while busy is throttling.", chip.CLOCK),
    by_chip(
        "Voltage", "It follows the clock. One chip apart from its peers under equal load is suspect.", chip.VOLTAGE
    ),
)

_PODS = (
    Table(
        "Containers",
        "Who holds each whole chip now. If it is empty after a kubelet restart, restart the exporter.",
        (NPU, *POD, "container"),
        (
            Column("Held", derived.held(workload.CONTAINER, "container"), hidden=True),
            Column("Utilization", derived.held(workload.HELD_UTILIZATION, "container"), bar=True, decimals=0),
            Column("Memory used", derived.held(workload.HELD_MEMORY_USED, "container"), width=120),
            Column("Memory size", derived.held(workload.HELD_MEMORY_SIZE, "container"), width=120),
        ),
        no_value="No container holds a whole chip",
        width=24,
        height=10,
    ),
    Table(
        "Processes",
        "Device memory by process, also outside pods. One that has ended stays here for 5 minutes.",
        (NPU, LabelColumn("process_id", "PID", width=90), "pod"),
        (Column("Memory", workload.PROCESS_MEMORY.excluding(process_id="").per_device("process_id", "pod"), width=90),),
        width=10,
    ),
    Table(
        "vNPUs",
        "Each part of a 310P chip against its own size. A pod that has left stays here for up to 5 minutes.",
        (NPU, LabelColumn("v_dev_id", "vNPU", width=70), *POD),
        (
            Column("Busy", derived.virtual(workload.VNPU_UTILIZATION), decimals=0, width=70),
            Column("Memory", derived.virtual(workload.VNPU_MEMORY_USED), width=90),
            Column("Size", derived.virtual(workload.VNPU_MEMORY_SIZE), width=90),
        ),
        no_value="No pod holds a vNPU",
        width=14,
    ),
)

DASHBOARD = node_page(
    "ascend-node",
    "Ascend NPUs: node",
    "One node, chip by chip.",
    Row("", common.headline(NPUS, thermal.TEMPERATURE)),
    Row("Now", _NOW),
    Row("Trends", _TRENDS),
    Row("Containers, processes and vNPUs", _PODS, collapsed=True),
)
