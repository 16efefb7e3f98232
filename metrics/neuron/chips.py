"""What PromQL cannot read from the series: each chip's memory as a number, and which device a core is on."""

from itertools import groupby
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


def _numbers(cores: range) -> str:
    """A regex such as `(2[4-9]|3[0-1])`."""
    decades = [(tens, [core % 10 for core in group]) for tens, group in groupby(cores, lambda core: core // 10)]
    spans = [f"{tens or ''}[{ones[0]}-{ones[-1]}]" for tens, ones in decades]
    return spans[0] if len(spans) == 1 else f"({'|'.join(spans)})"


def _cores_on(device: int) -> str:
    """A regex for `<cores per device>:<core>`."""
    return "|".join(f"{size}:{_numbers(range(device * size, (device + 1) * size))}" for size in CORES_PER_DEVICE)


DEVICE_OF_CORE = {_cores_on(device): str(device) for device in range(MOST_DEVICES)}
