"""The catalogs, alerts and dashboards that come with dashgen."""

from dashgen.dashboards import ascend, dcgm, efficiency, hami, neuron, slurm

BUILT_IN = tuple(module.EXTENSION for module in (dcgm, neuron, ascend, slurm, hami, efficiency))
