"""GPUs that harm jobs. `node` is the host, as in DCGM's alerts, and `pod` the Slurm node."""

from dashgen import Alert, Runbook, Threshold
from dashgen.metrics.dcgm.derived import XID_WINDOW
from dashgen.metrics.joins import slurm_gpus
from dashgen.rules.dcgm import steps

NOT_DRAINED = Alert(
    "SlurmFaultyGPUNotDrained",
    slurm_gpus.NEWLY_FAULTY_UNDRAINED,
    severity="warning",
    for_="10m",
    catalog="dcgm",
    summary="Slurm node {pod} takes jobs although GPU {device} of {node} is faulty.",
    description="New jobs can fail on it. In {namespace}: scontrol update nodename={pod} state=drain reason=gpu",
    runbook=Runbook(
        meaning="DCGM reports a fatal XID, an uncorrected memory error, a failed row remap or too many SRAM errors, "
        "or has lost a GPU that Slurm still counts; and Slurm has neither drained nor downed the node. An XID counts "
        f"for {XID_WINDOW}, since the exporter keeps the code after a repair; the efficiency dashboard lists the GPU "
        "for as long as the code stands.",
        impact="A node whose jobs fail at once is free again at once, so it can fail much of the queue.",
        diagnose=("scontrol show node <pod>", "squeue -w <pod>", steps.KERNEL_LOG, "nvidia-smi -q -i <device>"),
        remedy="Run `scontrol update nodename=<pod> state=drain reason=gpu`, then follow the runbook of the GPU's own "
        "alert. If a health check should have drained the node, find out why it did not.",
        source="No threshold. Ten minutes, which let a health check act first, are this project's choice.",
    ),
)

STRAGGLER = Alert(
    "SlurmJobStraggler",
    slurm_gpus.SHARE_OF_JOB_PEERS < Threshold(0.5, maximum=1),
    severity="info",
    for_="15m",
    catalog="dcgm",
    summary="GPU {device} of {node} lags the other GPUs of Slurm job {id}.",
    description="It is {value} as busy as their median, which is below {threshold}. Check its clocks and links; "
    "the job is {user}'s, on {pod}.",
    runbook=Runbook(
        meaning="Over ten minutes this GPU was far less busy than the median GPU of its job, which was over 50% busy. "
        "GPUs are matched to jobs by `hpc_job`, or where one job has the whole node. A GPU that is slow but always "
        "busy does not show here; `GPUThrottled` finds the usual cause of that.",
        impact="A synchronous job runs at the pace of its slowest GPU. In any other job, this GPU is partly wasted.",
        diagnose=(
            "scontrol show job -d <id>",
            "nvidia-smi -q -d CLOCK,PERFORMANCE -i <device>",
            *steps.NVLINK_COUNTERS,
        ),
        remedy="If the same GPU lags in different jobs, drain its node and test it. Otherwise ask the owner about "
        "uneven shards, a starved data loader, or ranks with different roles.",
        source="The threshold and durations are this project's choice.",
    ),
)
