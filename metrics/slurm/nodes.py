"""Nodes and partitions, and what Slurm has allocated of them. Allocated is not busy."""

from dashgen.metrics.slurm.exporter import core, documented
from dashgen.units import COUNT, MEBIBYTES, NONE

STATE = core.info(
    "slurm_node_state",
    "A state or flag that the node has; it can have several.",
    labels=("node", "partition", "state"),
    valid="> 0",
)

TOTAL = documented.gauge("slurm_nodes_total", COUNT, "Nodes that Slurm knows.")
IDLE = core.gauge("slurm_nodes_idle", COUNT, "Nodes with no job; they may be drained.")
ALLOCATED = core.gauge("slurm_nodes_alloc", COUNT, "Nodes that jobs hold whole.")
MIXED = documented.gauge("slurm_nodes_mix", COUNT, "Nodes that jobs hold in part.")
DOWN = core.gauge("slurm_nodes_down", COUNT, "Nodes marked down.")
DRAINED = core.gauge("slurm_nodes_drain", COUNT, "Nodes that a drain has closed to new jobs.")
COMPLETING = documented.gauge("slurm_nodes_comp", COUNT, "Nodes that clean up after a job.")
NOT_RESPONDING = documented.gauge("slurm_nodes_not_responding", COUNT, "Nodes that slurmctld cannot reach.")
IN_ERROR = documented.gauge("slurm_nodes_err", COUNT, "Nodes in the error state.")
FAILING = documented.gauge("slurm_nodes_fail", COUNT, "Nodes flagged as failing.")
IN_MAINTENANCE = documented.gauge("slurm_nodes_maint", COUNT, "Nodes in a maintenance reservation.")
RESERVED = documented.gauge("slurm_nodes_resv", COUNT, "Nodes in a reservation.")

_core, _node = core.but(labels=("node",)), documented.but(labels=("node",))
GPUS = _core.gauge("slurm_node_gpu_total", COUNT, "GPUs configured on the node.")
GPUS_ALLOCATED = _core.gauge("slurm_node_gpu_alloc", COUNT, "GPUs that jobs hold on the node.")
GPUS_FREE = _core.gauge("slurm_node_gpu_idle", COUNT, "GPUs that no job holds on the node.")
CPUS = _node.gauge("slurm_node_cpu_total", COUNT, "CPUs configured on the node.")
CPUS_ALLOCATED = _node.gauge("slurm_node_cpu_alloc", COUNT, "CPUs that jobs hold on the node.")
CPUS_FREE = _node.gauge("slurm_node_cpu_idle", COUNT, "CPUs that no job holds on the node.")
MEMORY = _node.gauge("slurm_node_mem_total", MEBIBYTES, "Memory configured on the node.")
MEMORY_ALLOCATED = _node.gauge("slurm_node_mem_alloc", MEBIBYTES, "Memory that jobs hold on the node.")
DRAIN_TIME = _node.gauge(
    "slurm_node_drain_time",
    NONE,
    "When or for how long the node was drained; which is not known.",
    absent_when="no node is drained",
)

# A node can be in several partitions, so these must never be added up.
_partition = documented.but(labels=("partition",))
PARTITION_GPUS = _partition.gauge("slurm_partition_gpu_total", COUNT, "GPUs configured in the partition.")
PARTITION_GPUS_ALLOCATED = _partition.gauge("slurm_partition_gpu_alloc", COUNT, "GPUs that jobs hold in the partition.")
PARTITION_GPUS_FREE = _partition.gauge("slurm_partition_gpu_idle", COUNT, "GPUs that no job holds in the partition.")
PARTITION_CPUS = _partition.gauge("slurm_partition_cpu_total", COUNT, "CPUs configured in the partition.")
PARTITION_CPUS_ALLOCATED = _partition.gauge("slurm_partition_cpu_alloc", COUNT, "CPUs that jobs hold in the partition.")
PARTITION_CPUS_FREE = _partition.gauge("slurm_partition_cpu_idle", COUNT, "CPUs that no job holds in the partition.")
PARTITION_MEMORY = _partition.gauge("slurm_partition_mem_total", MEBIBYTES, "Memory configured in the partition.")
PARTITION_MEMORY_ALLOCATED = _partition.gauge(
    "slurm_partition_mem_alloc", MEBIBYTES, "Memory that jobs hold in the partition."
)
