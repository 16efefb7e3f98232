"""The dashboards agree with the alerts, on a simulated fleet with the rules loaded."""

from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.fleet import SimulatedFleet
from dashgen.demo.sim.neuron import INF2
from dashgen.demo.sim.neuron_nodes import add_neuron
from tests.support.prometheus import prometheus
from tests.support.site import build, dashboard, only, rule_groups, shown

END = 1_728_000_000


def test_a_lost_device_keeps_its_row_and_counts_as_faulty():
    documents, fleet = build(only("neuron")), Builder(END)
    add_neuron(fleet, fleet.machine("inf-1", 3, hardware=INF2), INF2)
    fleet.fault(6, "uncorrected-ecc", "neuron", "inf-1", 1)
    fleet.fault(6, "lost-device", "neuron", "inf-1", 2)
    simulated = SimulatedFleet(tuple(fleet.targets), END, span=600, step=60).with_faults(*fleet.faults)
    with prometheus(simulated, rules=rule_groups(documents)) as server:
        states = shown(server, dashboard(documents, "neuron-node"), "Devices now", by=("device",), node="inf-1:8000")
        assert states == {"0": 0, "1": 1, "2": 2}
        assert shown(server, dashboard(documents, "neuron"), "Faulty") == 2
