"""An alert's link and holders, as real rulers fill them in."""

import json
import re
import subprocess
import time
from contextlib import suppress
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest

from dashgen import Alert, Extension, Runbook
from dashgen.demo.backfill import write_blocks
from dashgen.demo.client import request
from dashgen.demo.servers import LOOPBACK, free_port
from dashgen.dsl.errors import DashgenError, DeclarationError
from dashgen.dsl.site import GrafanaSettings
from dashgen.metrics.dcgm import usage
from dashgen.render.formats.yaml_text import yaml_text
from tests.support.alert_cases import series
from tests.support.prometheus import Prometheus, Series, prometheus
from tests.support.site import build, dashboard, default_build, only, rule_groups, shown
from tests.support.victoria import victoria_metrics

BOOK = Runbook(meaning="m", impact="i", diagnose=("d",), remedy="r", source="s")
HOT = usage.TEMPERATURE.per_device() > 85
AWKWARD = 'a"b\\c &=%d{{ é'
HOLDERS = "dashgen:dcgm_gpu:holders"
DCGM = only("dcgm")


def rule(when=HOT, site=DCGM, **more):
    alert = Alert("Hot", when, severity="warning", for_="0s", summary="s", description="Hot.", runbook=BOOK, **more)
    groups = rule_groups(build(site, Extension(alerts=(alert,))))
    return next(each for group in groups for each in group["rules"] if each.get("alert") == "Hot")


def gpu(node="n", **more):
    return {"UUID": "u", "gpu": "3", "Hostname": node, **more}


def holder(pod, uuid="u", **more):
    return {"UUID": uuid, "node": "n", "device": "3", "namespace": "team", "pod": pod, **more}


def filled(folder, rule, inputs, minute, external=None):
    """Expecting no alert makes promtool print the real one."""
    test = {
        "interval": "1m",
        "external_labels": external or {},
        "input_series": [each.input(minute) for each in inputs],
        "alert_rule_test": [{"eval_time": f"{minute}m", "alertname": "Hot"}],
    }
    (folder / "rules.yaml").write_text(yaml_text({"groups": [{"name": "g", "rules": [rule]}]}), encoding="utf-8")
    (folder / "test.json").write_text(json.dumps({"rule_files": ["rules.yaml"], "tests": [test]}), encoding="utf-8")
    done = subprocess.run(["promtool", "test", "rules", "test.json"], cwd=folder, capture_output=True, text=True)
    (annotations,) = re.findall(r"Annotations:(.*)", done.stderr)
    return {name: json.loads(text) for name, text in re.findall(r'(\w+)=("(?:[^"\\]|\\.)*")', annotations)}


def link(annotations):
    url = urlsplit(annotations.get("dashboard_path") or annotations["dashboard_url"])
    return url.path, parse_qs(url.query, keep_blank_values=True, strict_parsing=True)


@pytest.mark.parametrize("minute", [70, 100])
def test_the_link_opens_an_hour_before_the_alert_began_from_its_first_evaluation_on(tmp_path, minute):
    hot = series("DCGM_FI_DEV_GPU_TEMP", gpu(AWKWARD, cluster="eu"), 40, (70, 90))
    assert link(filled(tmp_path, rule(), [hot], minute, {"cluster": "hub"})) == (
        "/d/dashgen-dcgm-node",
        {"var-node": [AWKWARD], "var-cluster": ["eu"], "from": [str(10 * 60_000)], "to": ["now"]},
    )


@pytest.mark.parametrize(("external", "clusters"), [({}, ["All"]), ({"site": "eu"}, ["eu", ""])])
def test_the_link_names_the_data_source_and_an_external_cluster(tmp_path, external, clusters):
    site = replace(DCGM, cluster_label="site", grafana=GrafanaSettings(url="https://g", datasource="EU & {{co"))
    _, query = link(filled(tmp_path, rule(site=site), [series("DCGM_FI_DEV_GPU_TEMP", gpu(), 90)], 1, external))
    assert (query["var-cluster"], query["var-datasource"]) == (clusters, ["EU & {{co"])


@pytest.mark.parametrize("stored", [{"": 100}, {"eu": 100, "us": 7}], ids=["local", "global"])
def test_an_external_cluster_shows_its_own_node_in_either_store(stored):
    power = [Series("DCGM_FI_DEV_POWER_USAGE", gpu(cluster=cluster), watts) for cluster, watts in stored.items()]
    with prometheus(series=power, span=60) as server:
        assert shown(server, dashboard(build(DCGM), "dcgm-node"), "Power", node="n", cluster=["eu", ""]) == 100


@pytest.mark.parametrize(("node", "path"), [("n", "/d/dashgen-dcgm-node"), ("", "/d/dashgen-dcgm")])
def test_a_target_without_a_node_links_to_the_overview(tmp_path, node, path):
    by_target = rule(usage.TEMPERATURE.per("instance", carry=("node",)) > 85)
    hot = series("DCGM_FI_DEV_GPU_TEMP", gpu(node, instance="i"), 90)
    found, query = link(filled(tmp_path, by_target, [hot], 1))
    assert (found, query.get("var-node", [""]), query["var-cluster"]) == (path, [node], ["All"])


