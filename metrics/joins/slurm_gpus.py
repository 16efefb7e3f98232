"""What Slurm has allocated, against what DCGM sees."""

from dashgen import LOOKBACK, Query, Threshold, units
from dashgen.metrics.dcgm import derived as dcgm
from dashgen.metrics.dcgm import usage, xid
from dashgen.metrics.joins.slurmd import POD, as_node, as_pod
from dashgen.metrics.slurm import derived as slurm
from dashgen.metrics.slurm import jobs
from dashgen.metrics.slurm.derived import JOB, NODE, SLURM

IDLE_BELOW = Threshold(0.05, maximum=1)
_CLAIM = (*POD, "hpc_job")


def _utilization(*more: str) -> Query:
    """For each GPU or MIG instance. The later join on a Slurm node's name drops the exporter's own pod."""
    whole, instances = usage.UTILIZATION, usage.ENGINE_ACTIVE.excluding(GPU_I_ID="")
    return whole.per_part(*POD, *more).otherwise(instances.per_part(*POD, *more))


UTILIZATION = _utilization()
# Allocated GPUs on nodes whose utilization DCGM reports.
WATCHED = slurm.GPUS_ALLOCATED.only(as_node(UTILIZATION.max(*POD)))
# A pod may hold a GPU that Slurm does not know, such as a bad one taken out of gres.conf. It counts as unallocated.
_UNALLOCATED = (as_node(UTILIZATION.count(*POD)) > slurm.GPUS).otherwise(slurm.GPUS) - slurm.GPUS_ALLOCATED
# Unallocated GPUs are idle too, so the allocated ones are the rest. A GPU with no reading is never taken for idle.
IDLE = as_node((UTILIZATION < IDLE_BELOW).count(*POD)) - _UNALLOCATED > 0

_JOB_GPUS = slurm.JOB_GPUS > 0


def _claims(unlabelled: Query) -> Query:
    """The job for each pod and `hpc_job` label, with the value 0. Without that label it comes from `unlabelled`."""
    labelled = (slurm.JOB_GPUS * 0).label_from("hpc_job", "id").max(*NODE, "hpc_job", carry=("id", "user"))
    return as_pod(labelled.otherwise(unlabelled.max(*NODE, carry=("id", "user"))), "hpc_job", carry=("id", "user"))


_ONLY_JOBS = _JOB_GPUS.only(_JOB_GPUS.count(*NODE).equals(1))
_IDLE_CLAIMED = (_utilization("hpc_job") < IDLE_BELOW).count(*_CLAIM) - _claims(_ONLY_JOBS * 0 + _UNALLOCATED)
IDLE_BY_JOB = (_IDLE_CLAIMED > 0).sum(*JOB, "user")

_RECENT = usage.UTILIZATION.over_time("avg", "10m")


def _share_of_peers(utilization: Query, *job: str) -> Query:
    """Each GPU's utilization over the median of its job, for jobs that are busy."""
    return utilization / (utilization.quantile(0.5, *job) > 0.5)


# Without `hpc_job`, which GPU is a job's is known only if it has the whole node.
_IN_JOBS = _RECENT.per_device(*_CLAIM) + _claims(_ONLY_JOBS.equals(slurm.GPUS) * 0).as_unit(units.RATIO)
SHARE_OF_JOB_PEERS = _share_of_peers(_IN_JOBS.max(*dcgm.GPU, *POD, "id", carry=("user",)), *JOB)

# A GPU that has fallen off the bus may have lost its other series, and its pod's name with them.
_HOLDERS = usage.MEMORY_USED.over_time("present", dcgm.XID_WINDOW).per(*dcgm.GPU, *POD)
_OPEN_PODS = as_pod(slurm.NODES.unless(slurm.CLOSED))
_FLAGS = [query for name, query in dcgm.FAULTS.items() if name != "fatal XID"]
_FAULTY = dcgm.FAULTS["fatal XID"].otherwise(*_FLAGS)
_NEW_FATAL_XID = dcgm.NEW_XIDS.having("xid", xid.any_of(xid.FATAL)).max(*dcgm.GPU)
_NEWLY_FAULTY = _NEW_FATAL_XID.otherwise(*_FLAGS)

# Pods with fewer GPUs than Slurm expects. That leaves out a GPU that was replaced, or taken out of Slurm.
_SHORT_PODS = usage.MEMORY_USED.per_part(*POD).count(*POD) < as_pod(slurm.GPUS)
_ONCE_HELD = usage.MEMORY_USED.over_time("present", LOOKBACK).per(*dcgm.GPU, *POD)
_LOST = _ONCE_HELD.unless(dcgm.DEVICES, on=dcgm.GPU).only(_SHORT_PODS)


def _undrained(faulty: Query) -> Query:
    return _HOLDERS.only(faulty).otherwise(_LOST).only(_OPEN_PODS)


FAULTY_UNDRAINED = _undrained(_FAULTY)
NEWLY_FAULTY_UNDRAINED = _undrained(_NEWLY_FAULTY)  # the XID gauge never clears by itself

_FAULTY_NODES = as_node(usage.MEMORY_USED.per(*dcgm.GPU, *POD).only(_FAULTY).count(*POD))
USABLE = slurm.GPUS_ON_OFFER.unless(_FAULTY_NODES)
_ONLY_DEPENDENCIES = slurm.PENDING <= jobs.DEPENDENT.per(SLURM)
WAITING = (slurm.PENDING_BY_OWNER.sum(*slurm.PARTITION) > 0).unless(_ONLY_DEPENDENCIES)
