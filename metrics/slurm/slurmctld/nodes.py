"""/metrics/nodes. It counts states, and gives no node's own. The names shared with the syncer are in slurm.nodes."""

from dashgen.metrics.slurm import scraping
from dashgen.metrics.slurm.slurmctld import groups
from dashgen.metrics.slurm.slurmctld.groups import CORE, FAULTY, GPUS_SINCE, UNCOUNTED
from dashgen.units import COUNT, MEBIBYTES

_detail = groups.detail.but(target=scraping.NODES)
_core = _detail.but(group=CORE)

TOTAL = _core.gauge("slurm_nodes", COUNT, "Nodes that Slurm knows, future and powered-off ones included.")
NOT_RESPONDING = _core.gauge("slurm_nodes_noresp", COUNT, groups.NOT_RESPONDING)
COMPLETING = _detail.gauge("slurm_nodes_completing", COUNT, "Nodes that clean up after a job.")
AWAITING_REBOOT = _detail.gauge("slurm_nodes_reboot_req", COUNT, "Nodes that wait for a reboot.")
PLANNED = _detail.gauge("slurm_nodes_planned", COUNT, groups.PLANNED, only_with=NOT_RESPONDING)
POWERING_UP = _detail.gauge("slurm_nodes_powering_up", COUNT, "Wrong: it counts the nodes powering down.", group=FAULTY)
BY_STATE = groups.counts(_detail, "slurm_nodes", groups.NODE_STATES, core=("mixed", "drained", "draining"))

_node = _detail.but(labels=("node",))
GPUS = _node.gauge(
    "slurm_node_gpus",
    COUNT,
    f"GPUs configured on the node. {UNCOUNTED}",
    group=CORE,
    since=GPUS_SINCE,
    valid="> 0",
    absent_when=groups.NO_ACCOUNTING,
)
GPUS_ALLOCATED = _node.gauge(
    "slurm_node_gpus_alloc", COUNT, "GPUs that jobs hold on the node.", group=CORE, since=GPUS_SINCE
)
CPUS = _node.gauge("slurm_node_cpus", COUNT, "CPUs configured on the node.", group=CORE)
CPUS_ALLOCATED = _node.gauge("slurm_node_cpus_alloc", COUNT, "CPUs that jobs hold on the node.", group=CORE)
CPUS_FOR_JOBS = _node.gauge("slurm_node_cpus_effective", COUNT, "CPUs of the node that jobs may have.")
CPUS_FREE = _node.gauge("slurm_node_cpus_idle", COUNT, "CPUs that no job holds, also on a closed node.")

# Slinky's older slurm-exporter has these names too.
_memory = _node.but(only_with=NOT_RESPONDING)
MEMORY = _memory.gauge("slurm_node_memory_bytes", MEBIBYTES, "Memory configured on the node, in MiB.", group=CORE)
MEMORY_ALLOCATED = _memory.gauge(
    "slurm_node_memory_alloc_bytes", MEBIBYTES, "Memory that jobs hold on the node, in MiB.", group=CORE
)
MEMORY_FOR_JOBS = _memory.gauge("slurm_node_memory_effective_bytes", MEBIBYTES, "Memory that jobs may have, in MiB.")
MEMORY_FREE = _memory.gauge("slurm_node_memory_free_bytes", MEBIBYTES, "Free memory by the node's kernel, in MiB.")
