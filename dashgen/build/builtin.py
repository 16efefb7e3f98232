"""What comes with dashgen. This is the only module of the engine that names vendors."""

from dashgen import dcgm_outputs
from dashgen.dashboards import amd, ascend, dcgm, efficiency, fabric, hami, kubernetes, neuron, slurm, usage
from dashgen.dashboards.job.page import job_dashboard
from dashgen.dashboards.reliability.page import reliability_dashboard
from dashgen.metrics.kubernetes.for_settings import cordoned as cordoned
from dashgen.metrics.kubernetes.for_settings import namespace_teams as namespace_teams

BUILT_IN = tuple(
    module.EXTENSION for module in (dcgm, amd, neuron, ascend, slurm, hami, kubernetes, fabric, efficiency, usage)
)
# By name, the pages that are made from whichever catalogs a site runs. Each is None if they give it nothing to show.
DERIVED_PAGES = {"job": job_dashboard, "reliability": reliability_dashboard}
# An extension may have had a page of one of these names first, so its page takes the built-in one's place.
REPLACEABLE_PAGES = usage.EXTENSION.dashboards
REPLACEABLE_CATALOGS = (amd.EXTENSION, kubernetes.EXTENSION, fabric.EXTENSION)  # likewise
VENDOR_OUTPUTS = dcgm_outputs.OUTPUTS
with_vendor_defaults = dcgm_outputs.with_preset
