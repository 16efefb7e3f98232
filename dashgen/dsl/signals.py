"""Signals are vendor-neutral: each catalog says once how to get them for one device."""

from dataclasses import dataclass, field

from dashgen.dsl import units
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.origin import Origin, here
from dashgen.dsl.query import Query
from dashgen.dsl.units import Unit


@dataclass(frozen=True)
class Signal:
    field: str  # in Signals
    metric: str  # as in its recorded names: <level>:<metric>:<operation>
    unit: Unit
    rollups: tuple[str, ...]  # how it is recorded by node and by cluster

    def recorded(self, level: str, operation: str = "max") -> str:
        return f"{level}:{self.metric}:{operation}"


DEVICES = Signal("devices", "accelerator_devices", units.COUNT, ("sum",))
UTILIZATION = Signal("utilization", "accelerator_utilization_ratio", units.RATIO, ("sum", "count", "avg"))
MEMORY_USED = Signal("memory_used", "accelerator_memory_used_bytes", units.BYTES, ("sum",))
MEMORY_FREE = Signal("memory_free", "accelerator_memory_free_bytes", units.BYTES, ("sum",))
POWER = Signal("power", "accelerator_power_watts", units.WATTS, ("sum",))
TEMPERATURE = Signal("temperature", "accelerator_temperature_celsius", units.CELSIUS, ("max",))
FAULTY = Signal("faulty", "accelerator_faulty_devices", units.COUNT, ("sum",))
ALL_SIGNALS = (DEVICES, UTILIZATION, MEMORY_USED, MEMORY_FREE, POWER, TEMPERATURE, FAULTY)


@dataclass(frozen=True, kw_only=True, eq=False)
class Signals:
    """Each query has one series a device, with `node` and `device` labels. A signal that a vendor lacks is None."""

    devices: Query  # any value
    utilization: Query | None = None
    memory_used: Query | None = None
    memory_free: Query | None = None
    power: Query | None = None  # where devices share a board, on one of them
    temperature: Query | None = None
    faulty: Query | None = None  # any value, and only for devices with a fault
    origin: Origin = field(default_factory=here)

    def __post_init__(self) -> None:
        if (self.memory_used is None) != (self.memory_free is None):
            raise DeclarationError("memory_used and memory_free make a share together. Give both or neither.")
        for signal in ALL_SIGNALS:
            query = self.get(signal)
            if query is None:
                continue
            if not isinstance(query, Query) or not {"node", "device"} <= set(query.labels):
                raise DeclarationError(f"signal {signal.field} needs a query with node and device: use .per_device().")
            if signal.unit != units.COUNT and query.unit != signal.unit:
                raise DeclarationError(f"signal {signal.field} must be in {signal.unit.name}, not {query.unit.name}.")

    def get(self, signal: Signal) -> Query | None:
        query: Query | None = getattr(self, signal.field)
        return query
