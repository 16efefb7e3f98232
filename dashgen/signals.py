"""The vendor-neutral signals, for asking which of them a `Fleet` or a catalog has."""

from dashgen.dsl.signals import DEVICES, FAULTY, MEMORY_FREE, MEMORY_USED, POWER, TEMPERATURE, UTILIZATION

__all__ = ["DEVICES", "FAULTY", "MEMORY_FREE", "MEMORY_USED", "POWER", "TEMPERATURE", "UTILIZATION"]
