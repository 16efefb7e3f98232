"""What slurmctld's endpoints have in common. They count nodes and jobs by the same states."""

from collections.abc import Collection, Mapping

from dashgen import Metric, Metrics, Unconfigured
from dashgen.metrics.slurm.exporter import EXPORTER
from dashgen.units import COUNT

GPUS_SINCE = "26.05"
UNCOUNTED = "It reads 0 unless AccountingStorageTRES lists gres/gpu."
NO_ACCOUNTING = Unconfigured(
    "Slurm does not account for GPUs",
    "If the cluster has GPUs, add gres/gpu to AccountingStorageTRES in slurm.conf. That needs slurmdbd.",
)

detail = Metrics(EXPORTER, group="slurmctld detail", source="SchedMD/slurm src/plugins/metrics/openmetrics")
CORE = "slurmctld core"
FAULTY = "slurmctld faulty"

NODE_STATES = {
    "mixed": "Nodes with a job and a free CPU; all their GPUs may be taken.",
    "drained": "Nodes with the drain flag and no job, down ones included.",
    "draining": "Nodes with the drain flag that still run a job.",
    "blocked": "Nodes that an exclusive topology allocation keeps empty.",
    "cloud": "Cloud nodes, on or off.",
    "dyn_future": "Dynamic nodes that stand for a future node.",
    "dyn_normal": "Nodes that registered dynamically.",
    "external": "Nodes with no slurmd of their own.",
    "future": "Nodes that are configured but do not exist yet.",
    "invalid_reg": "Nodes that registered with less than is configured.",
    "power_down": "Nodes that were asked to power down.",
    "power_up": "Nodes that were asked to power up.",
    "powered_down": "Nodes that are powered off.",
    "reboot_issued": "Nodes that were told to reboot.",
    "unknown": "Nodes not heard from since slurmctld started.",
}
PLANNED = "Idle nodes that backfill keeps for a job."
NOT_RESPONDING = "Nodes that slurmctld cannot reach, starting cloud nodes included."

HELD = "Held jobs; they count as pending too."
QUEUED = {"pending": "Waiting jobs, with held ones and each task of an array.", "running": "Jobs that run."}
# Slurm forgets an ended job after MinJobAge, so those counts fall by themselves and are no counters.
JOB_STATES = {
    "completing": "Jobs that are being cleaned up.",
    "configuring": "Jobs whose nodes are not ready yet.",
    "expediting": "Jobs marked for an expedited requeue.",
    "fed_requeued": "Jobs that a federation is requeueing.",
    "powerup_node": "Jobs that wait for nodes to power up.",
    "requeued": "Jobs that have the requeue flag now.",
    "resizing": "Jobs that are changing size.",
    "revoked": "Jobs that a sibling cluster has started.",
    "signaling": "Jobs that are being sent a signal.",
    "stageout": "Jobs that copy data out of a burst buffer.",
    "suspended": "Suspended jobs; they keep their GPUs.",
    "started": "Jobs still listed that do not wait, ended ones included.",
    "finished": "Jobs still listed that have ended in any way.",
    "completed": "Jobs still listed that ended normally.",
    "failed": "Jobs still listed that had a non-zero exit.",
    "cancelled": "Jobs still listed that were cancelled.",
    "preempted": "Jobs still listed that were preempted.",
    "timeout": "Jobs still listed that reached their time limit.",
    "deadline": "Jobs still listed that missed their deadline.",
    "outofmemory": "Jobs still listed that ran out of memory.",
    "node_failed": "Jobs still listed that a node failure ended.",
    "bootfail": "Jobs still listed whose node failed to boot.",
}


def counts(metrics: Metrics, prefix: str, states: Mapping[str, str], core: Collection[str] = ()) -> dict[str, Metric]:
    """A gauge for each state, by the end of its name."""
    return {
        state: (metrics.but(group=CORE) if state in core else metrics).gauge(f"{prefix}_{state}", COUNT, about)
        for state, about in states.items()
    }
