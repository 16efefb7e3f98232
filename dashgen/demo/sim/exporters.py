"""The list of simulated exporters."""

from dashgen.demo.sim import (
    amd_nodes,
    ascend_nodes,
    dcgm_nodes,
    fabric_nodes,
    hami_nodes,
    kubernetes_nodes,
    neuron_nodes,
    slurm_nodes,
    slurmctld_nodes,
)
from dashgen.demo.sim.faults import FaultKind

# The order numbers the machines, and so chooses their jobs: add new exporters at the end.
EXPORTERS = {
    each.name: each
    for each in (
        dcgm_nodes.DCGM,
        slurm_nodes.SLURM,
        hami_nodes.HAMI,
        ascend_nodes.ASCEND,
        neuron_nodes.NEURON,
        amd_nodes.AMD,
        fabric_nodes.FABRIC,
        kubernetes_nodes.KUBERNETES,
        slurmctld_nodes.SLURMCTLD,
    )
}


def fault_kinds() -> dict[str, dict[str, FaultKind]]:
    """By the fault's name, then by each exporter that can have it."""
    kinds: dict[str, dict[str, FaultKind]] = {}
    for name, exporter in EXPORTERS.items():
        for kind in exporter.fault_kinds:
            kinds.setdefault(kind.name, {})[name] = kind
    return kinds
