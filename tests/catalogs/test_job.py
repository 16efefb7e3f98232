"""The job page, and the links that lead to it."""

import json
import re

import pytest

from dashgen import Dashboard, Extension, Note, Row
from dashgen.dsl.workloads import WORKLOAD_IN_POD
from tests.support.grafana_queries import panels, queries
from tests.support.prometheus import Series, prometheus
from tests.support.site import build, dashboard, default_build, only, rule_groups, shown

DOCUMENTS = build(only("dcgm", "fabric"))
PAGE = dashboard(DOCUMENTS, "job")
TABLE = "Devices, least busy first"
ENDED = -25 * 60  # the job ran for the first 15 minutes of 40


def during(start, end, value=1):
    return lambda ago: value if start <= ago < end else None


def gpu(node, index, pod, busy, start=-9999, end=1, namespace="team"):
    labels = {"Hostname": node, "gpu": str(index), "UUID": f"{node}{index}", "exported_namespace": namespace}
    labels |= {"exported_pod": pod, "instance": node}
    values = {"GPU_UTIL": busy, "SM_CLOCK": 1000, "POWER_USAGE": 5 * busy}
    return [Series(f"DCGM_FI_DEV_{name}", labels, during(start, end, value)) for name, value in values.items()]


def alert(name, node, minutes_ago):
    labels = {"alertname": name, "node": node, "severity": "critical", "alertstate": "firing", "catalog": "dcgm"}
    return Series("ALERTS", labels, during(-60 * minutes_ago, -60 * minutes_ago + 60))


def symbol_errors(node, minutes_ago):
    port = {"node": node, "port": "1", "device": "mlx5_0"}
    return Series("dashgen:fabric_port:symbol_errors", port, lambda ago: 900 + 7 * (ago >= -60 * minutes_ago))


@pytest.fixture(scope="module")
def server():
    stored = [*gpu("a", 0, "train-master-0", 90, end=ENDED), *gpu("a", 1, "train-master-0", 80, end=ENDED)]
    stored += [*gpu("b", 0, "train-worker-0", 30, end=ENDED), *gpu("b", 0, "later-0", 100, start=ENDED)]
    stored += [*gpu("b", 1, "neighbour", 1), *gpu("c", 0, "train-worker-0", 2, namespace="other")]
    stored += [alert("During", "b", 30), alert("KilledIt", "a", 20), alert("LongAfter", "b", 5), alert("Far", "c", 30)]
    stored += [symbol_errors("a", 30), symbol_errors("b", 5), symbol_errors("c", 30)]
    names = ("holders", "holder_utilization", "workload:pods")
    rules = [
        rule for group in rule_groups(DOCUMENTS) for rule in group["rules"] if rule.get("record", "").endswith(names)
    ]
    with prometheus(series=stored, rules=[{"name": "g", "rules": rules}], span=2400, step=60) as running:
        yield running


TRAIN = {"namespace": "team", "workload": "train"}
ON_NODES = TRAIN | {"node": ["a", "b"]}  # as label_values() finds them over the time range


def lines(server, title, *by, page=PAGE, **variables):
    found = (q for q in queries(page, variables) if q.title == title)
    return {
        " ".join(line["metric"].get(label, "") for label in by): {float(value) for _, value in line["values"]}
        for query in found
        for line in query.run(server)
    }


def test_a_job_that_has_ended_is_judged_by_its_own_time_on_its_own_devices(server):
    means = {("a", "0"): 0.9, ("a", "1"): 0.8, ("b", "0"): 0.3}
    assert shown(server, PAGE, TABLE, by=("node", "device"), **ON_NODES) == pytest.approx(means)
    assert shown(server, PAGE, "Nodes", **ON_NODES) == 2
    assert shown(server, PAGE, "Median device", **ON_NODES) == pytest.approx(0.8)
    assert shown(server, PAGE, "Least busy device", by=("node", "device"), **ON_NODES) == pytest.approx(
        {("b", "0"): 0.3}
    )
    assert lines(server, "Power", "node", "device", **TRAIN) == {"a 0": {450}, "a 1": {400}, "b 0": {150}}
    assert lines(server, "Utilization by device", "node", "device", **TRAIN).keys() == {"a 0", "a 1", "b 0"}


def test_one_pod_can_be_chosen(server):
    assert shown(server, PAGE, TABLE, by=("node",), pod="train-worker-0", **ON_NODES) == pytest.approx({"b": 0.3})


def test_trouble_is_shown_on_its_nodes_while_it_ran_and_just_after(server):
    assert lines(server, "Alerts", "alertname", **TRAIN).keys() == {"During", "KilledIt"}
    assert lines(server, "Fabric errors", "node", **TRAIN).keys() == {"a"}


