"""examples/clusters, from its settings to the receiver of each alert."""

import json
import shutil
import subprocess
import time
from contextlib import ExitStack

import pytest
import yaml

from dashgen.cli import main
from dashgen.demo import servers
from dashgen.demo.backfill import write_blocks
from dashgen.demo.client import request
from tests.site.gpus import gpu
from tests.support.prometheus import rule_groups
from tests.support.shared import ROOT

CLUSTERS = ("eu", "us", "asia")
AT_ONCE = {name: {"for": 0} for name in ("GPUTemperatureHigh", "GPUAllocatedButIdle", "GPURowRemapFailure")}


@pytest.fixture
def example(tmp_path):
    return shutil.copytree(ROOT / "examples/clusters", tmp_path / "example")


def build(example, name):
    """The example's own file, under one that only spares the test the alerts' waits."""
    settings, out = example / f"at-once-{name}.yaml", example / "out" / name
    settings.write_text(json.dumps({"extends": f"{name}.yaml", "alerts": AT_ONCE}))
    assert main(["build", "-c", str(settings), "-o", str(out)]) == 0
    return out


def fleet(**labels):
    return [
        *gpu("at-82", labels=labels, GPU_TEMP=82),
        *gpu("at-87", labels=labels, GPU_TEMP=87),
        *gpu("lab-1", labels=labels, GPU_TEMP=95),
        *gpu("broken", labels=labels, XID_ERRORS=79, ROW_REMAP_FAILURE=1),
        *(series for name in ("cv-train", "llm-eval", "dev", "other") for series in gpu(name, name, labels=labels)),
    ]


EXPECTED = {
    ("GPUTemperatureHigh", "eu", "at-82", "facilities"),  # above 80
    ("GPUTemperatureHigh", "eu", "at-87", "facilities"),
    ("GPUTemperatureHigh", "us", "at-87", "facilities"),  # above 85; nothing but the lab is above asia's 90
    *(("GPUTemperatureHigh", cluster, "lab-1", "lab") for cluster in CLUSTERS),
    *(("GPUXidFatal", cluster, "broken", "pager") for cluster in CLUSTERS),
    *(("GPURowRemapFailure", cluster, "broken", "held back") for cluster in CLUSTERS),
    *(("GPUAllocatedButIdle", cluster, "cv-train", "vision") for cluster in CLUSTERS),
    *(("GPUAllocatedButIdle", cluster, "llm-eval", "language") for cluster in CLUSTERS),
    *(("GPUAllocatedButIdle", cluster, "other", "capacity") for cluster in CLUSTERS),
}


def start_alertmanager(stack, example, out):
    config = example / "alertmanager.yaml"
    config.write_bytes((example / "routes.yaml").read_bytes() + (out / "inhibit-rules/inhibit_rules.yaml").read_bytes())
    checked = subprocess.run(["amtool", "check-config", config], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr
    return stack.enter_context(servers.alertmanager(example / "am", yaml.safe_load(config.read_text("utf-8"))))


def start_prometheus(stack, folder, rule_files, series, alertmanager, **external_labels):
    server = stack.enter_context(servers.prometheus(folder, flags=["--rules.alert.resend-delay=1s"]))
    times = [int(time.time()) - 5]
    write_blocks(server.url, (block for each in series for block in each.blocks(times)), times)
    servers.write_yaml(folder / "rules.yaml", {"groups": rule_groups(*rule_files)})
    targets = [{"static_configs": [{"targets": [alertmanager.url.removeprefix("http://")]}]}]
    general = {"evaluation_interval": "2s", "external_labels": external_labels}
    server.reconfigure({"global": general, "rule_files": ["rules.yaml"], "alerting": {"alertmanagers": targets}})


def delivered(alertmanager):
    alerts = json.loads(request(f"{alertmanager.url}/api/v2/alerts"))
    assert all(alert["labels"]["env"] == "prod" for alert in alerts)
    return {
        (
            *(alert["labels"].get(label) for label in ("alertname", "cluster", "node")),
            "held back" if alert["status"]["inhibitedBy"] else ",".join(each["name"] for each in alert["receivers"]),
        )
        for alert in alerts
    }


def check_delivery(alertmanager):
    deadline = time.monotonic() + 120
    while not delivered(alertmanager) >= EXPECTED and time.monotonic() < deadline:
        time.sleep(0.5)
    assert delivered(alertmanager) == EXPECTED
    groups = json.loads(request(f"{alertmanager.url}/api/v2/alerts/groups"))
    pages = sorted(sorted(group["labels"].items()) for group in groups if group["receiver"]["name"] == "pager")
    assert pages == [[("cluster", cluster), ("node", "broken")] for cluster in sorted(CLUSTERS)]
    alerts = json.loads(request(f"{alertmanager.url}/api/v2/alerts"))
    limits = {"eu": 80, "us": 85, "asia": 90}
    for alert in (each for each in alerts if each["labels"]["alertname"] == "GPUTemperatureHigh"):
        assert f"above {limits[alert['labels']['cluster']]} °C" in alert["annotations"]["description"]


def test_three_clusters_with_a_prometheus_each(example):
    outs = {cluster: build(example, cluster) for cluster in CLUSTERS}
    with ExitStack() as stack:
        alertmanager = start_alertmanager(stack, example, outs["eu"])
        for cluster, out in outs.items():
            start_prometheus(stack, example / cluster, out.glob("rules/*"), fleet(), alertmanager, cluster=cluster)
        check_delivery(alertmanager)
    objects = {cluster: yaml.safe_load((out / "rules/dcgm.yaml").read_text("utf-8")) for cluster, out in outs.items()}
    releases = [each["metadata"]["labels"]["release"] for each in objects.values()]
    assert releases == ["kube-prometheus-stack", "kube-prometheus-stack", "monitoring"]


def test_three_clusters_in_one_store(example):
    out = build(example, "global")
    series = [each for cluster in CLUSTERS for each in fleet(cluster=cluster)]
    with ExitStack() as stack:
        alertmanager = start_alertmanager(stack, example, out)
        start_prometheus(stack, example / "store", out.glob("rule-files/*"), series, alertmanager)
        check_delivery(alertmanager)
