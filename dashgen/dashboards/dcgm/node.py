"""One node, GPU by GPU."""

from dashgen import Column, Dashboard, Graph, LabelColumn, Level, Line, Metric, Query, Row, Table, Variable, units
from dashgen.dashboards import common
from dashgen.dashboards.dcgm import parts
from dashgen.dashboards.dcgm.parts import FLAG, GPU, GPUS, xid_states
from dashgen.metrics.dcgm import derived, health, inventory, usage
from dashgen.metrics.dcgm.devices import INVENTORY, PRESENT
from dashgen.rules.dcgm import links, thermal

_LEGEND = "{node} GPU {device}"
_CORE_LEVELS = common.hot_levels(thermal.TEMPERATURE)


def _graph(title: str, about: str, source: Metric | Query, *levels: Level) -> Graph:
    query = source.per_device() if isinstance(source, Metric) else source
    return Graph(title, about, (Line(query, _LEGEND),), levels=levels)


_GPUS = Table(
    "GPUs",
    "Compare the rows: on a node that runs one job they should look alike. The XID is the last one, however old.",
    ("node", GPU, LabelColumn("model", width=220)),
    (
        parts.STATE,
        Column("SM clock", usage.SM_CLOCK.per_device(), width=100),
        Column("Utilization", derived.UTILIZATION, bar=True, decimals=0),
        Column("Memory used", derived.MEMORY_SHARE, bar=True, decimals=0),
        Column("Power", usage.POWER.per_device(), decimals=0, width=90),
        Column("Core", usage.TEMPERATURE.per_device(), levels=_CORE_LEVELS, decimals=0, width=80),
        Column("Latest XID", health.XID.per_device(), states=xid_states, color="orange", width=240),
    ),
    width=24,
    height=10,
)

_HEALTH = Table(
    "Faults and links",
    "A fatal XID stays, also behind a later code, until the exporter's record clears. CRC errors and failed "
    "recoveries are NVLink's. The state is unknown while the exporter is silent or frozen.",
    (GPU, *parts.IDENTITY, parts.FATAL_XID),
    (
        *(parts.STATE, parts.HAS_FATAL_XID, parts.ADVICE),
        *(parts.CRC_ERRORS, parts.FAILED_RECOVERIES, parts.FABRIC_MANAGER, parts.FABRIC_HEALTH),
    ),
    no_value="No data",
    width=24,
    height=10,
)

_TRENDS = (
    _graph(
        "Utilization by GPU",
        "One line apart from the others is a straggler, or a GPU that the others wait for.",
        derived.UTILIZATION,
    ),
    _graph(
        "Memory used by GPU",
        "Used over used plus free. A steady climb ends in an out-of-memory error.",
        derived.MEMORY_SHARE,
    ),
    _graph(
        "Power by GPU", "High utilization at low power is a GPU that spins while it waits for its peers.", usage.POWER
    ),
    _graph("Core temperature", "The dashed line is the alert's threshold.", usage.TEMPERATURE, *_CORE_LEVELS),
    _graph("SM clock", "Low while idle is normal. Low while busy is throttling.", usage.SM_CLOCK),
    _graph("Memory busy", "The share of time that memory is read or written, not how full it is.", usage.MEMORY_BUSY),
)

_PODS = (
    Table(
        "Pods",
        "Who holds each GPU or MIG instance. Pods that share one may each show its whole values.",
        (GPU, LabelColumn("GPU_I_ID", "MIG instance"), "namespace", "pod"),
        (
            Column("Memory", derived.HOLDERS, width=100),
            Column("Utilization", derived.HOLDER_UTILIZATION, decimals=0, width=100),
        ),
        no_value="No pod holds a GPU, or the exporter's Kubernetes mapping is off",
        width=14,
    ),
    Table(
        "MIG instances",
        "Each instance against its own size: a busy small one reads 100%.",
        (GPU, LabelColumn("GPU_I_ID", "Instance"), LabelColumn("GPU_I_PROFILE", "Profile")),
        (
            Column("Memory", usage.MEMORY_USED.excluding(GPU_I_ID="").per_part(carry=("GPU_I_PROFILE",))),
            Column("Busy", usage.ENGINE_ACTIVE.excluding(GPU_I_ID="").per_part(carry=("GPU_I_PROFILE",)), decimals=0),
        ),
        no_value="No MIG instances",
        width=10,
    ),
)

_ENGINES = (
    _graph(
        "Compute engine",
        "The share of time that the engine works; under MIG, the mean of the instances.",
        usage.ENGINE_ACTIVE,
    ),
    _graph(
        "Tensor cores", "Low during training points to small batches or full-precision arithmetic.", usage.TENSOR_ACTIVE
    ),
    _graph("Memory interface", "Near 100% the job is limited by memory bandwidth.", usage.DRAM_ACTIVE),
    _graph(
        "SMs active",
        "The share of SMs that have work. Low beside high utilization means small kernels.",
        usage.SM_ACTIVE,
    ),
    _graph("Video encoder", "Busy only when a job encodes video.", usage.ENCODER_BUSY),
    _graph("Video decoder", "Busy only when a job decodes video.", usage.DECODER_BUSY),
)

