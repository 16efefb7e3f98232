"""The two outputs that only DCGM has: dcgm-exporter's counters file, and the exporter as a DaemonSet."""

from dashgen.dcgm_outputs import manifests
from dashgen.dcgm_outputs.presets import with_preset as with_preset

OUTPUTS = {"dcgm-counters": manifests.counters, "dcgm-exporter": manifests.deployment}
