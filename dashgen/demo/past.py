"""What the demo's history holds, so that the usage, reliability and job pages have something to show."""

from contextlib import suppress
from dataclasses import replace

from dashgen.demo.inject import parse_fault
from dashgen.demo.sim.fleet import SimulatedFleet
from dashgen.dsl.errors import UsageError

NODES_OF_ONE_JOB = ("gpu-01", "gpu-02")
# Each fault, and how many minutes before the start it began and ended: early enough to have left its alerts' windows.
# They are on the last devices, since a rehearsal takes the first, and would not count as a new failure of the same one.
PAST_FAULTS = (
    ("overheating@gpu-01:7", 52, 30),
    ("thermal-throttling@gpu-01:7", 48, 36),
    ("row-remap-failure@gpu-02:7", 44, 34),
    ("xid-79@gpu-02:6", 28, 22),
    ("overheating@mi-01:7", 48, 26),
    ("unhealthy-chip@npu-01:7", 38, 28),
    *((f"idle-allocation@gpu-03:{device}", 58, 18) for device in (4, 5, 6, 7)),
    ("idle-allocation@mi-01:6", 50, 20),
    ("idle-allocation@npu-01:6", 45, 20),
)


def with_past(fleet: SimulatedFleet) -> SimulatedFleet:
    """The fleet with those of PAST_FAULTS whose device it has."""
    faults = []
    for spec, began, ended in PAST_FAULTS:
        with suppress(UsageError):
            faults.append(replace(parse_fault(spec, fleet, fleet.end - began * 60), end=fleet.end - ended * 60))
    return replace(fleet, past_faults=tuple(faults))
