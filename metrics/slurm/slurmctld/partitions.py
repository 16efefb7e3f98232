"""/metrics/partitions. A node counts in each of its partitions, so never add those up. A job counts in just one."""

from dashgen.metrics.slurm import scraping
from dashgen.metrics.slurm.slurmctld import groups
from dashgen.metrics.slurm.slurmctld.groups import CORE, FAULTY, GPUS_SINCE, UNCOUNTED
from dashgen.units import COUNT, MEBIBYTES

TOTAL = groups.detail.gauge("slurm_partitions", COUNT, "Partitions that are defined.", target=scraping.PARTITIONS)

_detail = groups.detail.but(target=scraping.PARTITIONS, labels=("partition",))
_gpus = _detail.but(group=CORE, since=GPUS_SINCE)

NODES = _detail.gauge("slurm_partition_nodes", COUNT, "Nodes in the partition.")
GPUS = _gpus.gauge(
    "slurm_partition_gpus",
    COUNT,
    f"GPUs on the partition's nodes. {UNCOUNTED}",
    valid="> 0",
    absent_when=groups.NO_ACCOUNTING,
)
CPUS = _detail.gauge("slurm_partition_cpus", COUNT, "CPUs on the partition's nodes.")
CPUS_FOR_JOBS = _detail.gauge("slurm_partition_nodes_cpus_efctv", COUNT, "CPUs on its nodes that jobs may have.")
CPUS_FREE = _detail.gauge("slurm_partition_nodes_cpus_idle", COUNT, "Unallocated CPUs on its nodes, closed or not.")
CPUS_ALLOCATED = _detail.gauge(
    "slurm_partition_nodes_cpus_alloc", COUNT, "CPUs on its nodes that any job holds.", since="26.05"
)
MEMORY = _detail.gauge("slurm_partition_nodes_mem_tot", MEBIBYTES, "Memory configured on its nodes.")
MEMORY_ALLOCATED = _detail.gauge("slurm_partition_nodes_mem_alloc", MEBIBYTES, "Memory there that any job holds.")
MEMORY_FOR_JOBS = _detail.gauge("slurm_partition_nodes_mem_avail", MEBIBYTES, "Memory there that jobs may have.")
MEMORY_FREE = _detail.gauge("slurm_partition_nodes_mem_free", MEBIBYTES, "Free memory by its nodes' kernels.")

NODES_BY_STATE = groups.counts(
    _detail,
    "slurm_partition_nodes",
    {
        "idle": "Nodes with no job; they may be drained or powered off.",
        "alloc": "Nodes whose CPUs are all taken.",
        "down": "Nodes marked down.",
        "drain": "The same as drained.",
        "cg": "Nodes that clean up after a job.",
        "fail": "Nodes flagged as failing.",
        "maint": "Nodes in a maintenance reservation.",
        "resv": "Nodes in a reservation.",
        "planned": groups.PLANNED,
        "no_resp": groups.NOT_RESPONDING,
        "powering_down": "Nodes that are shutting down.",
        "powering_up": "Nodes that are starting.",
        "reboot_requested": "Nodes that wait for a reboot.",
        **groups.NODE_STATES,
    },
)

JOBS = _detail.gauge("slurm_partition_jobs", COUNT, "Its jobs that have not ended; a waiting array is one.")
JOBS_GPUS = _gpus.gauge("slurm_partition_jobs_gpus_alloc", COUNT, f"GPUs that its own jobs hold. {UNCOUNTED}")
JOBS_CPUS = _detail.gauge("slurm_partition_jobs_cpus_alloc", COUNT, "CPUs that its own jobs hold.")
JOBS_MEMORY = _detail.gauge("slurm_partition_jobs_memory_alloc", MEBIBYTES, "Memory that its own jobs hold.")
JOBS_OVER_LIMIT = _detail.gauge(
    "slurm_partition_jobs_wait_part_node_limit",
    COUNT,
    "Wrong: besides jobs over its node limit, it counts jobs that wait for other reasons.",
    group=FAULTY,
)

JOBS_BY_STATE = {
    # vpenso's and SckyzO's exporters have these two names.
    **groups.counts(_detail.but(only_with=TOTAL, group=CORE), "slurm_partition_jobs", groups.QUEUED),
    **groups.counts(
        _detail,
        "slurm_partition_jobs",
        {
            "hold": groups.HELD,
            **groups.JOB_STATES,
            "min_job_nodes": "The highest minimum of nodes that a waiting job asks for.",
            "min_job_nodes_nohold": "The highest minimum of nodes, without held jobs.",
            "max_job_nodes": "The highest maximum of nodes that a waiting job asks for.",
            "max_job_nodes_nohold": "The highest maximum of nodes, without held jobs.",
        },
    ),
}
