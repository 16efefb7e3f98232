"""One node's inventory, memory, compute units and the links inside it."""

from dashgen import Column, Graph, LabelColumn, Line, Metric, Row, Table, units
from dashgen.dashboards import common
from dashgen.dashboards.ascend import parts
from dashgen.dashboards.ascend.parts import NPU, RANGE, by_chip, chip_table, colored, grown, node_page
from dashgen.metrics.ascend import chip, derived, interconnect, memory
from dashgen.rules.ascend import thermal


def _pcie(title: str, writes: Metric, requests: Metric, replies: Metric) -> Graph:
    kinds = {"writes": writes, "read requests": requests, "read replies": replies}
    return Graph(
        title,
        "The mean rate of each kind of transaction, added over the node's chips.",
        tuple(Line(rate.where(pcie_bw_type="avgPcieBw").per_device().sum(), kind) for kind, rate in kinds.items()),
        stacked=True,
        width=12,
    )


_IDENTITY = ("vdie_id", "pcie_bus_info")
_INVENTORY = (
    Table(
        "Exporter",
        "Physical chips that report now: one that is divided into vNPUs counts once. Cards are counted from 26.1.",
        ("node", LabelColumn("exporterVersion", "Version")),
        (
            Column(
                "Chips",
                derived.DEVICES.count("node").or_zero(chip.CHIP_COUNT.per("node"))
                * chip.VERSION.per("node", carry=("exporterVersion",)),
                unit=units.COUNT,
            ),
            Column("Cards", chip.CARD_COUNT.per("node")),
        ),
        width=24,
        height=4,
    ),
    chip_table(
        "Identity",
        "What a support ticket asks for, also of a chip that is lost. The chips of a 310P card share one address.",
        parts.health_column(*_IDENTITY),
        Column("Present", chip.NAME.per_device(carry=_IDENTITY), hidden=True),
        Column("HBM", memory.HBM_SIZE.per_device(carry=_IDENTITY), width=100),
        Column("DDR", memory.DDR_SIZE.per_device(carry=_IDENTITY), width=100),
        labels=("model", LabelColumn("vdie_id", "Die ID", width=420), LabelColumn("pcie_bus_info", "PCIe address")),
    ),
    Table(
        "Serial numbers",
        "NA is a chip that has none set.",
        (NPU, "serial_number"),
        (Column("Present", chip.SERIAL.per_device("serial_number"), hidden=True),),
        no_value="Needs NPU-Exporter 7.3",
    ),
)

_UNITS = (
    by_chip("Vector units", "High beside idle matrix units means element-wise work.", chip.VECTOR_UTILIZATION),
    by_chip(
        "Matrix units",
        "Low during training points to small batches.",
        chip.CUBE_UTILIZATION,
        none="Needs 910B or later, and NPU-Exporter 26.0",
    ),
    by_chip("Whole chip", "Counts every unit, so it can be high while the AI Cores idle.", chip.OVERALL_UTILIZATION),
)

_NEEDS_7_1 = "Needs HBM, and NPU-Exporter 7.1"
_MEMORY = (
    by_chip("DDR used", "The working memory of 310 and 310P. A 910A has it beside its HBM.", memory.DDR_USED, width=12),
    by_chip("HBM used", "An idle 910B already uses about 3.3 GiB.", memory.HBM_USED, width=12),
    by_chip(
        "HBM bandwidth",
        "Near 100% the job is limited by memory bandwidth.",
        memory.HBM_BANDWIDTH,
        none=_NEEDS_7_1,
        width=12,
    ),
    by_chip(
        "HBM temperature",
        "The dashed line is the alert's threshold.",
        memory.HBM_TEMPERATURE,
        *common.hot_levels(thermal.HBM_TEMPERATURE),
        none=_NEEDS_7_1,
        width=12,
    ),
    chip_table(
        "HBM errors",
        "Errors since boot and over the chip's life, and the pages retired for them. With ECC off, none is counted.",
        Column("ECC", memory.ECC_ENABLED.per_device(), states=colored(memory.ECC_ENABLED, "orange"), width=70),
        parts.UNCORRECTED,
        parts.UNCORRECTED_EVER,
        parts.RETIRED_UNCORRECTED,
        parts.CORRECTED,
        Column("Corrected, ever", memory.CORRECTED_EVER.per_device()),
        parts.RETIRED_CORRECTED,
    ),
)

_HCCS = (
    by_chip("HCCS receive rate", "From the node's other chips, over all links.", interconnect.HCCS_IN, width=12),
    by_chip(
        "HCCS send rate", "None during a job on several chips means that it uses PCIe.", interconnect.HCCS_OUT, width=12
    ),
    by_chip(
        "HCCS errors",
        "CRC errors a second on each chip's worst link. The table below says which.",
        interconnect.HCCS_ERRORS.rate().per_device("link").max(*derived.CHIP),
        width=12,
    ),
    Table(
        "Die-to-die errors",
        "CRC errors over the time range on the SIO link inside a module. Any steady growth is a fault.",
        (NPU,),
        (grown("In", interconnect.SIO_ERRORS_IN), grown("Out", interconnect.SIO_ERRORS_OUT)),
        width=12,
    ),
    chip_table(
        "HCCS by link",
        "Errors are over the time range. Flit rates read low when a 32-bit counter wraps; byte rates are samples.",
        Column("CRC errors", interconnect.HCCS_ERRORS.growth(RANGE, "link"), levels=common.SUSPECT),
        Column("Flits in", interconnect.FLITS_IN.rate().per_device("link")),
        Column("Flits out", interconnect.FLITS_OUT.rate().per_device("link")),
        Column("Received", interconnect.HCCS_LINK_IN.per_device("link")),
        Column("Sent", interconnect.HCCS_LINK_OUT.per_device("link")),
        labels=("link",),
    ),
)

_PCIE = (
    _pcie("PCIe in", interconnect.PCIE_WRITES_IN, interconnect.PCIE_REQUESTS_IN, interconnect.PCIE_REPLIES_IN),
    _pcie("PCIe out", interconnect.PCIE_WRITES_OUT, interconnect.PCIE_REQUESTS_OUT, interconnect.PCIE_REPLIES_OUT),
)

DASHBOARD = node_page(
    "ascend-hardware-node",
    "Ascend NPUs: node hardware",
    "One node's inventory, memory, compute units and the links inside it.",
    Row("Inventory", _INVENTORY),
    Row("Compute units", _UNITS),
    Row("DDR, HBM and ECC", _MEMORY, collapsed=True),
    Row("HCCS and SIO (910B and A3)", _HCCS, collapsed=True),
    Row("PCIe (910B)", _PCIE, collapsed=True),
)
