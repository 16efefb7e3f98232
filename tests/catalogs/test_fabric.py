"""The fabric catalog against the reference table, and its panels against arithmetic."""

import pytest

from dashgen.metrics.fabric import CATALOG, port
from tests.catalogs.fabric_series import GIGABIT, adapter, host, target
from tests.support.prometheus import prometheus
from tests.support.shared import reference_table
from tests.support.site import build, dashboard, only, rule_groups, shown

VERDICTS = {"unused": 0, "no fault": 1, "slow": 4, "down": 5, "lost": 6}


def test_it_has_every_name_of_the_reference_and_each_narrow_counters_width():
    rows = reference_table("fabric")
    assert {exposed.name for metric in CATALOG.metrics for exposed in metric.exposed} == rows.keys()
    core = {metric.name for metric in CATALOG.metrics if metric.group == "core"}
    assert core == {name for name, row in rows.items() if row["set"] == "core"}
    assert port.FULL_AT == {counter: 2 ** int(rows[counter.name]["bits"]) - 1 for counter in port.FULL_AT}


@pytest.fixture(scope="module")
def documents():
    return build(only("fabric", "amd"), check=True)


def test_every_core_metric_is_shown(documents):
    text = str([page.model for page in documents.dashboards])
    assert [metric.name for metric in CATALOG.metrics if metric.group == "core" and metric.name not in text] == []


def then(before, after):
    """It changes ten minutes before the end."""
    return lambda ago: before if ago < -600 else after


def until_then(*groups):
    return [(name, labels, then(value, None)) for group in groups for name, labels, value in group]


def since_then(*groups):
    return [(name, labels, then(None, value)) for group in groups for name, labels, value in group]


EAST, WEST = target(cluster="east"), target(cluster="west")  # one address, two nodes
REUSED, DEAD, GUEST = (target(number, cluster="east") for number in (2, 3, 4))
SENT = "node_infiniband_port_data_transmitted_bytes_total"
SERIES = [
    *host("n1", EAST),
    *adapter(0, at=EAST),
    *adapter(1, then(4, 1), then(400, 10), at=EAST),
    *adapter(2, gigabits=then(400, 200), at=EAST),
    *until_then(adapter(3, at=EAST)),
    *adapter(4, 1, at=EAST),
    *adapter(5, then(1, 4), then(40, 25), at=EAST),  # its placeholder was above its real rate
    *adapter(6, at=EAST, hca_type="MT4126"),
    *until_then(adapter(7, at=EAST, hca_type="MT4126")),
    *((SENT, {**EAST, "device": f"mlx5_{n}", "port": "1"}, lambda ago: (3600 + ago) * 100 * GIGABIT) for n in (0, 6)),
    *host("w1", WEST),
    *adapter(0, at=WEST),
    *until_then(host("old", REUSED), adapter(0, at=REUSED), adapter(1, at=REUSED)),
    *since_then(host("new", {**REUSED, "pod": "new"}), adapter(0, gigabits=200, at={**REUSED, "pod": "new"})),
    *until_then(host("dead", DEAD), adapter(0, at=DEAD)),
    *host("guest", GUEST),
    *adapter(0, at=GUEST, hca_type="MT4126"),
]


@pytest.fixture(scope="module")
def server(documents):
    groups = [group for group in rule_groups(documents) if "fabric" in group["name"]]
    with prometheus(series=SERIES, rules=groups, span=1500, step=60) as running:
        yield running


def test_the_counts(server, documents):
    overview, node = dashboard(documents, "fabric"), dashboard(documents, "fabric-node")
    assert shown(server, overview, "Ports active") == 3 + 1 + 1 + 1  # n1, w1, new and guest
    assert shown(server, overview, "Ports degraded") == 3
    assert [shown(server, node, "Ports active", node=name) for name in ("n1", "w1")] == [3, 1]
    assert [shown(server, node, "Ports degraded", node=name) for name in ("n1", "w1", "new")] == [3, 0, 0]
    assert shown(server, node, "Ports degraded", node="dead") is None


def test_traffic_is_in_bits_and_leaves_out_virtual_functions(server, documents):
    overview = dashboard(documents, "fabric")
    assert shown(server, overview, "Traffic") == pytest.approx(100e9)
    assert shown(server, overview, "Busiest ports", by=("node", "device")) == {("n1", "mlx5_0"): pytest.approx(0.25)}


@pytest.mark.parametrize(("page", "title"), [("fabric-node", "Ports"), ("amd-node", "InfiniBand, RoCE and EFA ports")])
def test_each_port_has_its_verdict(server, documents, page, title):
    expected = ("no fault", "down", "slow", "lost", "unused", "no fault")
    found = shown(server, dashboard(documents, page), title, by=("device",), node="n1")
    assert found == {f"mlx5_{index}": VERDICTS[verdict] for index, verdict in enumerate(expected)}


def test_an_accelerators_page_links_to_its_ports_only_where_the_fabric_is_built(documents):
    assert "/d/dashgen-fabric-node?var-node=" in str(dashboard(documents, "amd-node"))
    assert "fabric" not in str(dashboard(build(only("amd")), "amd-node"))