_HEAT = (
    _graph(
        "Memory temperature",
        "Only boards with HBM have this sensor.",
        usage.MEMORY_TEMPERATURE,
        *common.hot_levels(thermal.MEMORY_TEMPERATURE),
    ),
    _graph("Memory clock", "Normally constant on data-centre GPUs.", usage.MEMORY_CLOCK),
    _graph(
        "Throttled by heat",
        "The share of time slowed by heat. It should be 0.",
        health.THERMAL_THROTTLED.rate().per_device(),
    ),
    _graph(
        "Throttled by power",
        "The share of time at the power cap, which is normal under full load.",
        health.POWER_THROTTLED.rate().per_device(),
    ),
    _graph(
        "Power limit", "The limit in force. One GPU below its peers will be the slowest.", usage.ENFORCED_POWER_LIMIT
    ),
)

_LINKS = (
    _graph(
        "NVLink traffic",
        "Both directions, all links. None during a multi-GPU job means that it uses PCIe.",
        usage.NVLINK_THROUGHPUT,
    ),
    _graph("PCIe in", "From the host and the network to the GPU.", usage.PCIE_RECEIVED),
    _graph("PCIe out", "From the GPU to the host and the network.", usage.PCIE_SENT),
    _graph(
        "PCIe replays",
        "Retransmissions a minute. The dashed line is the alert's threshold.",
        health.PCIE_REPLAYS.device_rate().in_unit(units.PER_MINUTE),
        Level(links.PCIE_REPLAYS, "orange"),
    ),
    _graph(
        "NVLink CRC errors", "Damaged packets a second. Any steady rate is a marginal link.", derived.NVLINK_CRC_RATE
    ),
)

_INVENTORY = (
    Table(
        "Memory health",
        "Rows remapped after each kind of error; a few are no fault. A failed remap or an uncorrected error is.",
        ("node", GPU),
        (
            parts.STATE,
            Column("Corrected rows", health.ROWS_REMAPPED_CORRECTED.per_device()),
            Column(
                "Uncorrected rows",
                health.ROWS_REMAPPED_UNCORRECTED.per_device(),
                levels=common.SUSPECT,
            ),
            Column("Remap failed", health.REMAP_FAILED.per_device(), states=FLAG),
            Column("Remap pending", health.REMAP_PENDING.per_device(), states=FLAG),
            Column("ECC uncorrected", health.ECC_UNCORRECTED.per_device(), levels=common.BAD),
            Column("SRAM limit passed", health.SRAM_THRESHOLD_PASSED.per_device(), states=FLAG),
        ),
        no_value="No row remapping (normal under MIG, vGPU and before Ampere), and ECC is not collected",
        width=24,
        height=10,
    ),
    Table(
        "Inventory",
        "What a support ticket asks for. Energy counts from when the driver loaded. Only a vGPU guest needs a licence.",
        ("node", GPU, *parts.IDENTITY, "driver"),
        (
            parts.STATE,
            Column("Memory free", parts.identified(usage.MEMORY_FREE.per_device(carry=("pci_bus_id", "driver")))),
            Column("Reserved", usage.MEMORY_RESERVED.per_device()),
            Column("Capacity", usage.MEMORY_TOTAL.per_device()),
            Column("Energy", usage.ENERGY.per_device().in_unit(units.WATT_HOURS)),
            Column("vGPU licence", inventory.VGPU_LICENSED.per_device()),
        ),
        width=24,
        height=10,
    ),
)

_NODES = PRESENT.per("node", merge="group").otherwise(INVENTORY.info.max("node"))  # dead ones too

DASHBOARD = Dashboard(
    "dcgm-node",
    "NVIDIA GPUs: node",
    "One node, GPU by GPU.",
    (
        Row("", common.headline(GPUS, thermal.TEMPERATURE)),
        Row("Now", (common.alerts_table("dcgm", height=6), _GPUS, _HEALTH)),
        Row("Trends", _TRENDS),
        Row("Pods and MIG", _PODS, collapsed=True),
        Row("Engines", _ENGINES, collapsed=True),
        Row("Heat and power", _HEAT, collapsed=True),
        Row("Links", _LINKS, collapsed=True),
        Row("Memory health and inventory", _INVENTORY, collapsed=True),
    ),
    variables=(Variable("node", _NODES, include_all=False),),
    annotations=common.alert_marks("dcgm"),
    points=300,
)
