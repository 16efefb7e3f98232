"""What comes with dashgen. This is the only module of the engine that names vendors."""

from dashgen import dcgm_outputs
from dashgen.dashboards import amd, ascend, dcgm, efficiency, fabric, hami, kubernetes, neuron, slurm
from dashgen.metrics.kubernetes.for_settings import cordoned as cordoned
from dashgen.metrics.kubernetes.for_settings import namespace_teams as namespace_teams

BUILT_IN = tuple(
    module.EXTENSION for module in (dcgm, amd, neuron, ascend, slurm, hami, kubernetes, fabric, efficiency)
)
VENDOR_OUTPUTS = dcgm_outputs.OUTPUTS
with_vendor_defaults = dcgm_outputs.with_preset
