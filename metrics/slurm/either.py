"""What both sources report, under whichever name. Reduce these with `per`, which counts a Slurm cluster once."""

from dashgen import Metric, Selectable
from dashgen.metrics.slurm import jobs, nodes, scheduler
from dashgen.metrics.slurm import slurmctld as ctld


def _same_name(count: Metric) -> Selectable:
    """A name that both sources serve, from targets that have the marker of either."""
    return count.or_else(count.served_with(ctld.nodes.NOT_RESPONDING))


NODES_IDLE = _same_name(nodes.IDLE)
NODES_ALLOCATED = _same_name(nodes.ALLOCATED)
NODES_DOWN = _same_name(nodes.DOWN)
NODES_FAILING = _same_name(nodes.FAILING)
NODES_IN_MAINTENANCE = _same_name(nodes.IN_MAINTENANCE)
NODES_RESERVED = _same_name(nodes.RESERVED)
NODES_MIXED = nodes.MIXED.or_else(ctld.nodes.BY_STATE["mixed"])
NODES_COMPLETING = nodes.COMPLETING.or_else(ctld.nodes.COMPLETING)
NODES_NOT_RESPONDING = nodes.NOT_RESPONDING.or_else(ctld.nodes.NOT_RESPONDING)

GPUS = nodes.GPUS.or_else(ctld.nodes.GPUS)
GPUS_ALLOCATED = nodes.GPUS_ALLOCATED.or_else(ctld.nodes.GPUS_ALLOCATED)
CPUS = nodes.CPUS.or_else(ctld.nodes.CPUS)
CPUS_ALLOCATED = nodes.CPUS_ALLOCATED.or_else(ctld.nodes.CPUS_ALLOCATED)
CPUS_FREE = nodes.CPUS_FREE.or_else(ctld.nodes.CPUS_FREE)
MEMORY = nodes.MEMORY.or_else(ctld.nodes.MEMORY)
MEMORY_ALLOCATED = nodes.MEMORY_ALLOCATED.or_else(ctld.nodes.MEMORY_ALLOCATED)

PARTITION_GPUS = nodes.PARTITION_GPUS.or_else(ctld.partitions.GPUS)
PARTITION_CPUS = nodes.PARTITION_CPUS.or_else(ctld.partitions.CPUS)
PARTITION_CPUS_ALLOCATED = nodes.PARTITION_CPUS_ALLOCATED.or_else(ctld.partitions.CPUS_ALLOCATED)
PARTITION_MEMORY = nodes.PARTITION_MEMORY.or_else(ctld.partitions.MEMORY)
PARTITION_MEMORY_ALLOCATED = nodes.PARTITION_MEMORY_ALLOCATED.or_else(ctld.partitions.MEMORY_ALLOCATED)

# slurmctld's totals have the names of the syncer's counts by owner.
JOBS_RUNNING = jobs.RUNNING.or_else(jobs.RUNNING_BY_OWNER.served_with(ctld.jobs.HELD))
JOBS_PENDING = jobs.PENDING.or_else(jobs.PENDING_BY_OWNER.served_with(ctld.jobs.HELD))
JOBS_CONFIGURING = jobs.CONFIGURING.or_else(ctld.jobs.BY_STATE["configuring"])
JOBS_COMPLETING = jobs.COMPLETING.or_else(ctld.jobs.BY_STATE["completing"])
JOBS_SUSPENDED = jobs.SUSPENDED.or_else(ctld.jobs.BY_STATE["suspended"])
JOBS_COMPLETED = jobs.COMPLETED.or_else(ctld.jobs.BY_STATE["completed"])
JOBS_FAILED = jobs.FAILED.or_else(ctld.jobs.BY_STATE["failed"])
JOBS_CANCELLED = jobs.CANCELLED.or_else(ctld.jobs.BY_STATE["cancelled"])
JOBS_PREEMPTED = jobs.PREEMPTED.or_else(ctld.jobs.BY_STATE["preempted"])
JOBS_TIMED_OUT = jobs.TIMED_OUT.or_else(ctld.jobs.BY_STATE["timeout"])
JOBS_LOST_NODE = jobs.LOST_NODE.or_else(ctld.jobs.BY_STATE["node_failed"])

ACCOUNTING_QUEUE = scheduler.ACCOUNTING_QUEUE.or_else(ctld.scheduler.ACCOUNTING_QUEUE)
THREADS = scheduler.THREADS.or_else(ctld.scheduler.THREADS)
PASS_TIME = scheduler.PASS_TIME.or_else(ctld.scheduler.PASS_TIME)
MEAN_PASS_TIME = scheduler.MEAN_PASS_TIME.or_else(ctld.scheduler.MEAN_PASS_TIME)
MEAN_PASS_DEPTH = scheduler.MEAN_PASS_DEPTH.or_else(ctld.scheduler.MEAN_PASS_DEPTH)
BACKFILL_TIME = scheduler.BACKFILL_TIME.or_else(ctld.scheduler.BACKFILL_TIME)
MEAN_BACKFILL_TIME = scheduler.MEAN_BACKFILL_TIME.or_else(ctld.scheduler.MEAN_BACKFILL_TIME)
MEAN_BACKFILL_DEPTH = scheduler.MEAN_BACKFILL_DEPTH.or_else(ctld.scheduler.MEAN_BACKFILL_DEPTH)
SUBMITTED = scheduler.SUBMITTED.or_else(ctld.scheduler.SUBMITTED)
STARTED = scheduler.STARTED.or_else(ctld.scheduler.STARTED)
ENDED = scheduler.ENDED.or_else(ctld.scheduler.ENDED)
CANCELLED = scheduler.CANCELLED.or_else(ctld.scheduler.CANCELLED)
LAUNCH_FAULTS = scheduler.LAUNCH_FAULTS.or_else(ctld.scheduler.LAUNCH_FAULTS)
BACKFILLED = scheduler.BACKFILLED.or_else(ctld.scheduler.BACKFILLED)
BACKFILLED_TODAY = scheduler.BACKFILLED_TODAY.or_else(ctld.scheduler.BACKFILLED_TODAY)

# Any endpoint of slurmctld's but that of the owners, which is empty while the queue is.
CONTROLLER = ctld.nodes.NOT_RESPONDING.or_else(ctld.jobs.HELD, ctld.partitions.TOTAL, ctld.scheduler.ACCOUNTING_QUEUE)
ANY_SOURCE = ACCOUNTING_QUEUE.or_else(ctld.nodes.NOT_RESPONDING, ctld.jobs.HELD, ctld.partitions.TOTAL)
