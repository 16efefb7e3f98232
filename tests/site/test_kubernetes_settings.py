"""Teams from a namespace's label, and cordoned nodes."""

import pytest

from tests.formats.building import project
from tests.site.gpus import documents, gpu, results, serving
from tests.support.grafana_queries import queries
from tests.support.prometheus import Series
from tests.support.site import dashboard

CATALOGS = {"dcgm": {}, "kubernetes": {}}
KSM = {"job": "ksm", "instance": "ksm:8080", "namespace": "monitoring", "pod": "ksm-1"}
# By namespace, its label at each of the last three minutes. None: kube-state-metrics has no such series.
OWNERS = {
    "steady": ["vision"] * 3,
    "moved": ["vision", "language", "language"],
    "silent": ["language", None, None],
    "unlabelled": ["vision", "", ""],
    "listed": ["vision"] * 3,
    "unknown": [None] * 3,
}


@pytest.fixture(scope="module")
def built():
    settings = {"team_label": "example.com/costCenter", "quiet_cordoned": True}
    return documents(catalogs=CATALOGS, kubernetes=settings, teams={"audio": ["listed"]})


@pytest.fixture(scope="module")
def server(built):
    labels = [
        Series(
            "kube_namespace_labels",
            KSM | {"exported_namespace": namespace, "label_example_com_cost_center": team},
            [1 if each == team else None for each in history],
        )
        for namespace, history in OWNERS.items()
        for team in set(history) - {None}
    ]
    cordons = {"steady": [0, 0, 0], "drained": [0, 1, 1], "unheard": [1, None, None]}
    nodes = [Series("kube_node_spec_unschedulable", KSM | {"node": node}, each) for node, each in cordons.items()]
    elsewhere = Series("kube_node_spec_unschedulable", KSM | {"node": "moved", "cluster": "other"}, 1)
    held = (gpu(name, name, GPU_TEMP=99) for name in OWNERS)
    free = (gpu(name, GPU_TEMP=99) for name in ("drained", "unheard"))
    with serving(built, labels, nodes, [elsewhere], *held, *free) as running:
        yield running


def test_an_alert_has_the_team_that_its_namespace_last_had_unless_the_settings_list_it(built, server):
    assert results(server, built, "GPUAllocatedButIdle", "namespace", "team") == [
        ("listed", "audio"),
        ("moved", "language"),
        ("silent", "language"),
        ("steady", "vision"),
        ("unknown", ""),
        ("unlabelled", ""),
    ]


@pytest.mark.parametrize(
    ("teams", "namespaces"),
    [(None, set(OWNERS)), (["vision"], {"steady"}), (["language", "audio"], {"moved", "silent", "listed"})],
)
def test_the_picker_knows_the_same_teams(built, server, teams, namespaces):
    asked = queries(dashboard(built, "dcgm-workloads"), {"team": teams}, server=server)
    [picker] = (query for query in asked if query.title == "team")
    assert {series["metric"].get("team") for series in picker.run(server)} - {None} == {"audio", "language", "vision"}
    panels = (query for query in asked if query.kind == "panel")
    assert {each["metric"].get("namespace") for query in panels for each in query.run(server)} - {None} == namespaces


def test_a_cordoned_node_is_quiet_and_no_other(built, server):
    assert results(server, built, "GPUTemperatureHigh", "node") == sorted(OWNERS)
    usual = documents(catalogs=CATALOGS)
    assert results(server, usual, "GPUTemperatureHigh", "node") == sorted([*OWNERS, "drained", "unheard"])


def test_a_node_that_is_known_by_its_address_is_found_by_its_name():
    built = documents(catalogs={"ascend": {}, "kubernetes": {}}, kubernetes={"quiet_cordoned": True})
    series = []
    for node, address, cordoned in (("drained", "10.0.0.1", 1), ("open", "10.0.0.2", 0)):
        target = {"job": "npu", "instance": f"{address}:8082"}
        chip = target | {"id": "0", "vdie_id": node, "model_name": "910B"}
        series += [
            Series("up", target, 1),
            Series("machine_npu_nums", target, 1),
            Series("npu_chip_info_health_status", chip, 1),
            Series("npu_chip_info_temperature", chip, 120),
            Series("kube_node_spec_unschedulable", KSM | {"node": node}, cordoned),
            Series("kube_node_info", KSM | {"node": node, "internal_ip": address}, 1),
            *(
                Series(f"kube_node_status_{name}", KSM | {"node": node, "resource": "huawei_com_Ascend910"}, 1)
                for name in ("capacity", "allocatable")
            ),
        ]
    with serving(built, series) as server:
        assert results(server, built, "NPUTemperatureHigh", "node") == ["10.0.0.2:8082"]


def test_every_catalog_builds_with_both_and_no_alert_changes_its_file():
    settings = {"team_label": "team", "quiet_cordoned": True}
    built = documents(catalogs=None, kubernetes=settings)
    files = {rule["alert"]: each.name for each in built.rules for _, rule in each.rules() if "alert" in rule}
    assert files == {alert.name: alert.file for alert in project().alerts}
    assert built.warnings == ()
