"""Slurm, as CoreWeave's SUNK syncer reports it."""

from dashgen import Catalog, metrics_in
from dashgen.metrics.slurm import derived, jobs, nodes, scheduler, scraping
from dashgen.metrics.slurm.exporter import EXPORTER, MARKER

__all__ = ["CATALOG", "EXPORTER", "derived", "jobs", "nodes", "scheduler"]

CATALOG = Catalog(
    EXPORTER,
    metrics_in(nodes, jobs, scheduler),
    markers=(MARKER,),
    targets=(scraping.SYNCER,),
    advice=scraping.ADVICE,
)
