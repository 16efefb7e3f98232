"""The two outputs that only DCGM has: dcgm-exporter's counters file, and the exporter as a DaemonSet."""

from dashgen.dcgm_outputs import manifests

OUTPUTS = {"dcgm-counters": manifests.counters, "dcgm-exporter": manifests.deployment}