def test_the_pickers_read_no_samples_and_follow_the_time_range():
    for variable in PAGE["templating"]["list"][2:]:
        assert variable["query"].startswith("label_values(dashgen:workload:pods{")
        assert variable["refresh"] == 2


@pytest.mark.parametrize(
    ("pod", "workload"),
    [
        ("llama-3-7d9f8b6c5d-x2k4p", "llama-3"),  # Deployment
        ("etl-x2k4p", "etl"),  # Job
        ("train-12-x2k4p", "train"),  # indexed Job
        ("train-node-0-12-x2k4p", "train"),  # JobSet
        ("llama-3-0", "llama-3"),  # StatefulSet
        ("run-17-master-0", "run-17"),
        ("run-17-worker-31", "run-17"),
        ("ray-head-x2k4p", "ray"),
        ("jupyter-alice", "jupyter-alice"),
        ("worker-0", "worker"),
    ],
)
def test_a_pods_name_gives_its_workload(server, pod, workload):
    named = f'label_replace(label_replace(vector(1), "pod", "{pod}", "", ""), "w", "$1", "pod", "{WORKLOAD_IN_POD}")'
    assert server.query(named)[0]["metric"]["w"] == workload


@pytest.mark.parametrize(
    ("node", "devices"),
    [
        ("h100-01", 8),
        ("mi300-01", 7),  # it has lost one
        ("910b-01:8082", 8),
        ("trn2-01:8000", 64),  # cores
        ("hami-03", 1),
        ("slurm-01", 8),  # with slurm-02
    ],
)
def test_every_vendor_and_scheduler_has_its_jobs_devices(showcase_server, node, devices):
    page = dashboard(default_build(), "job")
    running = showcase_server.query(f'dashgen:workload:pods{{node="{node}", workload!~"slurm-.*"}}')
    workload = min(each["metric"]["workload"] for each in running)
    assert (
        len(lines(showcase_server, "Utilization by device", "node", "device", page=page, workload=workload)) == devices
    )


def job_links(documents):
    tables = ((page.uid, panel) for page in documents.dashboards for panel, _ in panels(page.model))
    return {(uid, panel["title"]) for uid, panel in tables if "/d/dashgen-job?" in json.dumps(panel)}


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("dcgm-workloads", "By pod"),
        ("ascend-workloads", "Least busy pods"),
        ("hami-workloads", "Largest pods"),
        ("efficiency", "Idle by job"),
    ],
)
def test_each_row_of_a_workload_table_opens_a_job_that_the_page_offers(showcase_server, name, title):
    assert (f"dashgen-{name}", title) in job_links(default_build())
    by = ("link_cluster", "link_namespace", "link_workload")
    first = next(query for query in queries(dashboard(default_build(), name)) if query.title == title)
    linked = {tuple(row["metric"][label] for label in by) for row in first.run(showcase_server)}
    pods = (each["metric"] for each in showcase_server.query("last_over_time(dashgen:workload:pods[5m])"))
    assert linked
    assert linked <= {(each["cluster"], each.get("namespace", "All"), each["workload"]) for each in pods}


def alerts_with_job_links(documents):
    rules = (rule for group in rule_groups(documents) for rule in group["rules"])
    return {rule["alert"] for rule in rules if "job_path" in rule.get("annotations", {})}


def test_only_alerts_about_a_workload_link_to_it():
    found = alerts_with_job_links(build(only("dcgm", "slurm")))
    assert found == {"GPUAllocatedButIdle", "SlurmJobStraggler"}


def test_nothing_links_to_a_job_page_that_is_not_built_or_is_a_users_own():
    own = Extension(dashboards=(Dashboard("job", "Mine", "About it.", (Row("", (Note("", "Text."),)),)),))
    for documents in (build(only("slurm", "kubernetes")), build(only("dcgm"), own)):
        assert (job_links(documents), alerts_with_job_links(documents)) == (set(), set())
        assert "One job" not in {page.model["title"] for page in documents.dashboards}


@pytest.mark.parametrize("vendor", ["dcgm", "amd", "neuron", "ascend"])
def test_a_site_with_one_vendor_sees_nothing_of_the_others(vendor):
    words = {"dcgm": "dcgm|nvidia", "amd": "amd", "neuron": "neuron", "ascend": "ascend|npu_", "hami": "hami|fabric"}
    others = "|".join(regex for name, regex in words.items() if name != vendor)
    documents = build(only(vendor))
    for name in ("job", "reliability"):
        assert re.findall(others, json.dumps(dashboard(documents, name)), re.IGNORECASE) == []
