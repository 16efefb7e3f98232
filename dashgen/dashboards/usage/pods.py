"""What pods hold, by each exporter that names them. A shared or divided device is split among its holders."""

from functools import partial, reduce
from typing import NamedTuple

from dashgen import (
    BRIDGED_GAP,
    Alert,
    Catalog,
    DeviceInventory,
    ExporterHealth,
    HelperSeries,
    Query,
    first_of,
    recorded,
)
from dashgen.dashboards.usage.by_node import (
    BY_OWNER,
    POD_RULES,
    held_devices,
    idle_devices,
    if_running,
    or_vacant,
    threshold_of,
)
from dashgen.metrics import amd, ascend, dcgm
from dashgen.metrics.hami import derived as hami
from dashgen.metrics.hami import devices as hami_devices
from dashgen.metrics.hami import monitor, scheduler
from dashgen.metrics.joins import without_slurmd_pods
from dashgen.metrics.kubernetes import derived as kubernetes
from dashgen.metrics.kubernetes import history, resources
from dashgen.metrics.neuron import derived as neuron
from dashgen.metrics.neuron import runtime
from dashgen.metrics.slurm.history import NODES_SEEN
from dashgen.rules.amd.availability import ALLOCATED_BUT_IDLE as AMD_IDLE
from dashgen.rules.ascend.availability import ALLOCATED_BUT_IDLE as ASCEND_IDLE
from dashgen.rules.dcgm.availability import ALLOCATED_BUT_IDLE as DCGM_IDLE
from dashgen.rules.neuron.workloads import IDLE as NEURON_IDLE_BELOW


class _Usage(NamedTuple):
    held: HelperSeries
    idle: HelperSeries


def _by_owner(per_holder: Query) -> Query:
    return without_slurmd_pods(per_holder.sum(*BY_OWNER, "pod")).sum(*BY_OWNER)


def _of_inventory(catalog: Catalog, health: ExporterHealth, alert: Alert) -> _Usage:
    inventory, name, share = catalog.inventory, catalog.name, SHARES[catalog.name]
    assert inventory and inventory.utilization is not None
    held = held_devices(name, or_vacant(_by_owner(share), health.targets.seen_now().max("node")))
    idle = _by_owner(share.only(inventory.utilization < threshold_of(alert)))
    return _Usage(held, idle_devices(name, idle.otherwise(held.max(*BY_OWNER).apply("clamp_max", 0))))


def equal_shares(inventory: DeviceInventory, *device: str) -> Query:
    assert inventory.holders is not None
    holders = inventory.holders.aggregate("group", (*device, "namespace", "pod"), inventory.holders.carry)
    return holders / holders.count(*device)


# The part of its device that each pod holds.
SHARES = {
    "dcgm": dcgm.derived.RECORDED_SHARE,
    "amd": amd.devices.INVENTORY.described(amd.devices.HOLDER_SHARE),
    "ascend": equal_shares(ascend.devices.INVENTORY, "node", "device"),
}
_DCGM = _of_inventory(dcgm.CATALOG, dcgm.devices.HEALTH, DCGM_IDLE)
_AMD = _of_inventory(amd.CATALOG, amd.devices.HEALTH, AMD_IDLE)
_ASCEND = _of_inventory(ascend.CATALOG, ascend.devices.HEALTH, ASCEND_IDLE)


def _neuron() -> _Usage:
    """A runtime holds the cores on which it has memory."""
    core = (*neuron.CORE, "runtime_tag")
    per_core = neuron.DEVICES.count("node", "model") / runtime.CORE_UTILIZATION.per(*neuron.CORE).count("node")
    about = "The part of a device that one core is."
    share = recorded("usage_neuron:core_share", per_core, about).in_fleet_file(POD_RULES)
    cores = neuron.owned(runtime.CORE_UTILIZATION, *core)

    def devices(chosen: Query) -> Query:
        counted = chosen.only(neuron.CORE_BYTES > 0, on=core).count("node", "namespace")
        return (counted * share.max("node", carry=("model",))).max(*BY_OWNER)

    held = held_devices("neuron", or_vacant(devices(cores), neuron.NODES))
    idle = devices(cores < NEURON_IDLE_BELOW).otherwise(held.max(*BY_OWNER).apply("clamp_max", 0))
    return _Usage(held, idle_devices("neuron", idle))


