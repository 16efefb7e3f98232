"""What pods hold, by each exporter that names them. A shared or divided device is split among its holders."""

from functools import partial, reduce

from dashgen import SILENCE, Alert, Catalog, DeviceInventory, ExporterHealth, HelperSeries, Query, first_of, recorded
from dashgen.dashboards.usage.figures import OWNED, PODS, given, held_devices, idle_devices, or_vacant, threshold_of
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


def _by_owner(per_holder: Query) -> Query:
    return without_slurmd_pods(per_holder.sum(*OWNED, "pod")).sum(*OWNED)


def _of_inventory(catalog: Catalog, health: ExporterHealth, alert: Alert) -> tuple[HelperSeries, HelperSeries]:
    inventory, name, share = catalog.inventory, catalog.name, SHARES[catalog.name]
    assert inventory and inventory.utilization is not None
    held = held_devices(name, or_vacant(_by_owner(share), health.targets.just_set().max("node")))
    idle = _by_owner(share.only(inventory.utilization < threshold_of(alert)))
    return held, idle_devices(name, idle.otherwise(held.max(*OWNED).apply("clamp_max", 0)))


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


def _neuron() -> tuple[HelperSeries, HelperSeries]:
    """A runtime holds the cores on which it has memory."""
    core = (*neuron.CORE, "runtime_tag")
    per_core = neuron.DEVICES.count("node", "model") / runtime.CORE_UTILIZATION.per(*neuron.CORE).count("node")
    share = recorded("usage_neuron:core_share", per_core, "The part of a device that one core is.").placed(PODS)
    cores = neuron.owned(runtime.CORE_UTILIZATION, *core)

    def devices(chosen: Query) -> Query:
        counted = chosen.only(neuron.CORE_BYTES > 0, on=core).count("node", "namespace")
        return (counted * share.max("node", carry=("model",))).max(*OWNED)

    held = held_devices("neuron", or_vacant(devices(cores), neuron.NODES))
    idle = devices(cores < NEURON_IDLE_BELOW).otherwise(held.max(*OWNED).apply("clamp_max", 0))
    return held, idle_devices("neuron", idle)


_NEURON = _neuron()


def _unless_named(query: Query, held: HelperSeries, on: tuple[str, ...]) -> Query:
    """Without the places where this exporter has lately named a pod, so that no device counts twice."""
    return given(held.exporters[0].name, query.unless(held.past("last", SILENCE) > 0, on=on), query)


def _hami() -> tuple[HelperSeries, HelperSeries]:
    """A pod holds the part of a GPU's memory that it is promised. Other vendors' exporters name their own pods."""
    inventory = hami_devices.INVENTORY
    assert inventory.holders is not None
    promised = inventory.holders.sum(*hami.SLICE)
    limit = scheduler.MEMORY_LIMIT.matching(device_uuid="GPU-.*").over_time("last", SILENCE).per(*hami.DEVICE) > 0
    share = inventory.described(promised) / limit
    pods = _unless_named(share.sum(*OWNED), _DCGM[0], ("node",))
    held = held_devices("hami", or_vacant(pods, inventory.info.only(hami_devices.MEMORY_PROMISED).max("node")))
    # A pod that has not started CUDA has no reading, so one is idle unless it is seen busy.
    working = monitor.CONTAINER_UTILIZATION.per(*hami.SLICE) >= threshold_of(DCGM_IDLE)
    measured = monitor.UTILIZATION.per(*hami.DEVICE)
    about = "The pods that leave a device idle."
    resting = recorded("usage_hami:resting", promised.only(measured).unless(working), about, carry=()).placed(PODS)
    watched = held.max(*OWNED).only(inventory.info.only(measured).max("node"))
    idle = share.only(resting).sum(*OWNED).only(held, on=OWNED).otherwise(watched.apply("clamp_max", 0))
    return held, idle_devices("hami", idle)


_HAMI = _hami()


def _requested() -> HelperSeries:
    """Where a vendor's exporter names no pod in a whole cluster, the pods' requests stand in."""
    whole_devices = {
        "nvidia_com_gpu": (_DCGM[0], _HAMI[0]),
        "amd_com_gpu": (_AMD[0],),
        resources.NEURON: (_NEURON[0],),
        "huawei_com_(npu|Ascend[^_]+)": (_ASCEND[0],),
    }
    asked = kubernetes.held_of("|".join(whole_devices)).sum("namespace", "resource")
    asked = recorded("usage_kubernetes:requested", asked, "The devices that each namespace's pods hold.").placed(PODS)
    unnamed = [
        reduce(partial(_unless_named, on=()), named, asked.having("resource", resource).max("namespace", "resource"))
        for resource, named in whole_devices.items()
    ]
    totals = first_of(unnamed).label_from("model", "resource").max("namespace", "model")
    # A namespace's total has none of the site's `keep_labels`, which are a node's.
    pods = totals.derive(lambda context, wanted: totals.lower(context.keeping_nothing(), wanted))
    outside_slurm = given("slurm", pods.unless(NODES_SEEN, on=("namespace",)), pods)
    return held_devices("kubernetes", or_vacant(outside_slurm, history.HEALTH.targets.just_set().max()))


HELD = {each.exporters[0].name: each for each in (_DCGM[0], _AMD[0], _ASCEND[0], _NEURON[0], _HAMI[0], _requested())}
IDLE = (_DCGM[1], _AMD[1], _ASCEND[1], _NEURON[1], _HAMI[1])
