"""AWS Neuron Monitor, on Inferentia and Trainium."""

from dashgen import Catalog, metrics_in
from dashgen.metrics.kubernetes.node_names import node_names
from dashgen.metrics.neuron import derived, devices, host, runtime, scraping
from dashgen.metrics.neuron.exporter import EXPORTER

__all__ = ["CATALOG", "EXPORTER", "derived", "host", "runtime"]

CATALOG = Catalog(
    EXPORTER,
    metrics_in(runtime, host),
    markers=(host.HARDWARE,),
    signals=derived.SIGNALS,
    targets=(scraping.TARGET,),
    advice=scraping.ADVICE,
    inventory=devices.INVENTORY,
    node_names=node_names("neuron_exporter", devices.HEALTH.serving),
)
