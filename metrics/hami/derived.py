"""Queries that several metrics make up, shared by the alerts and dashboards."""

from dataclasses import replace

from dashgen import Query, Selectable
from dashgen.metrics.hami import monitor, scheduler
from dashgen.metrics.hami.exporter import EXPORTER
from dashgen.units import NONE, RATIO

DEVICE = EXPORTER.device_key
POD = ("namespace", "pod")
SLICE = (*DEVICE, *POD)  # all that the scheduler's and the monitor's workload series have in common
CONTAINER = (*SLICE, "container")
QUOTA = ("namespace", "quota_name")

# One series a device, keyed by `device_uuid`. The scheduler's carry node and device.
MEMORY_LIMIT = scheduler.MEMORY_LIMIT.per_device()
MEMORY_PROMISED = scheduler.MEMORY_ALLOCATED.per_device()
CORE_LIMIT = scheduler.CORE_LIMIT.per_device()
CORES_PROMISED = scheduler.CORES_ALLOCATED.per_device()
SHARERS = scheduler.SHARERS.per_device()
MONITORED = monitor.UTILIZATION.per_device()  # other vendors' devices are promised but never measured


def labelled(query: Query, source: Query, *labels: str) -> Query:
    """The query with these labels, and the filters on them, taken from `source` instead of its own series."""
    bare = replace(query, carry=tuple(name for name in query.carry if name not in labels)).ignoring_variables(*labels)
    # Two scheduler replicas can disagree about a device for a while, and a join fails if two series match.
    return bare + (source.top(1, *DEVICE) * 0).as_unit(NONE)


def placed(query: Query) -> Query:
    """A monitor's query with the scheduler's node, device and model. Devices that the scheduler lacks drop out."""
    return labelled(query, MEMORY_LIMIT, *EXPORTER.device_labels)


def located(query: Query) -> Query:
    """A container's query with its node and device: the scheduler's, or failing that what the monitor knows."""
    found = labelled(query, MEMORY_LIMIT.otherwise(MONITORED), *EXPORTER.device_labels)
    return replace(found, carry=tuple(name for name in found.carry if name != "model"))


def with_model(query: Query) -> Query:
    """A scheduler's query with the model, which up to 2.8 only the overview metric has."""
    typed = scheduler.MEMORY_LIMIT.excluding(model="").per_device()
    return labelled(query, typed.otherwise(scheduler.OVERVIEW.per_device()), "model")


MEMORY_USED = placed(monitor.MEMORY_USED.per_device())
UTILIZATION = placed(MONITORED)


def promised(metric: Selectable) -> Query:
    """For each pod and device, the total of the pod's containers."""
    return metric.per(*SLICE, "container_index", carry=("node",)).sum(*SLICE, carry=("node",))


def per_container(metric: Selectable) -> Query:
    return metric.per(*CONTAINER)


def share(part: Query, limit: Query, *by: str) -> Query:
    """The sum of `part` divided by the sum of `limit`. A group whose limit is 0 has no result."""
    return part.sum(*by) / (limit.sum(*by) > 0)


POD_MEMORY_PROMISED = promised(scheduler.POD_MEMORY)
POD_CORES_PROMISED = promised(scheduler.POD_CORES)
CONTAINER_MEMORY = per_container(monitor.CONTAINER_MEMORY)
CONTAINER_CAP = per_container(monitor.CONTAINER_CAP)
CONTAINER_UTILIZATION = per_container(monitor.CONTAINER_UTILIZATION)
SINCE_LAST_KERNEL = per_container(monitor.LAST_KERNEL)
CAP_SHARE = per_container(monitor.CONTAINER_MEMORY.share_of(monitor.CONTAINER_CAP))
IDLE_WITH_MEMORY = per_container(monitor.LAST_KERNEL.while_nonzero(monitor.CONTAINER_MEMORY))


def measured(query: Query) -> Query:
    """Only on devices that a monitor reports, so that promises compare with use."""
    return query.only(MONITORED.ignoring_variables("node", "model"), on=DEVICE)


def memory_unused(*by: str) -> Query:
    """Promised minus used memory. A join would drop pods that have not started CUDA and so have no usage."""
    promise = measured(POD_MEMORY_PROMISED).sum(*by).with_label("side", "promised")
    use = (CONTAINER_MEMORY.sum(*by) * -1).with_label("side", "used")
    return promise.otherwise(use).sum(*by) >= 0


QUOTA_USED = scheduler.QUOTA_USED.per(*QUOTA)
QUOTA_LIMIT = scheduler.QUOTA_LIMIT.per(*QUOTA)
QUOTA_SHARE = (QUOTA_USED / (QUOTA_LIMIT > 0)).as_unit(RATIO)
