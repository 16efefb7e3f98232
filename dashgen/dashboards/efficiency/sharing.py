"""GPU memory that HAMi has promised, against what DCGM sees in use."""

from dashgen import Column, Graph, Level, Line, Row, Table
from dashgen.dashboards.dcgm.parts import GPU
from dashgen.metrics.joins import hami_memory
from dashgen.rules.fleet.sharing import HAMI_UNUSED

_NONE = "DCGM reports no GPU on which HAMi has promised memory"

_PANELS = (
    Table(
        "Most unused promises",
        "The 25 GPUs with the most memory booked and not in use. A pod that names no memory books the whole card.",
        ("node", GPU),
        (
            Column("Unused", hami_memory.UNUSED, decimals=1, width=100),
            Column("Promised", hami_memory.PROMISED, decimals=1, width=100),
            Column(
                "In use",
                hami_memory.USED_SHARE,
                color="orange",
                levels=(Level(HAMI_UNUSED, "text"),),
                decimals=0,
                width=80,
            ),
        ),
        limit=25,
        link="hami-node",
        no_value=_NONE,
    ),
    Graph(
        "Memory promised and used",
        "Over the GPUs that have a promise and that DCGM reports. The gap is memory that no other pod can book.",
        (Line(hami_memory.PROMISED.sum(), "promised", "blue"), Line(hami_memory.USED.sum(), "used", "green")),
        no_value=_NONE,
        width=12,
    ),
)

_OVERSUBSCRIBED = Table(
    "Promises against physical memory",
    "The 25 GPUs with the most promised for their size. Well over 100%, pods can run out of memory below their own "
    "caps. A few percent over is the driver's reserve, which DCGM's size leaves out. Under MIG the size is that of "
    "the instances.",
    ("node", GPU),
    (
        Column("Promised", hami_memory.PROMISED_OF_SIZE, levels=(Level(1.1, "orange"),), decimals=0),
        Column("Used", hami_memory.USED_OF_SIZE, bar=True, decimals=0),
        Column("Physical size", hami_memory.SIZE, decimals=1),
    ),
    limit=25,
    link="hami-node",
    no_value=_NONE,
    width=24,
)

ROWS = (Row("Promised by HAMi, but unused", _PANELS), Row("Oversubscribed by HAMi", (_OVERSUBSCRIBED,)))
