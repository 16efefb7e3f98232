"""Free GPUs that waiting jobs do not get, and GPUs that jobs should not get."""

from collections.abc import Callable

from dashgen import Column, Graph, LabelColumn, Level, Line, Query, Row, Table
from dashgen.dashboards.dcgm.parts import GPU
from dashgen.dashboards.slurm.parts import JOB_ID, NAMESPACE
from dashgen.metrics.joins import slurm_gpus
from dashgen.metrics.joins.slurm_vendor import SlurmGpus
from dashgen.metrics.slurm import derived as slurm
from dashgen.rules.fleet.faults import STRAGGLER
from dashgen.rules.fleet.waste import PENDING_WHILE_FREE

_USABLE = (
    "Usable GPUs are unallocated, on nodes that are open, unreserved and without a known GPU fault. slurmctld gives "
    "no node's state, so from it only the GPUs that are sure to be usable count."
)
_HOST = LabelColumn("node", "Host")
_SLURM_NODE = LabelColumn("pod", "Slurm node", width=220)

_WAITING = (
    Table(
        "Partitions where jobs wait",
        f"{_USABLE} A node counts in each of its partitions. `squeue -t PD` gives the reasons.",
        (NAMESPACE, "partition"),
        (
            Column("Pending", slurm_gpus.WAITING, width=90),
            Column(
                "Usable GPUs",
                slurm_gpus.USABLE_BY_PARTITION,
                levels=(Level(PENDING_WHILE_FREE, "orange"),),
                width=110,
            ),
        ),
        limit=25,
        no_value="No job is reported waiting",
    ),
    Graph(
        "Pending jobs and usable GPUs",
        f"Both lines should not stay up together. {_USABLE}",
        (
            Line(slurm.PENDING.sum(), "pending jobs", "orange"),
            Line(slurm_gpus.USABLE.sum(), "usable GPUs", "green"),
        ),
        decimals=0,
        width=12,
    ),
)


def _each_gpu(query: Callable[[SlurmGpus], Query], *more: str) -> Query:
    """`catalog` chooses the page that a host links to."""
    return slurm_gpus.of_any_vendor(
        lambda gpus: query(gpus).max("namespace", "pod", "node", "device", *more).with_label("catalog", gpus.catalog)
    )


_FAULTY = _each_gpu(lambda gpus: gpus.faulty_undrained)
_SHARES = _each_gpu(lambda gpus: gpus.share_of_peers, "id", "user")

_HARMFUL = (
    Table(
        "Faulty GPUs on undrained nodes",
        "Slurm can still put jobs on these, or counts one that has vanished. Open the host to see the fault. "
        "From slurmctld, a node is listed only while the counts of states prove it open.",
        (_SLURM_NODE, _HOST, GPU),
        (Column("Faulty", _FAULTY, hidden=True),),
        limit=50,
        no_value="No fault is seen on an open Slurm node",
        width=10,
    ),
    Table(
        "GPUs furthest behind their job",
        "Utilization over ten minutes, against the median GPU of the same busy job. Near 100% is normal. Needs "
        "the exporter's job labels, or the syncer and jobs that have whole nodes.",
        (JOB_ID, "user", _HOST, GPU),
        (
            Column(
                "Of the median",
                _SHARES,
                color="orange",
                levels=(Level(STRAGGLER, "text"),),
                decimals=0,
                width=120,
            ),
        ),
        limit=10,
        lowest=True,
        no_value="No busy job's GPUs are known",
        width=14,
    ),
)

ROWS = (Row("Jobs waiting while GPUs are free", _WAITING), Row("GPUs that harm jobs", _HARMFUL))