@pytest.mark.parametrize(("pod", "workload"), [("train-worker-12", "train"), (AWKWARD, AWKWARD), ("", None)])
def test_an_alert_on_a_pod_links_to_its_workload(tmp_path, pod, workload):
    by_pod = rule(usage.TEMPERATURE.per_device("namespace", "pod") > 85)
    hot = series("DCGM_FI_DEV_GPU_TEMP", gpu(namespace="team", pod=pod), 90)
    path = filled(tmp_path, by_pod, [hot], 70).get("job_path")
    chosen = {"var-workload": [workload], "var-namespace": ["team"], "var-cluster": ["All"]}
    expected = ("/d/dashgen-job", chosen | {"from": ["-3600000"], "to": ["now"]})
    assert link({"dashboard_path": path}) == expected if pod else not path


def test_an_alert_chooses_its_page():
    assert rule(page="dcgm-health")["annotations"]["dashboard_path"].startswith("/d/dashgen-dcgm-health?")
    assert rule(page="ascend-node")["annotations"]["dashboard_path"].startswith("/d/dashgen-dcgm-node?")  # not built
    with pytest.raises(DeclarationError, match="did you mean 'dcgm-health'"):
        rule(page="dcgm-helth")
    with pytest.raises(DeclarationError, match="shows one node, and the alert names none"):
        rule(HOT.count(), page="dcgm-node")


@pytest.mark.parametrize(
    ("pods", "sentence"),
    [
        ([], ""),
        ([AWKWARD], f" Recently held by team/{AWKWARD}."),
        (["b", "a"], " Recently held by team/a, team/b."),
        (["x" * 999], f" Recently held by team/{'x' * 253}."),
        (list("abcdefghij"), f" Recently held by {', '.join(f'team/{pod}' for pod in 'abcdefgh')} and more."),
    ],
    ids=["none", "awkward", "two", "long", "many"],
)
def test_the_description_names_the_pods_that_died_with_the_device(tmp_path, pods, sentence):
    inputs = [
        series("DCGM_FI_DEV_GPU_TEMP", gpu(), 90),
        *(series(HOLDERS, holder(pod), 1, (30, None)) for pod in pods),
        series(HOLDERS, holder("long-gone"), 1, (5, None)),
        series(HOLDERS, holder("on-other-hardware", "v"), 1),
        series(HOLDERS, holder("in-another-cluster", cluster="us"), 1),
    ]
    assert filled(tmp_path, rule(), inputs, 45)["description"] == f"Hot.{sentence}"


def test_every_helper_that_a_page_reads_is_recorded_and_a_pod_is_not_named_twice():
    rules = [each for group in rule_groups(default_build()) for each in group["rules"]]
    texts = {each["alert"]: each["annotations"]["description"] for each in rules if "alert" in each}
    read = set(re.findall(r"dashgen:[\w:]+", " ".join(texts.values())))
    assert HOLDERS in read
    assert read <= {each.get("record") for each in rules}
    assert "query" not in texts["GPUAllocatedButIdle"]


def test_annotations_fit_in_120_columns():
    alerts = [each for group in rule_groups(default_build()) for each in group["rules"] if "alert" in each]
    as_deep_as_in_a_file = {"spec": {"groups": [{"rules": [each | {"expr": "up"} for each in alerts]}]}}
    assert [line for line in yaml_text(as_deep_as_in_a_file).splitlines() if len(line) > 120] == []


def test_vmalert_fills_in_the_same(tmp_path):
    now, hot = int(time.time()), rule()
    times, began = [now - 120, now - 60], now - 7200
    state = {"alertname": "Hot", "node": AWKWARD, "device": "3"}
    stored = [Series("DCGM_FI_DEV_GPU_TEMP", gpu(AWKWARD), 90), Series("ALERTS_FOR_STATE", state, began)]
    stored += [Series(HOLDERS, holder(pod), 1) for pod in "ba"]
    stored.append(Series("DCGM_FI_DEV_GPU_TEMP", gpu("new", UUID="w", cluster="eu"), 90))
    (tmp_path / "rules.yaml").write_text(yaml_text({"groups": [{"name": "g", "rules": [hot]}]}), encoding="utf-8")
    with victoria_metrics(tmp_path / "data", Prometheus("", times[0], now, 60)) as victoria:
        write_blocks(victoria.url, (block for each in stored for block in each.blocks(times)), times)
        victoria.flush()
        pages = {each["labels"]["node"]: each["annotations"] for each in vmalert_alerts(tmp_path, victoria.url, 2)}
    assert pages[AWKWARD]["description"] == "Hot. Recently held by team/a, team/b."
    assert link(pages[AWKWARD])[1] == {
        "var-node": [AWKWARD],
        "var-cluster": ["All"],
        "from": [str((began - 3600) * 1000)],
        "to": ["now"],
    }
    assert pages["new"]["description"] == "Hot."
    assert link(pages["new"])[1]["var-cluster"] == ["eu"]
    assert int(link(pages["new"])[1]["from"][0]) / 1000 == pytest.approx(now - 3600, abs=120)


def vmalert_alerts(folder, url, count):
    address = f"{LOOPBACK}:{free_port()}"
    flags = [f"-rule={folder / 'rules.yaml'}", f"-datasource.url={url}", f"-httpListenAddr={address}"]
    flags += ["-notifier.blackhole", "-evaluationInterval=1s", "-rule.evalDelay=0s", "-loggerLevel=ERROR"]
    process = subprocess.Popen(["vmalert", *flags])
    try:
        for _ in range(300):
            with suppress(DashgenError):
                if len(alerts := json.loads(request(f"http://{address}/api/v1/alerts"))["data"]["alerts"]) == count:
                    return alerts
            time.sleep(0.2)
        pytest.fail("vmalert raised no alerts")
    finally:
        process.kill()
        process.wait()
