import json
import subprocess
from dataclasses import replace

import pytest
import yaml

from dashgen.build.folder import write
from dashgen.build.outputs import OUTPUTS
from dashgen.dcgm_outputs.presets import PRESETS
from dashgen.demo import servers
from dashgen.demo.client import api
from dashgen.dsl.document import DashboardDocument
from tests.deploy.exporters import EXPORTERS, NAMESPACE, NODE, queried, serving, wait_for_targets
from tests.formats.building import NOTHING, built, default_documents, loaded, project, with_rules
from tests.kubernetes.cluster import cluster, running
from tests.support.shared import shared_path

pytestmark = pytest.mark.kubernetes

AWKWARD = {"y": "y", "n": "N", "on": "off", "a": "1e3", "b": "08", "c": "0o7", "d": "0X1F", "e": "1_000", "f": "null"}
AWKWARD_TEXT = {"g": "-.5", "h": "1:30", "i": "2024-01-01", "j": "~", "k": "é: #${x} 😀", "l": "=", "m": "<<"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    crds = [argument for path in shared_path("crds").glob("*.yaml") for argument in ("-f", path)]
    with cluster(tmp_path_factory.mktemp("cluster")) as server:
        server.kubectl("create", *crds)
        server.kubectl("wait", "--for=condition=established", "crd", "--all", "--timeout=120s")
        vendors = ("neuron-monitor", "npu-exporter", "tenant-slurm", "slurm", "kube-amd-gpu", "gpu-operator")
        for namespace in {"monitoring", "123", NAMESPACE, *vendors}:
            server.kubectl("create", "namespace", namespace)
        yield server


def kustomized(rendered, folder):
    write(folder, rendered.files)
    return subprocess.run(["kustomize", "build", folder], check=True, capture_output=True, encoding="utf-8").stdout


def applied(server, rendered, folder, *flags):
    """The objects as the server stored them, after checking that each still holds all that we wrote."""
    answer = json.loads(
        server.kubectl("apply", "--validate=strict", "-o=json", "-f-", *flags, text=kustomized(rendered, folder))
    )
    stored = {(each["kind"], each["metadata"]["name"]): each for each in answer.get("items", [answer])}
    paths = yaml.safe_load(rendered.files["kustomization.yaml"])["resources"]
    assert len(stored) == len(paths)
    for path in paths:
        written = yaml.load(rendered.files[path], yaml.CSafeLoader)
        assert_holds(stored[written["kind"], written["metadata"]["name"]], written)
    return stored


def assert_holds(stored, written):
    if isinstance(written, dict):
        for key, value in written.items():
            assert_holds(stored[key], value)
    elif isinstance(written, list):
        for pair in zip(stored, written, strict=True):
            assert_holds(*pair)
    else:
        assert (type(stored), stored) == (type(written), written)


def test_every_object_applies_with_its_text_intact(server, tmp_path):
    rendered = built(
        outputs=list(OUTPUTS),
        recording_rules=True,
        kubernetes={"namespace": "123", "labels": AWKWARD},
        alerts={"GPUTemperatureHigh": {"labels": AWKWARD | AWKWARD_TEXT}},
        dcgm_exporter={"node_selector": AWKWARD},
    )
    stored = applied(server, rendered, tmp_path)
    assert {kind for kind, _ in stored} == {
        *("PrometheusRule", "VMRule", "ClusterRules", "ConfigMap", "GrafanaDashboard"),
        *("PodMonitor", "ServiceMonitor", "PodMonitoring", "DaemonSet", "Service"),
    }
    for each in stored.values():
        assert AWKWARD.items() <= each["metadata"]["labels"].items()
    groups = stored["PrometheusRule", "dashgen-dcgm"]["spec"]["groups"]
    [hot] = (rule for group in groups for rule in group["rules"] if rule.get("alert") == "GPUTemperatureHigh")
    assert (AWKWARD | AWKWARD_TEXT).items() <= hot["labels"].items()


def test_the_default_build_applies_with_kubectl_alone(server, tmp_path):
    write(tmp_path, built().files)
    assert "prometheusrule.monitoring.coreos.com/dashgen-dcgm created" in server.kubectl("apply", "-k", tmp_path)


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_applies(server, tmp_path, preset):
    exporter = {"preset": preset, "version": "4.5.2-4.8.1"}
    output, objects = ("dcgm-counters", 1) if PRESETS[preset].run_by else ("dcgm-exporter", 3)
    rendered = built(default_documents(), outputs=[output], dcgm_exporter=exporter)
    assert len(applied(server, rendered, tmp_path, "--dry-run=server")) == objects


@pytest.mark.parametrize("form", ["pod-monitors", "service-monitors", "pod-monitorings"])
def test_monitors_with_relabelling_apply(server, tmp_path, form):
    catalogs = {exporter.catalog: {"node_label": "machine"} for exporter in EXPORTERS.values()}
    catalogs["dcgm"]["label_scheme"] = "plain"
    assert applied(server, built(NOTHING, outputs=[form], catalogs=catalogs), tmp_path, "--dry-run=server")


def dashboard(characters):
    return replace(NOTHING, dashboards=(DashboardDocument({"uid": "big", "description": '<"é' * characters}),))


def test_the_size_limit_is_where_we_think(server, tmp_path):
    """In kubectl's copy each <"é takes 6 + 4 + 2 bytes, so the limit is near 262144 / 12 = 21845 of them."""
    under, over = (built(dashboard(size), outputs=["configmaps"]) for size in (21_400, 21_900))
    assert (len(under.notes), len(over.notes)) == (0, 1)
    applied(server, under, tmp_path, "--dry-run=server")
    assert "Too long" in server.run("apply", "-f-", "--dry-run=server", text=kustomized(over, tmp_path)).stderr
    applied(server, over, tmp_path, "--dry-run=server", "--server-side")


def test_large_rules_and_dashboards_survive_plain_apply(server, tmp_path):
    rules = with_rules(*({"alert": f"A{n}", "expr": f'x{{a="{"<" * 9000}"}} > 0'} for n in range(20)))
    documents = replace(dashboard(30_000), rules=rules.rules)
    assert len(applied(server, built(documents, outputs=["rules", "grafana-operator"]), tmp_path)) > 5


def test_each_pod_is_discovered_once_and_queries_name_its_node(server, tmp_path):
    """VictoriaMetrics scrapes here, since Debian builds Prometheus without Kubernetes discovery."""
    containers = [{"name": "main", "image": "none"}, {"name": "sidecar", "image": "none"}]
    status = {"status": {"phase": "Running", "podIP": "127.0.0.1", "podIPs": [{"ip": "127.0.0.1"}]}}
    for name, exporter in EXPORTERS.items():
        metadata = {"name": name, "namespace": NAMESPACE, "labels": exporter.pod_labels}
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata}
        server.kubectl("create", "-f-", text=json.dumps(pod | {"spec": {"nodeName": NODE, "containers": containers}}))
        server.kubectl("patch", "pod", name, "-n", NAMESPACE, "--subresource=status", "-p", json.dumps(status))
    access = {"api_server": server.url, "bearer_token": server.token, "tls_config": {"ca_file": server.ca_file}}
    address = f"127.0.0.1:{servers.free_port()}"
    url = f"http://{address}"
    flags = {"httpListenAddr": address, "promscrape.config": "scrape.yaml", "search.latencyOffset": "1s"}
    with serving() as scrape:
        config = loaded(built(NOTHING, outputs=["scrape-configs"], scrape=scrape), "scrape-configs")["scrape_configs"]
        for job in config["scrape_configs"]:
            job["kubernetes_sd_configs"][0] |= access
        servers.write_yaml(tmp_path / "scrape.yaml", config)
        with running(tmp_path, "victoria-metrics", flags):
            wait_for_targets(url, len(EXPORTERS))
            assert len(api(url, "targets")["activeTargets"]) == len(EXPORTERS)
            for name, exporter in EXPORTERS.items():
                assert queried(url, project(), name) == [exporter.expected]
