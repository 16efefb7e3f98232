"""What the Kubernetes dashboards share."""

from dashgen import Column, LabelColumn, Level, Line, Query, Stat, State
from dashgen.metrics.kubernetes import derived

NO_ACCELERATORS = "No node has an accelerator resource"
ANY = (Level(0.001, "orange"),)  # for amounts that should be 0, and may be a fraction of a Neuron device
RESOURCE = LabelColumn("resource", width=260)
STATES = {0: State("open"), 1: State("cordoned", "orange"), 2: State("not ready", "red")}
STATE = (derived.NOT_READY + 2).otherwise(derived.CORDONED)


def total(query: Query, *by: str) -> Query:
    """0 where there are accelerators and the query has none."""
    return query.sum(*by).or_zero(derived.ALLOCATABLE.sum(*by))


def _stat(title: str, about: str, query: Query, *levels: Level) -> Stat:
    return Stat(title, about, query, levels=levels, no_value="None seen")


ALLOCATABLE = _stat(
    "Allocatable",
    "Healthy accelerators, also on cordoned and not-ready nodes. The unit is what the scheduler hands out: a device, "
    "a partition or a shared replica.",
    derived.ALLOCATABLE.sum(),
)
REQUESTED = _stat(
    "Requested",
    "Held by unfinished pods that have a node, busy or not. NeuronCores count as their share of a device.",
    total(derived.REQUESTED),
)
PENDING = _stat("Pending", "Asked for by pods that have no node yet, NeuronCores excepted.", total(derived.PENDING))
FREE = _stat("Free", "Not requested, on nodes that are ready and not cordoned.", total(derived.FREE))
STRANDED = _stat("Stranded", "Not requested, on cordoned or not-ready nodes.", total(derived.STRANDED), *ANY)
UNHEALTHY = _stat(
    "Unhealthy",
    "Registered by a device plugin, but not offered: capacity less allocatable.",
    derived.UNHEALTHY.sum(),
    *ANY,
)

USE_LINES = (
    Line(derived.ALLOCATABLE.sum(), "allocatable", "text", dashed=True),
    Line(total(derived.REQUESTED), "requested", "blue"),
)

RESOURCE_COLUMNS = (
    Column("Capacity", derived.CAPACITY.sum("resource")),
    Column("Allocatable", derived.ALLOCATABLE.sum("resource")),
    Column("Requested", total(derived.REQUESTED, "resource")),
    Column("Free", total(derived.FREE, "resource")),
)
