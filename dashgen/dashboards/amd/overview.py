"""All AMD GPUs at a glance. The open rows read only the signals, so recording rules make them nearly free."""

from dashgen import Column, Dashboard, Graph, LabelColumn, Level, Line, Row, Table, Variable, first_of
from dashgen.dashboards import common
from dashgen.dashboards.amd.parts import ERROR_COLUMNS, GPU, GPUS, UNCORRECTED
from dashgen.metrics.amd import derived, usage
from dashgen.metrics.amd.devices import PRESENT
from dashgen.metrics.amd.partitions import MODE, whole
from dashgen.rules.amd import thermal

_ANY_ERRORS = first_of([column.query > 0 for column in ERROR_COLUMNS])
# Any uncorrected error ranks above any number of corrected ones.
_WORST_ERRORS = ((UNCORRECTED.query > 0) + 1e12).otherwise(_ANY_ERRORS)

_TROUBLE = (
    Table(
        "GPUs with ECC errors",
        "The 20 worst, by counts since the driver loaded. A few corrected errors are no fault.",
        ("node", GPU),
        (Column("Rank", _WORST_ERRORS, hidden=True), *ERROR_COLUMNS),
        limit=20,
        no_value="No GPU reports an ECC error",
    ),
    Table(
        "GPUs slowed by heat",
        "The 20 highest shares of the last 11 minutes.",
        ("node", GPU, "cause"),
        (Column("Throttled", thermal.THROTTLED_SHARE, levels=(Level(thermal.THROTTLED, "orange"),), decimals=0),),
        limit=20,
        no_value="None",
    ),
)

_LOAD = (
    Graph(
        "Utilization spread",
        "A wide gap means that some GPUs work while others idle or wait for them.",
        tuple(
            Line(derived.UTILIZATION.quantile(share), name)
            for share, name in ((0.9, "90th percentile"), (0.5, "median"), (0.1, "10th percentile"))
        ),
        width=12,
    ),
    Graph(
        "Memory controllers busy",
        "Mean over GPUs. High values mean that jobs are limited by memory bandwidth.",
        (Line(whole(usage.MEMORY_BUSY).per_device().avg(), "mean"),),
        width=12,
    ),
)

_KIND = ("model", "card_series", "driver", MODE)
_KINDS = Table(
    "Drivers and partitioning",
    "A small group is often a node that missed a rollout. SPX is a GPU in one piece. Under the GPU operator, the name "
    "and the driver show only if they are listed under GPUConfig.Labels.",
    ("model", LabelColumn("card_series", "Name"), "driver", LabelColumn(MODE, "Partitioning")),
    (Column("GPUs", PRESENT.per_device(carry=_KIND).count(*_KIND, across_clusters=True)),),
    limit=50,
    width=24,
)

DASHBOARD = Dashboard(
    "amd",
    "AMD GPUs",
    "How busy the GPUs are, and which need attention.",
    (
        Row("", common.overview_headline(GPUS, "amd")),
        Row("What is wrong now", (common.alerts_table("amd", width=17), common.faulty_nodes(GPUS, width=7))),
        Row("Trends", common.trends(GPUS, thermal.TEMPERATURE)),
        Row(
            "Hottest and least busy nodes",
            (common.hottest_nodes(GPUS, thermal.TEMPERATURE, width=12), common.least_busy_nodes(GPUS, width=12)),
            collapsed=True,
        ),
        Row("Errors and throttling", _TROUBLE, collapsed=True),
        Row("Load in detail", _LOAD, collapsed=True),
        Row("Models and drivers", (common.breakdown("By model", GPUS, "model"), _KINDS), collapsed=True),
    ),
    variables=(Variable("model", PRESENT),),
)
