"""How a device's exporter knows a Slurm node: as the slurmd pod of the same name, or else as the host of that name."""

from dashgen import Query
from dashgen.metrics.slurm import EXPORTER, derived, history

POD = ("namespace", "pod")


def as_pod(per_node: Query, *more: str, carry: tuple[str, ...] = ()) -> Query:
    """A query on Slurm nodes, keyed by their pods."""
    return per_node.label_from("pod", "node").max(*POD, *more, carry=carry)


def as_node(per_pod: Query) -> Query:
    """A query on pods, keyed as Slurm nodes."""
    return per_pod.label_from("node", "pod").max(*derived.NODE)


SLURMD_PODS = as_pod(history.NODES_SEEN)


def without_slurmd_pods(held: Query) -> Query:
    """A slurmd pod holds its GPUs even with no job. The result still works at a site that has no Slurm."""
    others = held.unless(SLURMD_PODS)
    if "node" in held.labels:  # Slinky's DaemonSets name each Slurm node after its host
        others = others.unless(history.NODES_SEEN)
    return held.depending(lambda context: others if context.site.runs(EXPORTER.name) else held)


def slurm_nodes_of(hosts: Query) -> Query:
    """0 for each `node` whose name, with or without its domain, is that of a Slurm node, which becomes its `pod`."""
    listed = history.NODES_SEEN.label_from("pod", "node").max(*POD)
    certain = listed.only(listed.count("pod").equals(1)).max("pod", carry=("namespace",))
    exact = hosts.label_from("pod", "node").max("node", "pod")
    short = hosts.label_from("pod", "node", {"([^.]*).*": "$1"}).max("node", "pod")
    return (exact.otherwise(short) * certain * 0).top(1, "node").max("node", carry=POD)