_NEURON = _neuron()


def _unless_named(query: Query, held: HelperSeries, on: tuple[str, ...]) -> Query:
    """Without the places where this exporter has lately named a pod, so that no device counts twice."""
    return if_running(held.exporters[0].name, query.unless(held.past("last", BRIDGED_GAP) > 0, on=on), query)


def _hami() -> _Usage:
    """A pod holds the part of a GPU's memory that it is promised. Other vendors' exporters name their own pods."""
    inventory = hami_devices.INVENTORY
    assert inventory.holders is not None
    promised = inventory.holders.sum(*hami.SLICE)
    limit = scheduler.MEMORY_LIMIT.matching(device_uuid="GPU-.*").over_time("last", BRIDGED_GAP).per(*hami.DEVICE) > 0
    share = inventory.described(promised) / limit
    pods = _unless_named(share.sum(*BY_OWNER), _DCGM.held, ("node",))
    held = held_devices("hami", or_vacant(pods, inventory.info.only(hami_devices.MEMORY_PROMISED).max("node")))
    # A pod that has not started CUDA has no reading, so one is idle unless it is seen busy.
    working = monitor.CONTAINER_UTILIZATION.per(*hami.SLICE) >= threshold_of(DCGM_IDLE)
    measured = monitor.UTILIZATION.per(*hami.DEVICE)
    about = "The pods that leave a device idle."
    not_working = promised.only(measured).unless(working)
    resting = recorded("usage_hami:resting", not_working, about, carry=()).in_fleet_file(POD_RULES)
    watched = held.max(*BY_OWNER).only(inventory.info.only(measured).max("node"))
    idle = share.only(resting).sum(*BY_OWNER).only(held, on=BY_OWNER).otherwise(watched.apply("clamp_max", 0))
    return _Usage(held, idle_devices("hami", idle))


_HAMI = _hami()


def _requested() -> HelperSeries:
    """Where a vendor's exporter names no pod in a whole cluster, the pods' requests stand in."""
    whole_devices = {
        "nvidia_com_gpu": (_DCGM.held, _HAMI.held),
        "amd_com_gpu": (_AMD.held,),
        resources.NEURON: (_NEURON.held,),
        "huawei_com_(npu|Ascend[^_]+)": (_ASCEND.held,),
    }
    asked = kubernetes.held_of("|".join(whole_devices)).sum("namespace", "resource")
    about = "The devices that each namespace's pods hold."
    asked = recorded("usage_kubernetes:requested", asked, about).in_fleet_file(POD_RULES)
    unnamed = [
        reduce(partial(_unless_named, on=()), named, asked.having("resource", resource).max("namespace", "resource"))
        for resource, named in whole_devices.items()
    ]
    totals = first_of(unnamed).label_from("model", "resource").max("namespace", "model")
    # A namespace's total has none of the site's `keep_labels`, which are a node's.
    pods = totals.derive(lambda context, wanted: totals.lower(context.keeping_nothing(), wanted))
    outside_slurm = if_running("slurm", pods.unless(NODES_SEEN, on=("namespace",)), pods)
    return held_devices("kubernetes", or_vacant(outside_slurm, history.HEALTH.targets.seen_now().max()))


_MEASURED = (_DCGM, _AMD, _ASCEND, _NEURON, _HAMI)
HELD = {held.exporters[0].name: held for held in (*(each.held for each in _MEASURED), _requested())}
IDLE = tuple(each.idle for each in _MEASURED)
