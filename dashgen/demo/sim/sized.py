"""A fleet of any size, for the demo and the benchmarks."""

from collections.abc import Collection, Mapping, Sequence
from itertools import cycle

from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.declaration import DEVICES_PER_NODE, Allotment
from dashgen.demo.sim.exporters import EXPORTERS
from dashgen.demo.sim.fleet import SimulatedFleet
from dashgen.demo.sim.showcase import last_minute


def sized(
    devices: int,
    exporters: Sequence[str] | None = None,
    *,
    versions: Mapping[str, Sequence[str]] | None = None,
    fields: str = "default",
    clusters: Sequence[str] = ("",),
    cluster_label: str = "cluster",
    honor_labels: bool = False,
    end: float | None = None,
    span: float = 3600,
    step: float = 30,
    seed: int = 0,
    same_jobs: Collection[str] = (),
) -> SimulatedFleet:
    """A healthy fleet of exactly `devices`, by default with every exporter. Nodes take their `versions` in turn."""
    build = Builder(last_minute() if end is None else end, seed, cluster_label=cluster_label, honor_labels=honor_labels)
    build.same_jobs = same_jobs
    chosen = [EXPORTERS[name] for name in exporters or EXPORTERS]
    if not any(each.weight for each in chosen):  # they only report on other exporters' nodes
        chosen.insert(0, next(iter(EXPORTERS.values())))
    turns = {each.name: cycle((versions or {}).get(each.name) or [each.default_version]) for each in chosen}
    weights = {each.name: each.weight for each in chosen if each.weight}
    for build.cluster, in_cluster in zip(clusters, _split(devices, [1] * len(clusters)), strict=True):
        counts = dict(zip(weights, _split(in_cluster, list(weights.values())), strict=True))
        prefix = f"{build.cluster}-" if len(clusters) > 1 else ""
        parts = [
            (each, Allotment(build, counts.get(each.name, 0), turns[each.name], fields, prefix)) for each in chosen
        ]
        for exporter, allotment in parts:
            if allotment.devices:
                exporter.add_nodes(allotment)
        for exporter, allotment in parts:
            exporter.observe_nodes(allotment)
    return SimulatedFleet(tuple(build.targets), build.end, span, step)


def _split(total: int, weights: Sequence[int]) -> list[int]:
    """In whole nodes where there are enough; the first takes what is left over."""
    unit = DEVICES_PER_NODE if total >= DEVICES_PER_NODE * sum(weights) else 1
    spare = total // unit - len(weights)
    if spare < 0:
        return [int(index < total) for index in range(len(weights))]
    parts = [unit * (1 + spare * weight // sum(weights)) for weight in weights[1:]]
    return [total - sum(parts), *parts]
