"""Huawei's Ascend NPU-Exporter."""

from dashgen import Catalog, metrics_in
from dashgen.metrics.ascend import a5, chip, codes, derived, devices, interconnect, memory, port, scraping, workload
from dashgen.metrics.ascend.exporter import EXPORTER
from dashgen.metrics.kubernetes.node_names import node_names

__all__ = ["CATALOG", "EXPORTER", "a5", "chip", "codes", "derived", "interconnect", "memory", "port", "workload"]

CATALOG = Catalog(
    EXPORTER,
    (*metrics_in(chip, memory, workload, port, interconnect, a5), *a5.COUNTERS),
    markers=(chip.CHIP_COUNT, chip.HEALTH),
    signals=derived.SIGNALS,
    targets=(scraping.TARGET,),
    advice=scraping.ADVICE,
    inventory=devices.INVENTORY,
    node_names=node_names("ascend_exporter", devices.HEALTH.serving),
)
