"""Free GPUs that waiting jobs do not get, and GPUs that jobs should not get."""

from dashgen import Column, Graph, LabelColumn, Level, Line, Row, Table
from dashgen.dashboards.dcgm.parts import GPU
from dashgen.dashboards.slurm.parts import JOB_ID, NAMESPACE
from dashgen.metrics.joins import slurm_gpus
from dashgen.metrics.slurm import derived as slurm
from dashgen.rules.fleet.faults import STRAGGLER
from dashgen.rules.fleet.waste import PENDING_WHILE_FREE

_USABLE = "Usable GPUs are unallocated, on nodes that are open, unreserved and without a known GPU fault."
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
                slurm.by_partition(slurm_gpus.USABLE).or_zero(slurm_gpus.WAITING),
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
            Line(slurm_gpus.USABLE.sum().or_zero(slurm.GPUS.sum()), "usable GPUs", "green"),
        ),
        decimals=0,
        width=12,
    ),
)

_HARMFUL = (
    Table(
        "Faulty GPUs on undrained nodes",
        "Slurm can still put jobs on these, or counts one that has vanished. Open the host to see the fault. "
        "After a repair, a fatal XID stays here until dcgm-exporter restarts.",
        (_SLURM_NODE, _HOST, GPU),
        (Column("Faulty", slurm_gpus.FAULTY_UNDRAINED, hidden=True),),
        limit=50,
        link="dcgm-node",
        no_value="No fault is seen on an open Slurm node",
        width=10,
    ),
    Table(
        "GPUs furthest behind their job",
        "Utilization over ten minutes, against the median GPU of the same busy job. Near 100% is normal. Needs "
        "`hpc_job`, or jobs that have whole nodes.",
        (JOB_ID, "user", _HOST, GPU),
        (
            Column(
                "Of the median",
                slurm_gpus.SHARE_OF_JOB_PEERS,
                color="orange",
                levels=(Level(STRAGGLER, "text"),),
                decimals=0,
                width=120,
            ),
        ),
        limit=10,
        lowest=True,
        link="dcgm-node",
        no_value="No busy job's GPUs are known",
        width=14,
    ),
)

ROWS = (Row("Jobs waiting while GPUs are free", _WAITING), Row("GPUs that harm jobs", _HARMFUL))
