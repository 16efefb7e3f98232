"""/metrics/jobs. Its running and pending jobs have names of the syncer's, and so are in slurm.jobs."""

from dashgen.metrics.slurm import scraping
from dashgen.metrics.slurm.slurmctld import groups
from dashgen.metrics.slurm.slurmctld.groups import GPUS_SINCE, UNCOUNTED
from dashgen.units import COUNT, MEBIBYTES

_detail = groups.detail.but(target=scraping.JOBS)

HELD = _detail.gauge("slurm_jobs_hold", COUNT, groups.HELD)
LISTED = _detail.gauge("slurm_jobs", COUNT, "Jobs still listed, with ended ones and each task of an array.")
GPUS = _detail.gauge("slurm_jobs_gpus_alloc", COUNT, f"GPUs that jobs hold. {UNCOUNTED}", since=GPUS_SINCE)
CPUS = _detail.gauge("slurm_jobs_cpus_alloc", COUNT, "CPUs that jobs hold; it may wrap at 65536.")
MEMORY = _detail.gauge("slurm_jobs_memory_alloc", MEBIBYTES, "Memory that jobs hold.")
NODES = _detail.gauge("slurm_jobs_nodes_alloc", COUNT, "Nodes with a job; 25.11 counts a node once for each job.")
# SckyzO/slurm_exporter has several of these names.
BY_STATE = groups.counts(_detail.but(only_with=HELD), "slurm_jobs", groups.JOB_STATES)
