"""InfiniBand, RoCE and EFA ports, through node_exporter's infiniband collector."""

from dashgen import Catalog, metrics_in
from dashgen.metrics.fabric import derived, history, hosts, port, scraping, unshown
from dashgen.metrics.fabric.exporter import EXPORTER

__all__ = ["CATALOG", "EXPORTER", "derived", "history", "hosts", "port"]

CATALOG = Catalog(
    EXPORTER,
    (*metrics_in(port), *unshown.METRICS),
    markers=(port.STATE,),
    targets=(scraping.TARGET,),
    advice=scraping.ADVICE,
    on_every_host=(port.COLLECTOR_WORKS, port.HOST),
)
