"""Each fault given as --fault, under the generated rules as the demo hurries them."""

from dataclasses import replace

import pytest

from dashgen.build.load import assemble
from dashgen.build.pipeline import checked_documents
from dashgen.demo.inject import parse_fault
from dashgen.demo.rehearsal import faulty_nodes, hurried
from dashgen.demo.sim.faults import KINDS
from dashgen.demo.sim.sized import sized
from dashgen.dsl.site import Site
from tests.support.prometheus import prometheus

END = 1_728_000_000  # in the past, since Prometheus 3 refuses samples from the future
# Stragglers are alerted on for NVIDIA GPUs in Slurm jobs alone. A dead syncer would hide the other Slurm faults.
LEFT_OUT = ("straggler@ascend", "straggler@neuron", "dead-exporter@slurm")
SPECS = [spec for name, kind in KINDS.items() for each in kind.exporters if (spec := f"{name}@{each}") not in LEFT_OUT]
PREFIXES = {"dcgm": ("GPU", "DCGM"), "ascend": "NPU", "neuron": "Neuron", "slurm": "Slurm", "hami": "HAMi"}


@pytest.fixture(scope="module")
def rehearsed():
    fleet = sized(8 * 60, fields="all", end=END, span=900, step=60)
    for spec in SPECS:
        fault = parse_fault(spec, fleet, END)
        fleet = fleet.with_faults(replace(fault, start=END - KINDS[fault.kind].age))
    groups = [group for document in checked_documents(assemble(Site())).rules for group in document.groups]
    with prometheus(fleet, rules=hurried(groups, 5, faulty_nodes(fleet))) as server:
        return fleet, [alert["metric"] for alert in server.query('ALERTS{alertstate="firing"}')]


@pytest.mark.parametrize("spec", SPECS)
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
