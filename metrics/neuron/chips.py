"""What PromQL cannot read from the series: each chip's memory as a number, and which device a core is on."""

from typing import NamedTuple

GIB = 1 << 30
MOST_DEVICES = 16  # in one instance
CORES_PER_DEVICE = (2, 4, 8)  # as reported: Trn2 and Trn3 show 4 or 8, by their logical core setting


class Chip(NamedTuple):
    instance_types: str  # a regex
    memory: int


CHIPS = (
    Chip("inf1.*", 8 * GIB),
    Chip("(inf2|trn1).*", 32 * GIB),
    Chip("trn2.*", 96 * GIB),
    Chip("trn3.*", 144 * GIB),
)


def _cores_on(device: int) -> str:
    """A regex for `<cores per device>:<core>`."""
    layouts = ((size, range(device * size, (device + 1) * size)) for size in CORES_PER_DEVICE)
    return "|".join(f"{size}:({'|'.join(map(str, cores))})" for size, cores in layouts)


DEVICE_OF_CORE = {_cores_on(device): str(device) for device in range(MOST_DEVICES)}
