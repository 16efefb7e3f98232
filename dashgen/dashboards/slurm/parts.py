"""What the Slurm dashboards share."""

from dashgen import LabelColumn, Line, Metric, Query, Variable
from dashgen.metrics.slurm.derived import SLURM
from dashgen.metrics.slurm.exporter import MARKER

SLURM_PICKER = Variable(SLURM, MARKER, title="Slurm namespace")
NAMESPACE = LabelColumn(SLURM, "Namespace")
SLURM_NODE = LabelColumn("node", width=220)  # fits slurm-gpu-workers-012-002
JOB_ID = LabelColumn("id", "Job", width=100)


def total(metric: Metric) -> Query:
    """Over all Slurm clusters, each counted once however many syncers report it."""
    return metric.per(SLURM).sum()


def total_line(metric: Metric, legend: str, color: str = "") -> Line:
    return Line(total(metric), legend, color)


def allocated_share(allocated: Metric, configured: Metric, *key: str) -> Query:
    """Where there is none of the resource, as with GPUs on a CPU node, there is no share."""
    return allocated.per(*key) / (configured.per(*key) > 0)
