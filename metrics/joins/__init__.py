"""Queries that read two exporters."""

from dashgen.metrics.joins.slurmd import SLURMD_PODS, without_slurmd_pods

__all__ = ["SLURMD_PODS", "without_slurmd_pods"]
