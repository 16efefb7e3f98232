import csv

import pytest

from dashgen.checks.near_miss import near_miss
from dashgen.metrics.kubernetes import CATALOG
from tests.catalogs.kubernetes_series import GPU, StateMetrics
from tests.support.prometheus import prometheus
from tests.support.shared import shared_path
from tests.support.site import build, dashboard, only, shown

METRICS = {metric.name: metric for metric in CATALOG.metrics}
NEURON, CORE = "aws_amazon_com_neuron", "aws_amazon_com_neuroncore"


@pytest.fixture(scope="module")
def documents():
    return build(only("kubernetes"), check=True)


def test_the_catalog_is_the_reference_and_its_core_is_shown(documents):
    with shared_path("reference", "kubernetes.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    read = {metric for page in documents.dashboards for piece in page.declared.values() for metric in piece.metrics}
    assert METRICS.keys() == {row["name"] for row in rows}
    for row in rows:
        metric = METRICS[row["name"]]
        assert (metric.kind, metric.group) == (row["behaviour"].replace("timestamp", "gauge"), row["set"]), row
        assert set(metric.exposed[0].labels) == {label for label in row["labels"].split(",") if "*" not in label}
        assert metric in read or row["set"] != "core"


def test_lint_takes_no_other_name_of_the_exporter_for_a_misspelling():
    others = (
        *("kube_node_created", "kube_node_role", "kube_node_annotations", "kube_node_deletion_timestamp"),
        *("kube_pod_ips", "kube_pod_status_ready", "kube_pod_status_reason", "kube_pod_container_info"),
        *("kube_pod_status_unscheduled_time", "kube_pod_status_ready_time", "kube_pod_annotations"),
        *("kube_job_info", "kube_job_created", "kube_job_owner", "kube_job_labels", "kube_namespace_created"),
    )
    assert [name for name in others if near_miss(name, METRICS)] == []
    assert near_miss("kube_node_status_alocatable", METRICS) == "kube_node_status_allocatable"


def cluster(k):
    return [
        *k.node("open", 8),
        *k.pod("train", "open", 2, 1, init=(2,)),  # 3
        *k.pod("warm", "open", 1, init=(2, 2), namespace="labs"),  # 2
        *k.pod("done", "open", 8, finished=1),
        *k.node("sick", 8, 6),
        *k.pod("whole", "sick", 8),  # more than is allocatable now
        *k.node("cordoned", 4, cordoned=1),
        *k.pod("last", "cordoned", 1),
        *k.node("silent", 2, ready=0),
        *k.node("trn", 16, resource=NEURON),
        *k.offer("trn", 32, resource=CORE),
        *k.pod("cores", "trn", 5, resource=CORE),  # 2.5 devices
        *k.pod("devices", "trn", 4, resource=NEURON),
        *k.offer("open", 24_000, resource="nvidia_com_gpumem"),
        *k.pod("big", "", 4, 4),
        *k.pod("few-cores", "", 3, resource=CORE),
    ]


@pytest.fixture(scope="module")
def show(documents):
    scrapes = [StateMetrics(f"ksm-{n}:8080", honor=False, cluster="plain") for n in (1, 2)]
    scrapes += [StateMetrics(f"ksm-{n}:8080", honor=n == 1, cluster="mixed") for n in (1, 2)]
    with prometheus(series=[each for k in scrapes for each in cluster(k)], span=120) as server:
        yield lambda page, title, *more, **given: shown(server, dashboard(documents, page), title, *more, **given)


each_cluster = pytest.mark.parametrize("cluster", ["plain", "mixed"])


@each_cluster
def test_the_headline_counts_each_node_and_pod_once(show, cluster):
    expected = {
        "Allocatable": 8 + 6 + 4 + 2 + 16,
        "Requested": 3 + 2 + 8 + 1 + 6.5,
        "Pending": 8,
        "Free": 3 + 0 + 9.5,
        "Stranded": 3 + 2,
        "Unhealthy": 2,
    }
    assert {title: show("kubernetes", title, cluster=cluster) for title in expected} == expected


@each_cluster
def test_the_tables_split_by_resource_namespace_and_node(show, cluster):
    assert show("kubernetes", "By resource", 4, ["resource"], cluster=cluster) == {GPU: 3, NEURON: 9.5}
    assert show("kubernetes", "By resource", 6, ["resource"], cluster=cluster) == {GPU: 8, CORE: 3}
    by_namespace = show("kubernetes", "By namespace", 0, ["namespace", "resource"], cluster=cluster)
    assert by_namespace == {("team", GPU): 12, ("labs", GPU): 2, ("team", NEURON): 6.5}
    assert show("kubernetes", "Waiting pods", 1, ["pod"], cluster=cluster) == {"big": 8, "few-cores": 3}
    assert show("kubernetes", "Closed nodes", 1, ["node"], cluster=cluster) == {"cordoned": 1, "silent": 2}
    assert show("kubernetes", "Nodes that offer too few", 0, ["node"], cluster=cluster) == {"sick": 2}


def test_the_node_page_shows_its_own_pods(show):
    assert show("kubernetes-node", "Pods", 0, ["pod"], cluster="plain", node="open") == {"train": 3, "warm": 2}
    assert show("kubernetes-node", "State", cluster="plain", node="cordoned") == 1
