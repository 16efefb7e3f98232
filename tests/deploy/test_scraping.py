"""Each form's relabelling runs in a real Prometheus, after the labels that its operator documents adding."""

import re

import pytest
import yaml

from dashgen.demo import servers
from tests.deploy.exporters import EXPORTERS, NAMESPACE, NODE, queried, serving, wait_for_targets
from tests.formats.building import NOTHING, built, loaded, project, promtool

CATALOGS = ("dcgm", "neuron", "ascend", "slurm", "hami")
FORMS = ("pod-monitors", "service-monitors", "pod-monitorings", "scrape-configs")
SITES = {
    "default": {name: {} for name in CATALOGS},
    "node": {name: {"node_label": "node"} for name in CATALOGS},
    "own-names": {name: {"node_label": "machine", "selector": f'job="our-{name}"'} for name in CATALOGS},
    "plain": {name: {"label_scheme": "plain"} for name in CATALOGS},
}
CASES = [
    (form, site, name)
    for form in FORMS
    for site in SITES
    for name in EXPORTERS
    if not (form == "service-monitors" and name in ("neuron", "slurm"))
    and not (form == "pod-monitorings" and (site == "plain" or (site, name) == ("own-names", "hami-monitor")))
]
POD = {"namespace": NAMESPACE, "pod": "exporter-x7k2p", "container": "exporter"}
DISCOVERED = {
    "__meta_kubernetes_pod_ip": "127.0.0.1",
    "__meta_kubernetes_pod_node_name": NODE,
    "__meta_kubernetes_namespace": NAMESPACE,
    "__meta_kubernetes_pod_name": POD["pod"],
}


def snake_case(steps):
    return [{re.sub("[A-Z]", lambda m: f"_{m[0].lower()}", key): value for key, value in s.items()} for s in steps]


def as_scrape_config(form, made, name, port):
    """The config and the target's labels."""
    if form == "scrape-configs":
        [config] = (c for c in made["scrape_configs"]["scrape_configs"] if c["job_name"] == f"dashgen-{name}")
        return {key: value for key, value in config.items() if key != "kubernetes_sd_configs"}, DISCOVERED
    spec = made[name]["spec"]
    [endpoint] = spec.get("podMetricsEndpoints") or spec["endpoints"]
    config = {
        "scrape_interval": endpoint["interval"],
        "honor_labels": endpoint.get("honorLabels", False),
        "honor_timestamps": endpoint.get("honorTimestamps", form != "pod-monitorings"),  # Google cannot ignore them
        "relabel_configs": snake_case(endpoint.get("relabelings", [])),
        "metric_relabel_configs": snake_case(endpoint.get("metricRelabelings") or endpoint.get("metricRelabeling", [])),
    }
    if form != "pod-monitorings":
        return config, DISCOVERED | POD
    labels = {label: (POD | {"node": NODE})[label] for label in ("namespace", *spec["targetLabels"]["metadata"])}
    return config, labels | {"job": made[name]["metadata"]["name"], "instance": f"{NODE}:{port}"}


@pytest.fixture(scope="module")
def scraped(tmp_path_factory):
    with serving() as scrape, servers.prometheus(tmp_path_factory.mktemp("prometheus")) as server:
        made = {
            (form, site): loaded(built(NOTHING, outputs=[form], catalogs=SITES[site], scrape=scrape), form)
            for form in FORMS
            for site in SITES
        }
        configs = []
        for form, site, name in CASES:
            port = scrape[name]["port"]
            config, labels = as_scrape_config(form, made[form, site], name, port)
            static = {"targets": [f"127.0.0.1:{port}"], "labels": labels | {"cluster": f"{form}/{site}"}}
            configs.append(config | {"job_name": f"{form}/{site}/{name}", "static_configs": [static]})
        listed = {"catalogs": {"neuron": {}}, "scrape": {"neuron": scrape["neuron"] | {"hosts": ["127.0.0.1"]}}}
        rendered = built(NOTHING, outputs=["scrape-configs"], **listed)
        configs += loaded(rendered, "scrape-configs")["scrape_configs"]["scrape_configs"]
        server.reconfigure({"scrape_configs": configs})
        wait_for_targets(server.url, len(configs))
        yield server.url, {site: project(catalogs=catalogs) for site, catalogs in SITES.items()}


@pytest.mark.parametrize(("form", "site", "name"), CASES)
def test_queries_find_the_node_and_the_workload(scraped, form, site, name):
    url, projects = scraped
    [found] = queried(url, projects[site], name, f"{form}/{site}")
    if (form, site) == ("pod-monitorings", "default") and name in ("neuron", "ascend"):
        found["node"] = found["node"].rpartition(":")[0]  # `instance` cannot be relabelled there; a note says so
    assert found == EXPORTERS[name].expected


def test_a_listed_host_is_its_node(scraped):
    url, projects = scraped
    assert queried(url, projects["default"], "neuron") == [{"node": "127.0.0.1"}]


