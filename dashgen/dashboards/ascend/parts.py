"""What the Ascend dashboards share."""

from dataclasses import replace

from dashgen import (
    Column,
    Dashboard,
    Fleet,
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
    first_of,
    units,
)
from dashgen.dashboards import common
from dashgen.metrics.ascend import CATALOG, chip, codes, memory
from dashgen.metrics.ascend.derived import CHIP
from dashgen.metrics.ascend.devices import INVENTORY
from dashgen.rules.ascend import links, optics
from dashgen.rules.ascend import memory as memory_alerts

NPUS = Fleet((CATALOG,))
MODEL = Variable("model", chip.HEALTH)
NPU = LabelColumn("device", "NPU", width=70)
CHIP_LEGEND = "{node} NPU {device}"
RANGE = "$__range"
LIGHT = replace(units.MILLIWATTS, grafana="suffix:mW")  # Grafana's own would mix mW and µW in one column
_LOST = -2  # beside the states of the health metric
PORT_TROUBLES = {
    "link down": links.LINK_DOWN,
    "probe fails": links.PROBE_FAILING,
    "flapping": links.FLAPPING,
    "damaged packets": links.PORT_ERRORS,
    "module gone": optics.MODULE_MISSING,
    "little light in": optics.RECEIVE_LOW,
    "too much light in": optics.RECEIVE_HIGH,
    "little light out": optics.SEND_LOW,
    "too much light out": optics.SEND_HIGH,
}


def colored(metric: Metric, zero: str = "red") -> dict[int, State]:
    """The metric's states with colours. In all of this exporter's state metrics, 1 is the good value.

    It is not green, since the chip may page for another reason.
    """
    colors = {-1: "orange", 0: zero, 1: "text"}
    return {value: State(text, colors[value]) for value, text in metric.states.items()}


def worst(
    title: str, about: str, *columns: Column, by: tuple[str, ...] = (), lowest: bool = False, link: str = ""
) -> Table:
    return Table(title, about, ("node", NPU, *by), columns, limit=20, lowest=lowest, link=link)


def gravest(title: str, about: str, *columns: Column, none: str) -> Table:
    """Chips with any count above 0, ranked by the first column that has one."""
    # The logarithm of a 64-bit count is below 100, so an earlier column always outranks a later one.
    tiers = [(column.query > 0).apply("ln") - 100 * tier for tier, column in enumerate(columns)]
    return replace(worst(title, about, Column("Rank", first_of(tiers), hidden=True), *columns), no_value=none)


def codes_table(found: Query) -> Table:
    """`found` has a series for each chip and code, and orders the rows."""
    words = {code.hex: State(code.text, "red" if code.fatal else "orange") for code in codes.CODES}
    return Table(
        "Fault codes",
        "Every code that the driver holds now, up to ten a chip. Fatal ones are red. "
        "For one with no words, run npu-smi info -t health. A cleared code stays here for 5 minutes.",
        ("node", NPU, LabelColumn("code", states=words, width=330)),
        (Column("Rank", found, hidden=True),),
        limit=100,
        no_value="No fault code reported",
        width=12,
        height=8,
    )


def health_column(*carry: str) -> Column:
    """The driver's verdict. A lost chip keeps its row."""
    lost = INVENTORY.lost.max(*CHIP, carry=carry) * 0 + _LOST
    health = lost.otherwise(chip.HEALTH.per_device(carry=carry))
    return Column(
        "Driver",
        health,
        states=colored(chip.HEALTH) | {_LOST: State("lost", "red"), 1: State("no alarm", "text")},
        width=110,
    )


def light_in(query: Query) -> Column:
    levels = (Level(optics.RECEIVE_VERY_LOW, "orange"), Level(optics.RECEIVE_LOW, "text"))
    levels_up = (*levels, Level(optics.RECEIVE_HIGH, "red"))
    return Column("Received", query.in_unit(LIGHT), color="red", levels=levels_up, decimals=2)


def light_out(query: Query) -> Column:
    levels = (Level(optics.SEND_LOW, "text"), Level(optics.SEND_HIGH, "red"))
    return Column("Sent", query.in_unit(LIGHT), color="red", levels=levels, decimals=2)


UNCORRECTED = Column("Uncorrected", memory.UNCORRECTED.per_device(), levels=common.BAD)
UNCORRECTED_EVER = Column("Uncorrected, ever", memory.UNCORRECTED_EVER.per_device(), levels=common.SUSPECT)
CORRECTED = Column("Corrected", memory.CORRECTED.per_device())
RETIRED_UNCORRECTED = Column(
    "Retired, uncorrected",
    memory.RETIRED_UNCORRECTED.per_device(),
    levels=(Level(memory_alerts.PAGES_RETIRED, "orange"), Level(memory_alerts.WORN_OUT, "red")),
)
RETIRED_CORRECTED = Column("Retired, corrected", memory.RETIRED_CORRECTED.per_device())


def by_chip(title: str, about: str, source: Metric | Query, *levels: Level, none: str = "", width: int = 8) -> Graph:
    """For the node page: a line for each chip."""
    query = source.per_device() if isinstance(source, Metric) else source
    return Graph(title, about, (Line(query, CHIP_LEGEND),), levels=levels, no_value=none, width=width)


def chip_table(title: str, about: str, *columns: Column, labels: tuple[str | LabelColumn, ...] = ()) -> Table:
    """For the node page: a row for each chip."""
    return Table(title, about, (NPU, *labels), columns, width=24, height=10)


def grown(title: str, counter: Metric, harmless: bool = False) -> Column:
    return Column(title, counter.growth(RANGE), levels=() if harmless else common.SUSPECT)


def node_page(name: str, title: str, about: str, *rows: Row) -> Dashboard:
    node = Variable("node", chip.CHIP_COUNT, include_all=False)
    return Dashboard(name, title, about, rows, variables=(node,), annotations=common.alert_marks("ascend"), points=300)
