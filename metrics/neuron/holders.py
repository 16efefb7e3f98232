"""Which pods hold each device. The monitor names pods by core, and only with --enable-k8s-info."""

from dashgen import Query, recorded
from dashgen.metrics.neuron import runtime
from dashgen.metrics.neuron.chips import DEVICE_OF_CORE, MOST_DEVICES
from dashgen.metrics.neuron.derived import CORE, CORE_BYTES, LAYOUT, OWNER

_OWNED = runtime.CORE_UTILIZATION.excluding(pod="|None")
_LAYOUT = recorded("neuron_node:layout", LAYOUT, "How many cores each device of a node has.").top(1, "node")
_POSITION = ("layout", "neuroncore")


def _placed(devices: slice) -> Query:
    positions = (_OWNED.per(*CORE) * _LAYOUT).aggregate("group", _POSITION)
    return positions.label_from("device", _POSITION, dict(list(DEVICE_OF_CORE.items())[devices]))


# A table for the whole cluster, so it does not grow with the fleet. One rule for all of it would be too long to review.
_HALF = MOST_DEVICES // 2
_LOWER = recorded("neuron_core:lower_device", _placed(slice(_HALF)), "The device of each core, if in the lower half.")
_DEVICES = recorded(
    "neuron_core:device",
    _LOWER.having("device", ".+").max(*_POSITION, carry=("device",)).otherwise(_placed(slice(_HALF, None))),
    "The device of each core that a pod has, by the number of cores on a device.",
).having("device", ".+")


def holders(serial: str) -> Query:
    """1 for each device and each pod that has memory on one of its cores."""
    held = _OWNED.per(*CORE, "runtime_tag", *OWNER, serial).only(CORE_BYTES > 0, on=(*CORE, "runtime_tag"))
    return (held * _LAYOUT * _DEVICES).aggregate("group", ("node", "device", serial, *OWNER))
