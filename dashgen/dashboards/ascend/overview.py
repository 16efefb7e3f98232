"""All Ascend chips at a glance. The open rows read only the signals, which every kind of chip has."""

from dashgen import Column, Dashboard, Graph, LabelColumn, Line, Row, Table
from dashgen.dashboards import common
from dashgen.dashboards.ascend.parts import MODEL, NPUS
from dashgen.metrics.ascend import chip, derived, memory
from dashgen.rules.ascend.thermal import TEMPERATURE as TOO_HOT

_LOAD = (
    Graph(
        "Utilization spread",
        "A wide gap means that some chips work while others idle or wait for them.",
        (
            Line(derived.UTILIZATION.quantile(0.9), "90th percentile"),
            Line(derived.UTILIZATION.quantile(0.5), "median"),
            Line(derived.UTILIZATION.quantile(0.1), "10th percentile"),
        ),
        width=12,
    ),
    Graph(
        "Units at work",
        "Means over the chips that report each. Training that leaves the matrix units idle waits for something else.",
        (
            Line(derived.live(chip.VECTOR_UTILIZATION.per_device()).avg(), "vector units"),
            Line(derived.live(chip.CUBE_UTILIZATION.per_device()).avg(), "matrix units"),
            Line(derived.live(memory.HBM_BANDWIDTH.per_device()).avg(), "HBM bandwidth"),
        ),
        width=12,
    ),
)

_VERSIONS = (
    Table(
        "Exporter versions",
        "Nodes of every model by version. A small group is often a node that missed a rollout.",
        (LabelColumn("exporterVersion", "Exporter"),),
        (Column("Nodes", chip.VERSION.per("node", "exporterVersion").count("exporterVersion", across_clusters=True)),),
        limit=20,
    ),
    Table(
        "Driver versions",
        "Nodes of every model by the drivers that they reported in the last day, so an upgraded one counts twice.",
        (LabelColumn("driverVersion", "Driver"),),
        (
            Column(
                "Nodes",
                chip.DRIVER.over_time("last", "25h")
                .per("node", "driverVersion")
                .only(chip.CHIP_COUNT.per("node"))
                .count("driverVersion", across_clusters=True),
            ),
        ),
        limit=20,
        no_value="Needs NPU-Exporter 26.1",
    ),
)

DASHBOARD = Dashboard(
    "ascend",
    "Ascend NPUs",
    "How busy the Ascend chips are, and which need attention.",
    (
        Row("", common.overview_headline(NPUS, "ascend")),
        Row("What is wrong now", (common.alerts_table("ascend", width=17), common.faulty_nodes(NPUS, width=7))),
        Row("Trends", common.trends(NPUS, TOO_HOT)),
        Row("Worst nodes", (common.hottest_nodes(NPUS, TOO_HOT, width=12), common.least_busy_nodes(NPUS, width=12))),
        Row("Load in detail", _LOAD, collapsed=True),
        Row("Models and versions", (common.breakdown("By model", NPUS, "model"), *_VERSIONS), collapsed=True),
    ),
    variables=(MODEL,),
)
