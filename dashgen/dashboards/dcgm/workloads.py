"""Who holds the GPUs, how well they use them, and the energy that they take."""

from dashgen import Column, Dashboard, Graph, Level, Line, Query, Row, Stat, Table, Variable, units
from dashgen.dashboards.dcgm.parts import GPU, MODEL
from dashgen.dashboards.usage import totals
from dashgen.metrics.dcgm import derived, usage
from dashgen.rules.dcgm.availability import ALLOCATED_BUT_IDLE, IDLE

_NONE = "No pod holds a GPU, or the exporter's Kubernetes mapping is off"
_SHARES = "A MIG instance or a shared GPU counts as an equal share of its GPU."
_POD = ("namespace", "pod")

_IDLE_BELOW = IDLE.bounds[0].threshold  # the alert's own, so that its override counts here

# From helper series, since working out the holders of every GPU takes too long. Only the pods' energy reads raw ones.
_HOLDERS, _BUSY = derived.RECORDED_HOLDERS, derived.RECORDED_UTILIZATION
_HELD = derived.RECORDED_SHARE.as_unit(units.COUNT)
_POWER = derived.RECORDED_SHARE * usage.POWER.per_device()
_IDLE = _HELD.only(_BUSY < _IDLE_BELOW).sum().or_zero(_BUSY.count())


def _utilization(*by: str) -> Query:
    """Each GPU weighs the same, so that seven MIG instances do not outweigh six whole GPUs."""
    if "pod" in by:
        return _BUSY.avg(*derived.GPU, *by).avg(*by)
    # From 4.5.3 pods that share a GPU report their own parts of its load, whose mean is less than the GPU's.
    held = _HOLDERS.max(*derived.PART, *by).as_unit(units.RATIO)
    return (held * derived.PART_UTILIZATION.ignoring_variables("namespace")).avg(*derived.GPU, *by).avg(*by)


def _energy(title: str, when: str, joules: Query, *by: str) -> Table:
    about = f"Board power while the GPUs were held, {when}. {_SHARES}"
    energy = Column("Energy", joules.in_unit(units.WATT_HOURS))
    return Table(title, about, by, (energy,), limit=25, no_value=_NONE)


_ENERGY = (
    _energy(
        "Energy by namespace",
        "over the part of the time range in which the rules ran",
        totals.ENERGY.having("catalog", "dcgm").total().sum("namespace"),
        "namespace",
    ),
    # A series for each pod would be too many to add up over weeks.
    _energy(
        "Energy by pod, last hour",
        "in the last hour of the time range",
        (derived.HOLDER_SHARE * usage.POWER.per_device()).sum(*_POD).integral("1h"),
        *_POD,
    ),
)

_HEADLINE = (
    Stat("GPUs held", f"GPUs assigned to pods. {_SHARES}", _HELD.sum(), decimals=1, no_value="None seen"),
    Stat("Utilization of held GPUs", "Mean over the GPUs that pods hold.", _utilization(), decimals=1),
    Stat(
        "Held but idle",
        f"Held GPUs whose utilization is below the threshold of {ALLOCATED_BUT_IDLE.name} at this moment.",
        _IDLE,
        decimals=1,
        color="green",
        levels=(Level(0.01, "orange"),),
    ),
    Stat(
        "Pods",
        "Pods that hold a GPU. Without virtual GPU reporting, a shared GPU names just one of its pods.",
        _HOLDERS.max(*_POD).count(),
    ),
    Stat("Power of held GPUs", f"Board power. {_SHARES}", _POWER.sum()),
)

_IDLE_TABLE = Table(
    "Least used allocations",
    "Orange rows are idle. With memory in use it is a waiting service or a hung job; with none, a forgotten pod.",
    (*_POD, "node", GPU),
    (
        Column(
            "Utilization",
            _BUSY,
            color="orange",
            levels=(Level(ALLOCATED_BUT_IDLE, "text"),),
            decimals=0,
            width=110,
        ),
        Column("Memory", derived.HOLDERS, width=110),
    ),
    limit=50,
    lowest=True,
    no_value=_NONE,
    width=24,
)


def _use(title: str, *by: str) -> Table:
    return Table(
        title,
        f"The largest holders now. {_SHARES} Pods that share a GPU may each show its whole utilization.",
        by,
        (
            Column("GPUs", _HELD.sum(*by), decimals=1, width=80),
            Column("Utilization", _utilization(*by), bar=True, decimals=0),
            Column("Power", _POWER.sum(*by), width=100),
        ),
        limit=25,
        no_value=_NONE,
        width=6 + 4 * len(by),
        height=10,
    )


_TRENDS = (
    Graph(
        "GPUs held by namespace",
        "The ten namespaces that held the most over the time range.",
        (Line(_HELD.sum("namespace").steady_top(10), "{namespace}"),),
        stacked=True,
        no_value=_NONE,
        width=12,
    ),
    Graph(
        "Held and idle",
        "The gap between the lines is the part that does work.",
        (Line(_HELD.sum(), "held"), Line(_IDLE, "idle", "orange")),
        no_value=_NONE,
        width=12,
    ),
)

DASHBOARD = Dashboard(
    "dcgm-workloads",
    "NVIDIA GPUs: workloads",
    "Use, idle allocations and energy by namespace and pod.",
    (
        Row("", _HEADLINE),
        Row("Idle allocations", (_IDLE_TABLE,)),
        Row("Use", (_use("By namespace", "namespace"), _use("By pod", *_POD))),
        Row("Trends", _TRENDS, collapsed=True),
        Row("Energy", _ENERGY, collapsed=True),
    ),
    variables=(MODEL, Variable("namespace", _HOLDERS)),
)
