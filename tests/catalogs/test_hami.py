import csv
import re
from dataclasses import replace

import pytest

from dashgen.metrics.hami import CATALOG
from tests.catalogs.hami_series import CURRENT, GIB, INSTALLS, LEGACY, SCHEDULER, uuid
from tests.support.prometheus import prometheus
from tests.support.shared import shared_path
from tests.support.site import build, dashboard, only, rule_groups, shown

EXPOSED = {exposed.name: (metric, exposed) for metric in CATALOG.metrics for exposed in metric.exposed}
KINDS = {"constant": "gauge", "flag": "enum"}
DIMENSIONS = {"percent": "ratio", "seconds": "time", "celsius": "temperature", "watts": "power"}
CLUSTERS = {f"c{number}": replace(install, cluster=f"c{number}") for number, install in enumerate(INSTALLS)}


@pytest.fixture(scope="module")
def reference():
    with shared_path("reference", "hami.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture(scope="module")
def documents():
    return build(only("hami"))


def test_every_name_has_its_kind_unit_and_labels(reference):
    assert EXPOSED.keys() == {row["name"] for row in reference}
    for row in reference:
        metric, exposed = EXPOSED[row["name"]]
        behaviour, unit = row["behaviour"].split()[0], row["unit"].split()[0]
        assert metric.kind == ("enum" if "0 = free" in row["behaviour"] else KINDS.get(behaviour, behaviour)), row
        assert exposed.unit.factor == (0.01 if unit == "percent" else 1), row
        counted = ("count", "none")
        assert exposed.unit.dimension in (
            (DIMENSIONS.get(unit, unit),) if unit in (*DIMENSIONS, "bytes", "ratio") else counted
        )
        assert set(row["labels"].split(",")) <= set(exposed.labels), row
        if successor := re.search(r"(?:now|replaced by) (\w+)", row["meaning"]):
            assert EXPOSED[successor[1]][0] is metric


def test_every_current_metric_is_shown(reference, documents):
    read = {metric for page in documents.dashboards for piece in page.declared.values() for metric in piece.metrics}
    current = [row["name"] for row in reference if row["set"] == "current"]
    assert len(current) == 25
    assert [name for name in current if EXPOSED[name][0] not in read] == []


def cluster_of(h):
    """Node a: a shared GPU with scaled cores, and a free one. Node b: another vendor's device, with no monitor."""
    series = []
    for replica in ("s1:9395", "s2:9395"):
        series += h.listed("a", 0, promised=18 * GIB, cores=120, core_limit=200, sharers=3, replica=replica)
        series += h.listed("a", 1, replica=replica)
        series += h.listed("b", 0, limit=32 * GIB, promised=2 * GIB, cores=40, sharers=1, model="NPU", replica=replica)
        series += h.promise("a", 0, "chat/serve", 8 * GIB, 70, replica=replica)
        series += h.promise("a", 0, "chat/serve", 4 * GIB, 50, container=1, replica=replica)
        series += h.promise("a", 0, "labs/asleep", 6 * GIB, replica=replica)  # never started CUDA
        series += h.promise("b", 0, "labs/other", 2 * GIB, 40, replica=replica)
    series += h.measured("a", 0, used=10 * GIB, busy=60) + h.measured("a", 1, used=2 * GIB)
    series += h.container("a", 0, "chat/serve", 6 * GIB, 8 * GIB, busy=40)
    series += h.container("a", 0, "chat/serve", 3 * GIB, 0, busy=15, name="uncapped")
    return series + h.quota(300, 1200) + h.quota(50, None, "nvidia.com/gpucores")


def oddities():
    h = replace(CURRENT, cluster="odd")
    place = {"cluster": "odd", "job": SCHEDULER, "nodeid": "m", "deviceidx": "0", "deviceuuid": uuid("m", 0)}
    series = h.listed("m", 0) + h.measured("m", 0, busy=30) + h.listed("z", 0, limit=0)
    series += h.listed("m", 0, model="NVIDIA-NVIDIA A30", replica="s2:9395")  # a replica of another version
    alone = replace(LEGACY, cluster="odd")
    series += alone.measured("unlisted", 3) + alone.container("unlisted", 3, "old/stray", 1, 2)
    for replica in ("s1:9395", "s2:9395"):
        for number in "12":  # --legacy-metrics on 2.10 names each MIG instance in two ways
            new = {"node": "m", "device_index": "0", "device_uuid": uuid("m", 0), "mig_uuid": number}
            series.append(("hami_node_gpu_mig_instance_info", h.target(SCHEDULER, replica) | new, 1))
            series.append(("nodeGPUMigInstance", place | {"instance": replica, "migname": number}, 1))
    for name, pod in (
        ("vGPUPodsDeviceAllocated", "on-2.6"),
        ("vGPUPodsDeviceAllocated", "on-2.7"),
        ("vGPUMemoryAllocated", "on-2.7"),
    ):
        own = {"podnamespace": "old", "podname": pod, "containeridx": "0", "nodename": "m", "deviceuuid": uuid("m", 0)}
        series.append((name, h.target(SCHEDULER, "s1:9395") | own, GIB))
    return series


@pytest.fixture(scope="module")
def show(documents):
    series = [each for install in CLUSTERS.values() for each in cluster_of(install)] + oddities()
    with prometheus(series=series, span=120) as server:
        yield lambda page, title, *more, **given: shown(server, dashboard(documents, page), title, *more, **given)


each_install = pytest.mark.parametrize("cluster", CLUSTERS, ids=lambda cluster: CLUSTERS[cluster].name)


@each_install
def test_the_headline_counts_each_device_once(show, cluster):
    expected = {
        "Devices": 3,
        "Memory allocated": 20 / 80,
        "Cores allocated": 160 / 400,
        "Memory in use": 12 / 48,
        "GPU utilization": 0.3,
        "Shared devices": 1,
        "Free devices": 1,
    }
    assert {title: show("hami", title, cluster=cluster) for title in expected} == pytest.approx(expected)


def test_clusters_with_the_same_uuids_add_up(show):
    assert show("hami", "Devices") == 3 * len(CLUSTERS) + 2


@each_install
def test_capacity_and_oversubscription(show, cluster):
    assert show("hami", "Room by model", 1, ["model"], cluster=cluster) == {"NVIDIA A30": 18 / 48, "NPU": 2 / 32}
    assert show("hami", "Room by model", 3, ["model"], cluster=cluster) == {"NVIDIA A30": 24 * GIB, "NPU": 30 * GIB}
    assert show("hami", "Nodes with unused promises", 0, ["node"], cluster=cluster) == {"a": 8 * GIB}
    assert show("hami", "Oversubscribed GPUs", 1, cluster=cluster) == 1


@each_install
def test_unused_memory_counts_a_silent_pod_and_not_an_unmonitored_one(show, cluster):
    page = "hami-workloads"
    assert show(page, "Pods with unused memory", 0, ["pod"], cluster=cluster) == {"serve": 3 * GIB, "asleep": 6 * GIB}
    assert show(page, "By namespace", 0, ["namespace"], cluster=cluster) == {"chat": 12 * GIB, "labs": 8 * GIB}
    assert show(page, "By namespace", 4, ["namespace"], cluster=cluster) == pytest.approx({"chat": 0.55})
    assert show(page, "Memory unused", cluster=cluster, namespace="chat") == 3 * GIB
    assert show(page, "Uncapped pods", cluster=cluster) == 1


@each_install
def test_a_cap_of_zero_has_no_share(show, cluster):
    place = ["namespace", "container", "node", "device"]
    found = show("hami-workloads", "Closest to their memory cap", 0, place, cluster=cluster)
    assert found == {("chat", "main", "a", "0"): 0.75}


@each_install
def test_quotas(show, cluster):
    held = show("hami-workloads", "Held by namespace", 0, ["quota_name", "limit"], cluster=cluster)
    assert held == {("nvidia.com/gpumem", "1200"): 300, ("nvidia.com/gpucores", "0"): 50}
    shares = show("hami-workloads", "Fullest quotas", 0, ["namespace"], cluster=cluster)
    assert shares == ({"team": 0.25} if CLUSTERS[cluster].minor == 10 else {})


@each_install
def test_the_node_page_finds_series_that_have_no_node(show, cluster):
    assert show("hami-node", "Devices now", 4, ["device"], cluster=cluster, node="a") == {"0": 10 * GIB, "1": 2 * GIB}
    assert show("hami-node", "Pods", 1, ["pod"], cluster=cluster, node="a") == {"serve": 9 * GIB}
    assert show("hami-node", "Pods", 1, ["pod"], cluster=cluster, node="b") == {}
    assert show("hami-node", "GPU utilization", cluster=cluster, node="b") is None


def test_a_node_that_registers_no_memory_has_no_share(show):
    assert show("hami", "Fullest nodes", 0, ["node"], cluster="odd") == {"m": 0}


def test_replicas_that_disagree_on_a_model_count_the_device_once(show):
    assert sum(show("hami", "Room by model", 0, ["model"], cluster="odd").values()) == 2


def test_mig_instances_count_once(show):
    assert show("hami-node", "MIG instances in use", cluster="odd", node="m") == 2


def test_promises_under_the_names_removed_in_2_8(show):
    assert show("hami-workloads", "Memory promised", cluster="odd") == 2 * GIB


def test_a_container_on_a_gpu_that_the_scheduler_lacks_is_still_listed(show):
    found = show("hami-workloads", "Closest to their memory cap", 0, ["pod", "node", "device"], cluster="odd")
    assert found == {("stray", "unknown", "3"): 0.5}


def test_a_lost_device_stays_on_its_nodes_page(documents):
    lost = [
        (name, labels, lambda t, v=value: v if t < -600 else None) for name, labels, value in CURRENT.listed("a", 1)
    ]
    with prometheus(series=CURRENT.listed("a", 0) + lost, rules=rule_groups(documents), span=900, step=60) as server:
        page = dashboard(documents, "hami-node")
        assert shown(server, page, "Devices now", 0, ["device"], node="a") == {"0": 0, "1": 1}
        assert shown(server, page, "Lost devices", node="a") == 1
