"""What the Slurm dashboards share."""

from dashgen import LabelColumn, Line, Query, Selectable, Variable
from dashgen.metrics.slurm import either
from dashgen.metrics.slurm.derived import SLURM

SLURM_PICKER = Variable(SLURM, either.ANY_SOURCE.per(SLURM), title="Slurm namespace")
NAMESPACE = LabelColumn(SLURM, "Namespace")
SLURM_NODE = LabelColumn("node", width=220)  # fits slurm-gpu-workers-012-002
JOB_ID = LabelColumn("id", "Job", width=100, links_to_job=True)


def total(metric: Selectable) -> Query:
    """Over all Slurm clusters, each counted once however many sources report it."""
    return metric.per(SLURM).sum()


def total_line(metric: Selectable, legend: str, color: str = "") -> Line:
    return Line(total(metric), legend, color)


def allocated_share(allocated: Selectable, configured: Selectable, *key: str) -> Query:
    """Where there is none of the resource, as with GPUs on a CPU node, there is no share."""
    return allocated.per(*key) / (configured.per(*key) > 0)
