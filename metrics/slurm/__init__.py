"""Slurm, as CoreWeave's SUNK syncer or slurmctld itself reports it."""

from dashgen import Catalog, metrics_in
from dashgen.metrics.slurm import derived, jobs, nodes, scheduler, scraping, slurmctld
from dashgen.metrics.slurm.exporter import EXPORTER, MARKER

__all__ = ["CATALOG", "EXPORTER", "derived", "jobs", "nodes", "scheduler", "slurmctld"]

CATALOG = Catalog(
    EXPORTER,
    (*metrics_in(nodes, jobs, scheduler), *slurmctld.METRICS),
    markers=(MARKER, *slurmctld.MARKERS),
    targets=scraping.TARGETS,
    advice=scraping.ADVICE,
)
