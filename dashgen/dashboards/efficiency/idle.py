"""GPUs that Slurm has allocated and that stand idle, and what they cost."""

from dashgen import Column, Graph, Line, Note, Panel, Row, Site, SitePanel, Stat, Table, units
from dashgen.dashboards import common
from dashgen.dashboards.slurm.parts import JOB_ID, NAMESPACE, SLURM_NODE
from dashgen.dashboards.usage import totals
from dashgen.metrics.joins import slurm_gpus
from dashgen.rules.fleet.waste import SLURM_IDLE

_IDLE_MEANS = f"Idle is a utilization below the threshold of {SLURM_IDLE.name}."
_EXACT = "Only where the job is certain: the exporter names it, or the syncer shows just one job with GPUs on the node."
_RECORDED = "The usage dashboard says what share of the range has data."
_NO_MATCH = "No GPU matches a Slurm node"
_NONE = "No allocated GPU is seen idle"

_WATCHED = slurm_gpus.WATCHED.sum()
_IDLE = slurm_gpus.IDLE_COUNT.sum()
_SLURMS = totals.IDLE.having("catalog", "slurm")
_IDLE_HOURS = _IDLE.as_unit(units.HOURS).depending(lambda _: totals.hours(_SLURMS).sum())  # built only where _IDLE is

_COST, _ABOUT_COST = "Cost of idle GPUs", "Of the idle GPU-hours in the time range."


def _cost(site: Site) -> Panel:
    if not site.cost.has_prices:
        return Note(_COST, "Set `cost.device_hour` in dashgen.yaml to the price of a GPU-hour.", width=5)
    about = f"{_ABOUT_COST} {totals.about_prices(site)}"
    return Stat(_COST, about, _SLURMS.cost(site).sum(), decimals=2, no_value=_NO_MATCH, width=5)


_HEADLINE = (
    Stat(
        "Allocated GPUs seen",
        "GPUs that Slurm has allocated on nodes whose GPUs report. This page knows nothing of the others.",
        _WATCHED,
        no_value=_NO_MATCH,
        width=5,
    ),
    Stat(
        "Allocated but idle",
        f"At this moment, so jobs that start or save a checkpoint count too. {_IDLE_MEANS}",
        _IDLE,
        color="green",
        levels=common.SUSPECT,
        no_value=_NO_MATCH,
        width=5,
    ),
    Stat(
        "Idle GPU-hours",
        f"Of allocated GPUs, in the time range. A MIG instance counts as its share of a GPU. {_RECORDED}",
        _IDLE_HOURS,
        decimals=1,
        no_value=_NO_MATCH,
        width=5,
    ),
    SitePanel(_COST, _ABOUT_COST, _IDLE_HOURS, _cost),
)

_NOW = (
    Table(
        "Idle by node",
        f"The 25 Slurm nodes with the most allocated GPUs idle now. {_IDLE_MEANS}",
        (NAMESPACE, SLURM_NODE),
        (Column("Idle GPUs", slurm_gpus.IDLE, width=100), Column("Allocated", slurm_gpus.WATCHED, width=100)),
        limit=25,
        link="slurm-node",
        no_value=_NONE,
    ),
    Table(
        "Idle by job",
        f"The 25 jobs with the most GPUs idle now. {_EXACT}",
        (NAMESPACE, JOB_ID, "user"),
        (Column("Idle GPUs", slurm_gpus.IDLE_BY_JOB, width=100),),
        limit=25,
        no_value="No idle GPU can be traced to a job",
    ),
    Graph(
        "Allocated and idle",
        "The gap between the lines is the GPUs that work.",
        (Line(_WATCHED, "allocated", "blue"), Line(_IDLE, "allocated but idle", "orange")),
        decimals=0,
        no_value=_NO_MATCH,
        width=12,
    ),
    Table(
        "Idle GPU-hours by user",
        f"The 25 users with the most in the time range. {_EXACT} A GPU that jobs share counts for each.",
        (NAMESPACE, "user"),
        (Column("GPU-hours", totals.hours(totals.IDLE_BY_USER), decimals=1, width=110),),
        limit=25,
        no_value="No idle GPU can be traced to a job",
    ),
)

ROWS = (Row("", _HEADLINE), Row("Allocated by Slurm, but idle", _NOW))
