"""What Slurm has allocated, against what the GPUs' exporters see."""

from collections.abc import Callable

from dashgen import Query, Threshold, of_catalogs, recorded
from dashgen.metrics import amd
from dashgen.metrics.amd.partitions import undivided
from dashgen.metrics.dcgm import derived as dcgm
from dashgen.metrics.dcgm import devices
from dashgen.metrics.joins.slurm_vendor import SlurmGpus
from dashgen.metrics.joins.slurmd import POD, as_node
from dashgen.metrics.slurm import history
from dashgen.metrics.slurm.derived import JOB, NODE, PARTITION, SLURM
from dashgen.metrics.slurm.history import lately

IDLE_BELOW = Threshold(0.05, maximum=1)

DCGM = SlurmGpus(
    "dcgm",
    devices.INVENTORY,
    devices.BUSY.per_part("hpc_job").label_from("id", "hpc_job").max(*dcgm.PART, "id"),
    faults=dcgm.LASTING_FAULTS.otherwise(dcgm.NEW_ECC_ERRORS),
)

_UNHEALTHY = recorded("slurm_amd:unhealthy", amd.derived.UNHEALTHY, "GPUs that the exporter calls unhealthy.", carry=())
# A partition has no reliable load, so a divided GPU has no reading here and is never taken for idle.
_AMD_BUSY = undivided(amd.usage.UTILIZATION).per_device("job_id", carry=("job_user",))
AMD = SlurmGpus(
    "amd",
    amd.devices.INVENTORY,
    _AMD_BUSY.label_from("id", "job_id").label_from("user", "job_user").max("node", "device", "id", carry=("user",)),
    faults=_UNHEALTHY.latest(),
)
VENDORS = (DCGM, AMD)

# NVIDIA's alone, for extensions.
UTILIZATION = DCGM.utilization
SHARE_OF_JOB_PEERS = DCGM.share_of_peers
FAULTY_UNDRAINED = NEWLY_FAULTY_UNDRAINED = DCGM.faulty_undrained


def of_any_vendor(query: Callable[[SlurmGpus], Query]) -> Query:
    return of_catalogs({vendor.catalog: query(vendor) for vendor in VENDORS})


_COUNTED = of_any_vendor(lambda gpus: gpus.counted)
_ALLOCATED = lately(history.GPUS_ALLOCATED)
WATCHED = recorded("slurm_node:gpus_watched", _ALLOCATED.only(_COUNTED), "Allocated GPUs on nodes whose GPUs report.")

# A node may have a GPU that Slurm does not know, such as a bad one taken out of gres.conf. It counts as unallocated.
_REPORTING = of_any_vendor(lambda gpus: lately(gpus.counted))
_KNOWN = (lately(history.GPUS) > _REPORTING).otherwise(_REPORTING)
_UNALLOCATED = recorded("slurm_node:gpus_unallocated", _KNOWN - _ALLOCATED, "The GPUs that no job holds on each node.")


def _idle(gpus: SlurmGpus) -> Query:
    return as_node((gpus.utilization < IDLE_BELOW).count(*POD).or_zero(gpus.utilization.count(*POD)))


IDLE_COUNT = recorded(
    "slurm_node:gpus_idle",
    (of_any_vendor(_idle) - lately(_UNALLOCATED)).apply("clamp_min", 0),
    "Allocated GPUs that are idle: the idle ones less the unallocated. A GPU with no reading is never taken for idle.",
)
IDLE = IDLE_COUNT > 0


def _idle_in_jobs(gpus: SlurmGpus) -> Query:
    idle = gpus.in_jobs.having("id", "", negate=True) < IDLE_BELOW
    return idle.count(*POD, "id", "user").label_from("node", "pod").max(*NODE, "id", "user")


_TRACED = of_any_vendor(_idle_in_jobs)
_OF_SOLE_JOB = (lately(history.SOLE_JOB.having("id", "", negate=True)) * 0 + IDLE).max(*NODE, "id", "user")
IDLE_BY_JOB = recorded(
    "slurm_job:gpus_idle",
    _TRACED.otherwise(_OF_SOLE_JOB.unless(_TRACED, on=NODE)).sum(*JOB, "user"),
    "Idle GPUs whose job is certain: the exporter names it, or the node has just one job with GPUs.",
)

_FAULTY_NODES = of_any_vendor(lambda gpus: gpus.faulty_nodes)
_FREE = lately(history.GPUS) - _ALLOCATED
USABLE = recorded(
    "slurm_node:gpus_usable",
    _FREE.only(history.WITHHELD.equals(0)).unless(_FAULTY_NODES).or_zero(_FREE.only(history.WITHHELD)),
    "Unallocated GPUs on nodes that are known to be on offer, and have no faulty GPU.",
)
# slurmctld does not say which partitions a node is in, so a faulty node is taken to be in each.
_ON_IDLE_NODES = history.IDLE_NODES_GPUS
_ON_IDLE_FAULTY_NODES = lately(history.GPUS).only(_FAULTY_NODES).only(_ALLOCATED.equals(0)).sum(SLURM)
USABLE_BY_PARTITION = recorded(
    "slurm_partition:gpus_usable",
    (lately(history.STATES).max(*NODE, "partition") * 0 + USABLE)
    .sum(*PARTITION)
    .otherwise((_ON_IDLE_NODES - _ON_IDLE_FAULTY_NODES).otherwise(_ON_IDLE_NODES).apply("clamp_min", 0)),
    "The usable GPUs of each partition; from slurmctld, the fewest that it can have.",
)
WAITING = history.WAITING > 0