@pytest.mark.parametrize("site", SITES)
def test_promtool_accepts_the_scrape_configs(site, tmp_path):
    scrape = {"dcgm": {"hosts": ["gpu-01", "[fd00::1]"], "interval": "5s"}, "slurm": {"namespace": "slurm"}}
    [text] = built(NOTHING, outputs=["scrape-configs"], catalogs=SITES[site], scrape=scrape).files.values()
    config = yaml.safe_load(text)
    for job in config["scrape_configs"]:  # Debian builds promtool without it; the Kubernetes tests run that part
        job.pop("kubernetes_sd_configs", None)
    servers.write_yaml(tmp_path / "prometheus.yml", config)
    assert "SUCCESS" in promtool("check", "config", tmp_path / "prometheus.yml")


def test_default_ports_and_pods_are_the_vendors():
    specs = {
        name: o["spec"] for name, o in loaded(built(NOTHING, outputs=["pod-monitorings"]), "pod-monitorings").items()
    }
    assert {name: spec["selector"]["matchLabels"] for name, spec in specs.items() if name in EXPORTERS} == {
        name: exporter.pod_labels for name, exporter in EXPORTERS.items()
    }
    assert {name: spec["endpoints"][0]["port"] for name, spec in specs.items() if name in EXPORTERS} == {
        "dcgm": "metrics",
        "neuron": 8000,
        "ascend": 8082,
        "slurm": "metrics",
        "hami-scheduler": 9395,
        "hami-monitor": 9394,
    }


ENDPOINTS = {f"/metrics/{name}" for name in ("nodes", "jobs", "partitions", "scheduler")}


@pytest.mark.parametrize(
    ("named", "paths"),
    [
        ((), {"/metrics", *ENDPOINTS}),
        (("slurm",), {"/metrics"}),
        (("slurmctld",), ENDPOINTS),
        (("slurm", "slurmctld"), {"/metrics", *ENDPOINTS}),
        (("slurmctld", "slurmctld-owners"), {"/metrics/jobs-users-accts", *ENDPOINTS}),
    ],
)
def test_naming_a_source_of_slurms_leaves_out_the_other(named, paths):
    rendered = built(NOTHING, outputs=["scrape-configs"], catalogs={"slurm": {}}, scrape={name: {} for name in named})
    configs = loaded(rendered, "scrape-configs")["scrape_configs"]["scrape_configs"]
    assert sorted(config.get("metrics_path", "/metrics") for config in configs) == sorted(paths)


def test_nothing_is_scraped_twice():
    rendered = built(NOTHING, outputs=["pod-monitors", "service-monitors"])
    by_pod, by_service = (set(loaded(rendered, form)) for form in ("pod-monitors", "service-monitors"))
    assert by_pod.isdisjoint(by_service)
    assert (
        by_pod | by_service == set(loaded(built(NOTHING, outputs=["pod-monitors"]), "pod-monitors")) >= set(EXPORTERS)
    )
    assert by_pod & set(EXPORTERS) == {"neuron", "slurm"}
    assert rendered.notes == []


@pytest.mark.parametrize(
    ("form", "catalogs", "note"),
    [
        ("pod-monitors", {"dcgm": {"selector": 'env="prod"'}}, 'env="prod" needs a label'),
        ("pod-monitors", {"dcgm": {"selector": 'cluster="eu"'}}, 'cluster="eu" needs a label'),
        ("service-monitors", {"dcgm": {"selector": 'cluster="eu"'}}, 'cluster="eu" needs a label'),
        ("pod-monitorings", {"dcgm": {"selector": 'cluster="eu"'}}, ""),
        ("pod-monitors", {"dcgm": {"selector": 'job=~"[0-9]+x"'}}, "does not match this scrape's job"),
        ("pod-monitors", {"dcgm": {"selector": 'job=~"a|b", modelName="T4", env!="dev"'}}, ""),
        ("pod-monitorings", {"dcgm": {"selector": 'job="monitoring/dcgm"'}}, "does not match this scrape's job"),
        ("pod-monitorings", {"dcgm": {"label_scheme": "plain"}}, "remove catalogs.dcgm.label_scheme"),
        ("pod-monitorings", {"neuron": {}}, "set catalogs.neuron.node_label"),
        ("pod-monitors", {"slurm": {"label_scheme": "exported"}}, "stores node,"),
        ("pod-monitors", {"dcgm": {"label_scheme": "exported"}, "hami": {"label_scheme": "plain"}}, ""),
    ],
)
def test_settings_that_a_scrape_cannot_meet_get_a_note(form, catalogs, note):
    notes = built(NOTHING, outputs=[form], catalogs=catalogs).notes
    assert {note in each for each in notes} == ({True} if note else set())  # a catalog may have several targets


def test_a_namespace_may_start_with_a_digit():
    rendered = built(NOTHING, outputs=["pod-monitors"], kubernetes={"namespace": "123"})
    assert "123" in [each["metadata"]["namespace"] for each in loaded(rendered, "pod-monitors").values()]
