"""The devices of each workload, whichever exporter or scheduler knows who holds them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from dashgen import Catalog, HelperSeries, Query, Selectable, first_of, recorded, with_workload
from dashgen.metrics import dcgm, hami, neuron, slurm
from dashgen.metrics.hami import monitor
from dashgen.metrics.hami.derived import SLICE, labelled
from dashgen.metrics.joins import slurm_gpus
from dashgen.metrics.neuron import runtime

POD = ("namespace", "pod")
PLACE = ("node", "device")
_JOB = "id"

_NEURON_PODS = recorded(
    "neuron_node:holders",
    runtime.MEMORY.excluding(pod="|None").per(*POD, "node", merge="group"),
    "The pods that have a runtime on each node.",
    carry=(),
)


@dataclass(frozen=True)
class Holding:
    """What one exporter or scheduler knows of who holds which device.

    Under Slurm its queries have the job's `id`, and `pod` is the Slurm node.
    """

    catalog: str  # whose signals and node page describe the devices
    holders: Query  # has `namespace`, `pod` and `node`, and `device` where the catalog's signals have the same
    busy: Query  # each holder's utilization of each device; it need not follow the pickers for namespace and pod
    mean_busy: Query  # the same over the time range, while it was held

    @property
    def owner(self) -> tuple[str, ...]:
        return (*POD, _JOB) if _JOB in self.holders.labels else POD


def _of_helper_series(catalog: str, holders: Query, busy: HelperSeries) -> Holding:
    return Holding(catalog, holders, busy, busy.past("avg", "$__range"))


def _neuron() -> Holding:
    """Runtimes hold cores, and every runtime lists every core, so those with memory are its own."""
    cores = runtime.CORE_UTILIZATION.excluding(pod="|None").per(*POD, *neuron.derived.CORE, "runtime_tag")
    held = cores.only(neuron.derived.HELD_CORES).ignoring_variables(*POD).max(*POD, *neuron.derived.CORE)

    def named(query: Query) -> Query:
        return query.label_from("device", "neuroncore", {"(.*)": "core $1"})

    return Holding(neuron.CATALOG.name, _NEURON_PODS, named(held), named(held.over_time("avg", "$__range")))


def _hami(catalog: str) -> Holding:
    inventory = hami.devices.INVENTORY
    assert inventory.holders is not None

    def on_devices(containers: Selectable, devices: Query) -> Query:
        """Of a pod's containers on one device, the busiest."""
        return labelled(containers.per(*SLICE).ignoring_variables("pod"), devices, *PLACE)

    busy = monitor.CONTAINER_UTILIZATION
    return Holding(
        catalog,
        inventory.described(inventory.holders),
        on_devices(busy, inventory.info),
        on_devices(busy.over_time("avg", "$__range"), inventory.info.past("last", "$__range")),
    )


def holdings(catalogs: Sequence[Catalog]) -> Iterator[Holding]:
    """Where two name the same pod on a device, the first counts: HAMi knows a pod's own part of a shared GPU."""
    if hami.CATALOG in catalogs:
        yield _hami((dcgm.CATALOG if dcgm.CATALOG in catalogs else hami.CATALOG).name)
    for catalog in catalogs:
        inventory = catalog.inventory
        if inventory is None or inventory.holders is None or inventory.utilization is None:
            continue
        if {*POD, *PLACE} <= set(inventory.holders.labels) & set(inventory.utilization.labels):
            yield _of_helper_series(catalog.name, inventory.holders, inventory.utilization)
    if neuron.CATALOG in catalogs:
        yield _neuron()
    for gpus in slurm_gpus.VENDORS if slurm.CATALOG in catalogs else ():
        if any(catalog.exporter is gpus.exporter for catalog in catalogs):
            in_a_job = gpus.in_jobs.having(_JOB, "", negate=True)
            yield _of_helper_series(gpus.catalog, in_a_job, in_a_job)


def workload_pods(sources: Sequence[Holding]) -> HelperSeries:
    """Pickers can list its labels over any time range without reading a sample."""

    def union(owner: tuple[str, ...], name: Callable[[Query], Query]) -> list[Query]:
        held = [each.holders.aggregate("group", (*owner, "node")) for each in sources if each.owner == owner]
        return [name(first_of(held))] if held else []

    found = [*union(POD, with_workload), *union((*POD, _JOB), lambda jobs: jobs.label_from("workload", _JOB))]
    about = "Each workload's pods, and each Slurm job's nodes."
    return recorded("workload:pods", first_of(found), about).in_fleet_file()
