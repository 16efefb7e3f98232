"""Each fault given as --fault, under the generated rules with the demo's short waits."""

from dataclasses import replace

import pytest

from dashgen.build.load import assemble
from dashgen.build.pipeline import checked_documents
from dashgen.demo.inject import backdated, parse_fault
from dashgen.demo.rehearsal import faulty_nodes, with_short_waits
from dashgen.demo.sim.exporters import fault_kinds
from dashgen.demo.sim.sized import sized
from dashgen.dsl.site import Site
from tests.support.prometheus import prometheus

END = 1_728_000_000  # in the past, since Prometheus 3 refuses samples from the future
# Stragglers are alerted on for NVIDIA GPUs in Slurm jobs alone. A cluster's one exporter would hide its other faults.
LEFT_OUT = ("straggler@ascend", "straggler@neuron", "dead-exporter@slurm", "dead-exporter@kubernetes")
# The alert on a waiting pod names no node, and test_every_fault covers it.
LEFT_OUT += ("waiting-pod@kubernetes",)
# Nor do the node alerts from slurmctld, and its death would hide its other faults.
LEFT_OUT += ("node-down@slurmctld", "node-drained@slurmctld", "dead-exporter@slurmctld")
# The first two should raise nothing, and frozen readings take longer to notice than this history lasts.
QUIET = ("flaky-scrape", "exporter-restart", "frozen-exporter")
SPECS = [
    spec
    for name, exporters in fault_kinds().items()
    for each in exporters
    if (spec := f"{name}@{each}") not in LEFT_OUT and name not in QUIET
]
# These start before this short history, so their ports were never seen healthy. test_every_fault covers them.
TOO_OLD = ("port-down@fabric", "port-slow@fabric", "lost-adapter@fabric", "collector-failure@fabric")
PREFIXES = {
    "dcgm": ("GPU", "DCGM"),
    "amd": "AMD",
    "fabric": "Fabric",
    "ascend": "NPU",
    "neuron": "Neuron",
    "slurm": "Slurm",
    "slurmctld": "Slurm",
    "hami": "HAMi",
    "kubernetes": "Kubernetes",
}


@pytest.fixture(scope="module")
def rehearsed():
    fleet = sized(8 * 40, fields="all", versions={"dcgm": ["4.5", "4.9"]}, end=END, span=900, step=60)
    for spec in SPECS:
        fleet = fleet.with_faults(backdated(parse_fault(spec, fleet, END)))
    groups = [group for document in checked_documents(assemble(Site())).rules for group in document.groups]
    with prometheus(fleet, rules=with_short_waits(groups, 5, faulty_nodes(fleet))) as server:
        return fleet, [alert["metric"] for alert in server.query('ALERTS{alertstate="firing"}')]


@pytest.mark.parametrize("spec", [spec for spec in SPECS if spec not in TOO_OLD])
def test_a_fault_raises_an_alert_of_its_exporter_on_its_node(rehearsed, spec):
    fleet, alerts = rehearsed
    fault = fleet.faults[SPECS.index(spec)]
    names = faulty_nodes(replace(fleet, faults=(fault,)))
    raised = [alert["alertname"] for alert in alerts if {alert.get("node"), alert.get("instance")} & names]
    expected = "SlurmJobStraggler" if fault.kind == "straggler" else PREFIXES[fault.exporter]
    assert any(name.startswith(expected) for name in raised), raised


def test_no_healthy_node_has_an_alert(rehearsed):
    fleet, alerts = rehearsed
    assert {alert["node"] for alert in alerts if "node" in alert} <= faulty_nodes(fleet)
