"""The dashboards agree with the alerts, on a simulated fleet with the rules loaded."""

import re

from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.fleet import SimulatedFleet
from dashgen.demo.sim.neuron import INF2
from dashgen.demo.sim.neuron_nodes import add_neuron
from tests.catalogs.neuron_series import Node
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


def test_an_alert_names_the_pods_whose_cores_are_on_its_device():
    node = Node(devices=12)  # two cores each
    series = node.up() + node.idle() + node.runtime("1", {0: 0.5, 1: 0.5, 2: 0}, namespace="ml", pod_name="train")
    series += node.runtime("2", {3: 0.1, 23: 0.1}, namespace="web", pod_name="serve")
    series += node.runtime("3", {4: 0.9}, namespace="None", pod_name="None")
    rules = [rule for group in rule_groups(build(only("neuron"))) for rule in group["rules"]]
    (text,) = (rule["annotations"]["description"] for rule in rules if rule.get("alert") == "NeuronUncorrectedECC")
    (asked,) = re.findall(
        r'printf "(group by .*?)" \$labels.cluster \$labels.node \$labels.device \$labels.instance_id', text
    )
    helpers = [{"name": "helpers", "rules": [rule for rule in rules if "record" in rule]}]
    with prometheus(series=series, rules=helpers, span=120, step=60) as server:
        answers = (
            server.query(asked.replace("%q", '"%s"') % ("", node.address, each, "i-1")) for each in (0, 1, 2, 11)
        )
        pods = [sorted("{namespace}/{pod}".format(**each["metric"]) for each in answer) for answer in answers]
    assert pods == [["ml/train"], ["ml/train", "web/serve"], [], ["web/serve"]]
