"""From `gpu_id`, which numbers partitions, to GPUs. A partitioned GPU goes by the `gpu_id` of its partition 0."""

from dashgen import Query, Selectable
from dashgen.metrics.amd import usage

GPU = ("node", "device")
SERIAL, PARTITION, MODE = "serial_number", "gpu_partition_id", "gpu_compute_partition_type"
DIVIDED = "dpx|tpx|qpx|cpx"
FIRST, LATER = "0|NA|4294967295|", "[1-9]"  # a virtual machine has NA or 4294967295, and exporter 1.1 no label


def only_amd(metric: Selectable) -> Selectable:
    """Without the prefix, only these two labels tell the series from another exporter's of the same name."""
    return metric.excluding(node="", device="")


def whole(metric: Selectable) -> Selectable:
    """One series for each GPU. Up to 1.3.1 the other partitions read 0 where they have no reading."""
    return only_amd(metric).matching(**{PARTITION: FIRST})


def undivided(metric: Selectable) -> Selectable:
    """Only GPUs in one piece, whose readings belong to their one holder."""
    return only_amd(metric).excluding(**{MODE: DIVIDED})


def later_partitions(metric: Selectable) -> Selectable:
    return metric.matching(**{PARTITION: LATER})


_FIRST_PARTITIONS = usage.MEMORY_TOTAL.where(**{PARTITION: "0"}).matching(**{MODE: DIVIDED})
_GPU_OF_SERIAL = _FIRST_PARTITIONS.per("node", SERIAL, carry=("device",), merge="group").top(1, "node", SERIAL)


def on_their_gpu(partitions: Query) -> Query:
    """A query on later partitions that carries the serial number, with each `device` changed to that of its GPU."""
    rest = tuple(label for label in partitions.key if label not in (*GPU, SERIAL))
    carry = tuple(label for label in partitions.carry if label != SERIAL)
    return (partitions.max("node", SERIAL, *rest, carry=carry) * _GPU_OF_SERIAL).max(*GPU, *rest, carry=carry)
