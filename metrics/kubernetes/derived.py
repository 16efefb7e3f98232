"""Allocatable, requested, free and pending accelerators. None of these needs a rule."""

from collections.abc import Callable

from dashgen import TARGET_KEY, Query, Selectable, current_time
from dashgen.metrics.kubernetes import nodes, pods
from dashgen.metrics.kubernetes.resources import NEURON, NEURON_CORE, counted
from dashgen.units import COUNT, SECONDS

OFFER = ("node", "resource")
POD = ("namespace", "pod")

CAPACITY = counted(nodes.CAPACITY).per(*OFFER)
ALLOCATABLE = counted(nodes.ALLOCATABLE).per(*OFFER)
UNHEALTHY = CAPACITY - ALLOCATABLE

CORDONED = nodes.CORDONED.nonzero().per("node")
NOT_READY = nodes.CONDITION.where(condition="Ready", status="true").per("node").equals(0)
CLOSED = CORDONED.otherwise(NOT_READY)

# A pod is known by its uid, which no scrape renames and no later pod inherits.
_FINISHED = pods.PHASE.matching(phase="Succeeded|Failed").nonzero().per("uid")


def _asked(containers: Selectable, init_containers: Selectable, *key: str) -> Query:
    """For each pod, the larger of its containers' sum and its largest init container."""
    each = containers.per("uid", *key, *TARGET_KEY, "container", "exported_container", carry=POD)
    # The sums keep their target, so that replicas are not added up, and `or` lets the init containers through.
    sums = each.sum("uid", *key, *TARGET_KEY, carry=POD)
    return sums.otherwise(init_containers.per("uid", *key, carry=POD)).max("uid", *key, carry=POD)


def _asked_of(choose: Callable[[Selectable], Selectable], *key: str) -> Query:
    return _asked(choose(pods.REQUESTS), choose(pods.INIT_REQUESTS), *key).unless(_FINISHED)


def held_of(resources: str) -> Query:
    """For each pod that has a node, what it holds of the resources that match this regex."""
    return _asked_of(lambda metric: metric.matching(resource=resources).excluding(node=""), "resource")


DEVICES_HELD = _asked_of(lambda metric: counted(metric).excluding(node=""), *OFFER)
_CORES_HELD = _asked_of(lambda metric: metric.where(resource=NEURON_CORE), "node")
_NEURON_DEVICES, _NEURON_CORES = (
    nodes.CAPACITY.where(resource=name).nonzero().per("node") for name in (NEURON, NEURON_CORE)
)
CORES_AS_DEVICES = (_CORES_HELD * (_NEURON_DEVICES / _NEURON_CORES)).as_unit(COUNT).with_label("resource", NEURON)

# For each pod, node and resource.
HELD = DEVICES_HELD.otherwise(
    CORES_AS_DEVICES.with_label("asked_as", "cores").named("NeuronCores count as their share of the node's devices.")
)
REQUESTED = HELD.sum(*OFFER)

PENDING = _asked_of(lambda metric: counted(metric).where(node=""), "resource")
# NeuronCores too, under their own resource: without a node they cannot be turned into devices.
WAITING = _asked_of(lambda metric: counted(metric, NEURON_CORE).where(node=""), "resource")


def _waited() -> Query:
    unplaced = pods.REQUESTS.or_else(pods.INIT_REQUESTS).where(node="")
    waiting = counted(unplaced, NEURON_CORE).per("uid", "resource", carry=POD).unless(_FINISHED)
    return (current_time(waiting) - pods.CREATED.per("uid")).as_unit(SECONDS)


WAITED = _waited()


# Never negative, although a pod keeps a device that turns unhealthy.
_LEFT_OVER = ALLOCATABLE.otherwise((REQUESTED * -1).with_label("side", "taken")).sum(*OFFER).apply("clamp_min", 0)
FREE = _LEFT_OVER.unless(CLOSED)
STRANDED = _LEFT_OVER.only(CLOSED)
