"""GPUs that do no work."""

from dashgen import Alert, Runbook, Threshold
from dashgen.metrics.joins import slurm_gpus
from dashgen.metrics.slurm import history
from dashgen.rules import common
from dashgen.rules.slurm.steps import UNNAMED

SLURM_IDLE = Alert(
    "SlurmGPUsAllocatedButIdle",
    slurm_gpus.IDLE_COUNT.latest() > 0,
    severity="info",
    for_="25m",
    catalog="slurm",
    summary="Jobs hold {value} GPUs on Slurm node {node} without using them.",
    description="They have stayed below {threshold} utilization. Run squeue -w {node} in {namespace}; ask the owner.",
    unnamed=UNNAMED,
    runbook=Runbook(
        meaning="The node has more idle GPUs than Slurm has left unallocated. The threshold is the "
        "utilization below which a GPU is idle; the efficiency dashboard follows it too.",
        impact="The GPUs are paid for, and no other job can have them.",
        diagnose=(
            "squeue -w <node> -o '%i %u %M %b %j'",
            "srun --jobid <id> --overlap nvidia-smi  # or amd-smi monitor",
        ),
        remedy="End a forgotten interactive session or a hung job. Have jobs ask for only the GPUs that they use, and "
        "run long preprocessing as a job without GPUs.",
        source=common.OWN_THRESHOLD,
    ),
)

PENDING_WHILE_FREE = Alert(
    "SlurmJobsPendingWhileGPUsFree",
    (slurm_gpus.USABLE_BY_PARTITION.latest() >= Threshold(8)).only(history.WAITING.latest() > 0),
    severity="info",
    for_="25m",
    catalog="slurm",
    summary="Jobs wait in partition {partition} of {namespace} while {value} usable GPUs are free.",
    description="At least {threshold} have stayed free. Run squeue -t PD -p {partition} and read the reasons.",
    unnamed=UNNAMED,
    runbook=Runbook(
        meaning="The partition has pending jobs, and unallocated GPUs on nodes that are open, unreserved and free of "
        "GPU faults. From the syncer, it is silent if every pending job of the Slurm cluster waits for another job. "
        "From slurmctld, held jobs are left out, and only the GPUs that idle nodes are sure to have count as free. "
        "No other reason is exported, so jobs at a limit or in a closed partition count as waiting.",
        impact="GPUs stand still while people wait for them.",
        diagnose=(
            "squeue -h -t PD -p <partition> -o %r | sort | uniq -c  # the reasons",
            "sinfo -N -p <partition> -O nodelist,statelong,gresused,cpusstate",
        ),
        remedy="`Resources` or `Priority`: nodes are being gathered for a large job, and realistic time limits let "
        "backfill use them meanwhile; or the nodes have no CPU or memory left. A QOS or association limit: raise it, "
        "or offer a preemptible QOS.",
        source="The threshold, one eight-GPU node, and the duration are this project's choice.",
    ),
)
