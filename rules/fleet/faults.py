"""GPUs that harm Slurm's jobs. `node` is the host, as in the vendor's own alerts, and `pod` the Slurm node."""

from dashgen import Alert, Query, Runbook, Threshold, held
from dashgen.metrics.dcgm.derived import ECC_WINDOW
from dashgen.metrics.joins import slurm_gpus
from dashgen.metrics.joins.slurm_vendor import SlurmGpus
from dashgen.metrics.slurm import jobs
from dashgen.rules.amd import steps as amd_steps
from dashgen.rules.dcgm import steps
from dashgen.rules.slurm.steps import UNNAMED


def _not_drained(name: str, gpus: SlurmGpus, faults: str, diagnose: tuple[str, ...]) -> Alert:
    return Alert(
        name,
        gpus.faulty_undrained,
        severity="warning",
        for_="10m",
        catalog=gpus.catalog,
        summary="Slurm node {pod} takes jobs although GPU {device} of {node} is faulty.",
        description="New jobs can fail on it. In {namespace}: scontrol update nodename={pod} state=drain reason=gpu",
        unnamed={"namespace": UNNAMED["namespace"]},
        runbook=Runbook(
            meaning=f"The GPU {faults}, or is lost while Slurm still counts it; and Slurm has neither drained nor "
            "downed the node. slurmctld gives no node's state, so from that source the alert fires only while its "
            "counts prove the node open: none is draining, failing or in maintenance, and the node has a job or none "
            "is drained or down.",
            impact="A node whose jobs fail at once is free again at once, so it can fail much of the queue.",
            diagnose=("scontrol show node <pod>", "squeue -w <pod>", *diagnose),
            remedy="Run `scontrol update nodename=<pod> state=drain reason=gpu`, then follow the runbook of the GPU's "
            "own alert. If a health check should have drained the node, find out why it did not.",
            source="No threshold. Ten minutes, which let a health check act first, are this project's choice.",
        ),
    )


def _with_account(query: Query) -> Query:
    """The job's account, where the syncer gives it. It is looked up only for a site with teams."""
    accounts = jobs.GPUS.latest().per("namespace", "id", carry=("account",), merge="group").top(1, "namespace", "id")
    owned = (query * accounts).otherwise(query)
    return query.derive(
        lambda context, wanted: (owned if "account" in wanted else query).lower(context, wanted),
        carry=(*query.carry, "account"),
    )


def _straggler(name: str, gpus: SlurmGpus, job_label: str, diagnose: tuple[str, ...]) -> Alert:
    lagging = gpus.share_of_peers < Threshold(0.5, maximum=1)
    about = "GPUs that are far less busy than their job."
    return Alert(
        name,
        _with_account(held(f"slurm_{gpus.catalog}:lagging", lagging, gpus.reporting, about)),
        severity="info",
        for_="15m",
        catalog=gpus.catalog,
        workload="id",
        summary="GPU {device} of {node} lags the other GPUs of Slurm job {id}.",
        description="It is {value} as busy as their median, which is below {threshold}. Check its clocks and links; "
        "the job is {user}'s, on {pod}.",
        unnamed={"user": "an unknown user"},
        runbook=Runbook(
            meaning="Over ten minutes this GPU was far less busy than the median GPU of its job, which was over 50% "
            f"busy. GPUs are matched to jobs by `{job_label}`, or where the syncer shows that one job has the whole "
            "node. A GPU that is slow but always busy does not show here; the alert on throttling finds the usual "
            "cause of that.",
            impact="A synchronous job runs at the pace of its slowest GPU. In any other, this GPU is partly wasted.",
            diagnose=("scontrol show job -d <id>", *diagnose),
            remedy="If the same GPU lags in different jobs, drain its node and test it. Otherwise ask the owner about "
            "uneven shards, a starved data loader, or ranks with different roles.",
            source="The threshold and durations are this project's choice.",
        ),
    )


NOT_DRAINED = _not_drained(
    "SlurmFaultyGPUNotDrained",
    slurm_gpus.DCGM,
    "has a fatal XID that dcgm-exporter still shows, a failed row remap, too many SRAM errors or an uncorrected "
    f"memory error within {ECC_WINDOW}",
    (steps.KERNEL_LOG, "nvidia-smi -q -i <device>"),
)
STRAGGLER = _straggler(
    "SlurmJobStraggler",
    slurm_gpus.DCGM,
    "hpc_job",
    ("nvidia-smi -q -d CLOCK,PERFORMANCE -i <device>", *steps.NVLINK_COUNTERS),
)
AMD_NOT_DRAINED = _not_drained(
    "SlurmFaultyAMDGPUNotDrained", slurm_gpus.AMD, "is unhealthy", (amd_steps.KERNEL_LOG, *amd_steps.ECC)
)
AMD_STRAGGLER = _straggler("SlurmAMDJobStraggler", slurm_gpus.AMD, "job_id", ("amd-smi metric -g <device>",))
