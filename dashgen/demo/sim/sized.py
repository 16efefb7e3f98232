"""A fleet of any size, for the demo and the benchmarks."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle

from dashgen.demo.sim import dcgm_names, gpu, hami_names, neuron, npu
from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.fleet import SimulatedFleet
from dashgen.demo.sim.hami import SharedNode
from dashgen.demo.sim.machine import Machine
from dashgen.demo.sim.showcase import last_minute

# Neuron Monitor has one set of names, so its choices are kinds of instance.
VERSIONS = {
    "dcgm": dcgm_names.VERSIONS,
    "ascend": npu.VERSIONS,
    "neuron": tuple(neuron.INSTANCE_TYPES),
    "slurm": (),
    "hami": hami_names.VERSIONS,
}
DEFAULT_VERSIONS = {"dcgm": ("4.5",), "ascend": ("7.3",), "neuron": ("trn1",), "hami": ("2.10",)}
WEIGHTS = {"dcgm": 3, "ascend": 2, "neuron": 2, "slurm": 2, "hami": 1}  # how the devices are shared out


def sized(
    devices: int,
    exporters: Sequence[str] = tuple(VERSIONS),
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
) -> SimulatedFleet:
    """A healthy fleet of exactly `devices`. An exporter's nodes take its `versions` in turn.

    Slurm's and HAMi's nodes have NVIDIA GPUs, which DCGM also reports if it is among the exporters.
    """
    end = last_minute() if end is None else end
    build = Builder(end, seed, cluster_label=cluster_label, honor_labels=honor_labels)
    chosen = {name: cycle(each) for name, each in {**DEFAULT_VERSIONS, **(versions or {})}.items()}
    for cluster, in_cluster in zip(clusters, _split(devices, [1] * len(clusters)), strict=True):
        build.cluster = cluster
        pools = _Pools(build, chosen, fields, "dcgm" in exporters, f"{cluster}-" if len(clusters) > 1 else "")
        adders = {
            "dcgm": pools.dcgm,
            "ascend": pools.ascend,
            "neuron": pools.neuron,
            "slurm": pools.slurm,
            "hami": pools.hami,
        }
        for exporter, count in zip(exporters, _split(in_cluster, [WEIGHTS[name] for name in exporters]), strict=True):
            if count:
                adders[exporter](count)
    return SimulatedFleet(tuple(build.targets), end, span, step)


def _split(total: int, weights: Sequence[int]) -> list[int]:
    """In whole nodes where there are enough; the first takes what is left over."""
    unit = 8 if total >= 8 * sum(weights) else 1
    spare = total // unit - len(weights)
    if spare < 0:
        return [int(index < total) for index in range(len(weights))]
    parts = [unit * (1 + spare * weight // sum(weights)) for weight in weights[1:]]
    return [total - sum(parts), *parts]


class _Pools:
    def __init__(
        self, build: Builder, versions: Mapping[str, Iterator[str]], fields: str, dcgm: bool, prefix: str
    ) -> None:
        self._build, self._versions, self._fields, self._dcgm, self._prefix = build, versions, fields, dcgm, prefix

    def _nodes(self, kind: str, devices: int) -> Iterator[tuple[str, int, int]]:
        """Each node's name, devices and job size."""
        for number, first in enumerate(range(0, devices, 8)):
            count = min(8, devices - first)
            yield f"{self._prefix}{kind}-{number + 1:02}", count, min(count, 4 if number % 4 == 1 else 8)

    def _watch(self, machine: Machine, model: gpu.GpuModel = gpu.H100) -> None:
        if self._dcgm:
            version = next(self._versions["dcgm"])
            # DCGM 3 does not know Hopper's NVLink error fields.
            older = model is gpu.H100 and not dcgm_names.since(version, "4.5")
            self._build.dcgm(machine, model=gpu.A100 if older else model, version=version, fields=self._fields)

    def dcgm(self, devices: int) -> None:
        for name, count, job_size in self._nodes("gpu", devices):
            self._watch(self._build.machine(name, count, job_size=job_size))

    def ascend(self, devices: int) -> None:
        for name, count, job_size in self._nodes("npu", devices):
            self._build.ascend(
                self._build.machine(name, count, job_size=job_size), version=next(self._versions["ascend"])
            )

    def neuron(self, devices: int) -> None:
        number = 0
        while devices:
            family, number = next(self._versions["neuron"]), number + 1
            kind = neuron.INSTANCE_TYPES[family]
            machine = self._build.machine(f"{self._prefix}{family}-{number:02}", min(kind.devices, devices))
            self._build.neuron(machine, kind, kubernetes_labels=True)
            devices -= machine.devices

    def slurm(self, devices: int) -> None:
        nodes = self._nodes("slurm", devices)
        workers = [self._build.slurm_worker(name, "gpu", count, job_size=size) for name, count, size in nodes]
        for worker in workers:
            self._watch(worker)
        self._build.slurm(f"{self._prefix}syncer", workers)

    def hami(self, devices: int) -> None:
        nodes = [
            SharedNode(self._build.machine(name, count, job_size=1, shares=3, busy=0.7))
            for name, count, _ in self._nodes("shared", devices)
        ]
        for node in nodes:
            self._watch(node.machine, node.model)
        self._build.hami(f"{self._prefix}scheduler", nodes, hami_names.Release(next(self._versions["hami"])))
