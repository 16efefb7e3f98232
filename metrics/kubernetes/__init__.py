"""kube-state-metrics. It has no signals: what it counts are the scheduler's units, not physical devices."""

from dashgen import Catalog, metrics_in
from dashgen.metrics.kubernetes import derived, history, nodes, pods, resources, scraping
from dashgen.metrics.kubernetes.exporter import EXPORTER

__all__ = ["CATALOG", "EXPORTER", "derived", "history", "nodes", "pods", "resources"]

CATALOG = Catalog(
    EXPORTER,
    metrics_in(nodes, pods),
    markers=(nodes.ALLOCATABLE, pods.PHASE),  # a shard may have only nodes or only pods
    targets=(scraping.TARGET,),
    advice=scraping.ADVICE,
)
