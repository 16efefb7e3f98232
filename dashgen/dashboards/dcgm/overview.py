"""All NVIDIA GPUs at a glance. The open rows read only the signals, so recording rules make them nearly free."""

from dashgen import Column, Dashboard, Graph, Line, Row, Table
from dashgen.dashboards import common
from dashgen.dashboards.dcgm.parts import GPUS, MODEL
from dashgen.metrics.dcgm import derived, usage
from dashgen.rules.dcgm.thermal import TEMPERATURE as TOO_HOT

_SPREAD = (
    Graph(
        "Utilization spread",
        "A wide gap means that some GPUs work while others idle or wait for them.",
        (
            Line(derived.UTILIZATION.quantile(0.9), "90th percentile"),
            Line(derived.UTILIZATION.quantile(0.5), "median"),
            Line(derived.UTILIZATION.quantile(0.1), "10th percentile"),
        ),
    ),
    Graph(
        "Real work",
        "Utilization is 100% as soon as any kernel runs. These means say how much of the chip it keeps busy.",
        (
            Line(usage.ENGINE_ACTIVE.per_device().avg(), "compute engine"),
            Line(usage.TENSOR_ACTIVE.per_device().avg(), "tensor cores"),
            Line(usage.DRAM_ACTIVE.per_device().avg(), "memory interface"),
        ),
    ),
    Graph(
        "Traffic",
        "Totals over all GPUs. NVLink counts both directions; MIG GPUs report no PCIe traffic.",
        (
            Line(usage.NVLINK_THROUGHPUT.per_device().sum(), "NVLink"),
            Line(usage.PCIE_RECEIVED.per_device().sum(), "PCIe in"),
            Line(usage.PCIE_SENT.per_device().sum(), "PCIe out"),
        ),
    ),
)

_DRIVERS = Table(
    "Drivers",
    "GPUs by driver version. A small group is often a node that missed a rollout.",
    ("driver", "model"),
    (Column("GPUs", usage.SM_CLOCK.per_device(carry=("driver",)).count("driver", "model", across_clusters=True)),),
    limit=50,
    width=24,
)

DASHBOARD = Dashboard(
    "dcgm",
    "NVIDIA GPUs",
    "How busy the GPUs are, and which need attention.",
    (
        Row("", common.overview_headline(GPUS, "dcgm")),
        Row("What is wrong now", (common.alerts_table("dcgm", width=17), common.faulty_nodes(GPUS, width=7))),
        Row("Trends", common.trends(GPUS, TOO_HOT)),
        Row(
            "Hottest and least busy nodes",
            (common.hottest_nodes(GPUS, TOO_HOT, width=12), common.least_busy_nodes(GPUS, width=12)),
            collapsed=True,
        ),
        Row("Load in detail", _SPREAD, collapsed=True),
        Row("Models and drivers", (common.breakdown("By model", GPUS, "model"), _DRIVERS), collapsed=True),
    ),
    variables=(MODEL,),
)
