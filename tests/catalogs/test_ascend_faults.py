"""The dashboards agree with the alerts, on a simulated fleet with the rules loaded."""

import pytest

from dashgen.demo.sim.ascend_nodes import add_ascend
from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.fleet import SimulatedFleet
from dashgen.demo.sim.npu import A310P
from tests.support.grafana_queries import panels
from tests.support.prometheus import prometheus
from tests.support.site import build, dashboard, only, rule_groups, shown

END = 1_728_000_000
NODE = "npu-1:8082"
FAULTS = ("lost-device", "link-down", "overheating", "unhealthy-chip", "fault-code", "flapping-link")  # on chips 0 to 5


@pytest.fixture(scope="module")
def show():
    documents, fleet = build(only("ascend")), Builder(END)
    add_ascend(fleet, fleet.machine("npu-1", 7))
    add_ascend(fleet, fleet.machine("split", 2, job_size=1, shares=2, busy=1, hardware=A310P), version="6.0.0")
    for device, kind in enumerate(FAULTS):
        fleet.fault(18, kind, "ascend", "npu-1", device)
    simulated = SimulatedFleet(tuple(fleet.targets), END, span=1500, step=60).with_faults(*fleet.faults)
    with prometheus(simulated, rules=rule_groups(documents)) as server:

        def show(page, title, node=NODE, **more):
            return shown(server, dashboard(documents, page), title, node=node, **more)

        show.server = server
        yield show


def test_a_chip_with_a_warning_or_worse_is_faulty_and_one_with_a_harmless_code_is_not(show):
    faulty = show("ascend-node", "Chips", column=1, by=("device",))
    assert faulty == {"0": 1, "1": 1, "2": 1, "3": 1, "4": 0, "5": 1, "6": 0}
    assert show("ascend-health", "Faulty") == 5


def test_a_lost_chip_keeps_its_row_and_its_identity(show):
    rows = show("ascend-hardware-node", "Identity", by=("device", "pcie_bus_info", "vdie_id"))
    assert [(device, address) for (device, address, die), state in rows.items() if die and state == -2] == [
        ("0", "0000:3D:00.0")
    ]
    assert (len(rows), show("ascend-health", "Lost")) == (7, 1)


def test_a_port_that_pages_is_down_on_both_pages(show):
    assert show("ascend-network", "Links down") == 1
    assert show("ascend-ports-node", "Ports", column=1, by=("device",))["1"] == 0


def test_the_ports_page_names_each_chips_trouble_and_shows_none_in_green(show):
    page = dashboard(build(only("ascend")), "ascend-ports-node")
    (table,) = (panel for panel, _ in panels(page) if panel["title"] == "Ports")
    (words,) = (
        p["value"][0]["options"] for p in table["fieldConfig"]["overrides"][0]["properties"] if p["id"] == "mappings"
    )
    found = {
        chip: words[f"{code:g}"]["text"] for chip, code in show("ascend-ports-node", "Ports", by=("device",)).items()
    }
    assert found == {"0": "chip lost", "1": "link down", "2": "chip faulty", "3": "chip faulty", "5": "flapping"}
    assert "green" not in str(page)


def test_a_fatal_code_leads_the_table(show):
    ranks = show("ascend-health", "Fault codes", by=("device", "code"))
    assert ranks["3", "0x40F84E00"] > ranks["4", "0x80E18401"]


def test_vnpus_are_not_counted_as_chips(show):
    assert show.server.value('machine_npu_nums{instance="split:8082"}') == 4
    assert show("ascend-hardware-node", "Exporter", node="split:8082") == 2
