"""A Slurm node is a slurmd pod of the same name, which is how a device's exporter knows it."""

from dashgen import LOOKBACK, Query
from dashgen.metrics.slurm import EXPORTER, derived

POD = ("namespace", "pod")


def as_pod(per_node: Query, *more: str, carry: tuple[str, ...] = ()) -> Query:
    """A query on Slurm nodes, keyed by their pods."""
    return per_node.label_from("pod", "node").max(*POD, *more, carry=carry)


def as_node(per_pod: Query) -> Query:
    """A query on pods, keyed as Slurm nodes."""
    return per_pod.label_from("node", "pod").max(*derived.NODE)


# Past samples keep the pods known while the syncer is down.
SLURMD_PODS = as_pod(derived.GPUS.otherwise(derived.GPUS.over_time("last", LOOKBACK, step="15m")))


def without_slurmd_pods(held: Query) -> Query:
    """A slurmd pod holds its GPUs even with no job. The result still works at a site that has no Slurm."""
    others = held.unless(SLURMD_PODS)
    return held.depending(lambda context: others if context.site.runs(EXPORTER.name) else held)
