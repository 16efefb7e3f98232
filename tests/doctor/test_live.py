"""Against a real Prometheus, which scrapes the simulated exporters over HTTP."""

import time
from contextlib import contextmanager
from dataclasses import replace

import pytest

from dashgen.demo import endpoints, servers
from dashgen.demo.client import api
from dashgen.demo.sim import gpu, neuron
from dashgen.demo.sim.ascend_nodes import add_ascend
from dashgen.demo.sim.builder import Builder
from dashgen.demo.sim.dcgm_nodes import add_dcgm
from dashgen.demo.sim.faults import Fault
from dashgen.demo.sim.fleet import SimulatedFleet, SimulatedScrape
from dashgen.demo.sim.hami import SharedNode
from dashgen.demo.sim.hami_names import Release
from dashgen.demo.sim.hami_nodes import add_hami
from dashgen.demo.sim.neuron_nodes import add_neuron
from dashgen.demo.sim.sized import sized
from dashgen.demo.sim.slurm_nodes import add_slurm, slurm_worker
from dashgen.dsl.errors import DashgenError
from dashgen.dsl.site import AlertSettings, CatalogSettings, CostSettings, Matcher, Site
from tests.doctor.asking import END, doctor, init, server
from tests.site.gpus import gpu as plain_gpu
from tests.support.grafana_queries import queries
from tests.support.prometheus import Prometheus, Series, prometheus
from tests.support.site import build as built
from tests.support.site import only, rule_groups

SCHEMES = {"exported": False, "plain": True}  # and whether the scrape honours labels


def relabel(build, **labels):
    """Changes the scrape of the target that was added last."""
    last = build.targets[-1]
    build.targets[-1] = replace(
        last, scrape=SimulatedScrape({**last.scrape.labels, **labels}, last.scrape.honor_labels)
    )


def fleet():
    """Each case is a cluster of its own."""
    build = Builder(time.time())
    for build.cluster, build.honor_labels in SCHEMES.items():
        busy = {"busy": 1, "job_size": 1}
        add_dcgm(build, build.machine("gpu-1", 2, **busy), version="4.9" if build.honor_labels else "4.5")
        add_ascend(build, build.machine("npu-1", 2, **busy))
        add_neuron(build, build.machine("trn-1", 1, **busy), neuron.TRN1_SMALL, kubernetes_labels=True)
        add_hami(build, "scheduler", [SharedNode(build.machine("shared-1", 1, shares=2, **busy))], Release("2.10"))
        add_slurm(build, "syncer", [slurm_worker(build, "worker-1", "gpu", 2, **busy)])
    build.cluster = "idle"  # honoured, so that its free GPUs take the exporter's own pod
    add_dcgm(build, build.machine("gpu-1", 2, busy=0))
    build.cluster = "old-namespace"
    add_dcgm(build, build.machine("gpu-1", 2, busy=1), version="3.0", model=gpu.T4, old_namespace=True)
    build.cluster = "twice"
    machine = build.machine("gpu-1", 2)
    add_dcgm(build, machine)
    add_dcgm(build, machine, job="gpu-operator")
    add_dcgm(build, build.machine("gpu-2", 2))
    build.cluster = "misnamed"
    add_dcgm(build, build.machine("gpu-metrics-1", 2), version="3.0", model=gpu.A100)
    relabel(build, pod="gpu-metrics-1", kubernetes_node="gpu-1")
    add_ascend(build, build.machine("npu-1", 2))
    relabel(build, instance="10.1.2.3:8082")
    build.cluster, build.honor_labels = "overwritten", False
    add_hami(build, "scheduler", [SharedNode(build.machine("shared-1", 1, shares=2))], Release("2.10"))
    relabel(build, node="control-1")
    return SimulatedFleet(tuple(build.targets), build.end)


@contextmanager
def scraping(fleet, folder, groups=()):
    with endpoints.serve(lambda: fleet) as url, servers.prometheus(folder) as running:
        servers.write_yaml(folder / "rules.yaml", {"groups": list(groups)})
        timing = {"scrape_interval": "3s", "scrape_timeout": "3s", "evaluation_interval": "1s"}
        running.reconfigure(
            {"global": timing, "scrape_configs": endpoints.scrape_configs(fleet, url), "rule_files": ["rules.yaml"]}
        )

        def ready():
            rules = [rule for group in api(running.url, "rules")["groups"] for rule in group["rules"]]
            answering = api(running.url, "query", query="up == 1")["result"]
            return len(answering) == len(fleet.targets) and any(rule["health"] == "err" for rule in rules)

        deadline = time.monotonic() + 90
        while not ready():
            assert time.monotonic() < deadline, "Prometheus did not scrape every target"
            time.sleep(0.3)
        yield Prometheus(running.url, 0, time.time(), 3)


@pytest.fixture(scope="module")
def scraped(tmp_path_factory):
    groups = rule_groups(built(only("dcgm")))
    group = groups[0]
    kept = [rule for each in groups for rule in each["rules"] if rule.get("alert") == "GPUTemperatureHigh"]
    kept.append({"alert": "GPULost", "expr": "up + on () up"})  # many-to-many, so it fails when evaluated
    theirs = {"name": "other", "rules": [{"alert": "GPUThrottled", "expr": "up > 1"}]}
    with scraping(fleet(), tmp_path_factory.mktemp("doctor"), [{**group, "rules": kept}, theirs]) as running:
        yield running


def in_cluster(name, *catalogs, **settings):
    return only(*catalogs, selector=(Matcher("cluster", "=", name),), **settings)


def ask(scraped, site):
    return doctor(server(scraped.url, scraped.end), site)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_exporter_under_each_label_scheme(scraped, scheme):
    diagnosis = ask(scraped, in_cluster(scheme, "dcgm", "ascend", "neuron", "hami", "slurm"))
    found = {name: (facts["targets"], facts["label_schemes"]) for name, facts in diagnosis.exporters.items()}
    assert found == {
        **dict.fromkeys(("dcgm", "ascend", "neuron"), (1, [scheme])),
        "hami": (2, [scheme]),
        "slurm": (1, ["plain"]),  # these scrapes add no `node` of their own
    }
    assert diagnosis.exporters["ascend"]["versions"] == ["7.3.0"]
    assert diagnosis.exporters["dcgm"]["versions"] == [">=4.9.0" if SCHEMES[scheme] else ">=3.3.7 <4.6.0"]
    assert diagnosis.alerts["GPUAllocatedButIdle"] == "live"
    assert {f["catalog"] for f in diagnosis.data["findings"] if f["cause"] == "not-collected"} == {"dcgm"}
    assert not [cause for cause in diagnosis.causes if cause.startswith(("node-", "double", "unknown", "scrape"))]


@pytest.mark.parametrize("cluster", ["exported", "old-namespace", "idle"])
def test_verdicts_agree_with_what_prometheus_answers(scraped, cluster):
    site = in_cluster(cluster, "dcgm")
    diagnosis, answers = ask(scraped, site), {}
    for model in (each.model for each in built(site).dashboards):
        for query in (q for q in queries(model, {}, server=scraped) if q.kind == "panel"):
            values = [float(series["value"][1]) for series in scraped.query(query.expr)]
            answers.setdefault((model["uid"], query.title), []).extend(values)
    dark = [panel for panel, status in diagnosis.panels.items() if status in ("blind", "unconfirmed")]
    assert dark
    assert {panel: answers[panel] for panel in dark if any(answers[panel])} == {}  # at most a zero that stands in
    for title in ("Devices", "Utilization", "Memory used", "Power"):
        assert (diagnosis.panels["dashgen-dcgm", title], len(answers["dashgen-dcgm", title])) == ("live", 1)


def test_the_exporters_own_pod_is_no_workload(scraped):
    diagnosis = ask(scraped, in_cluster("idle", "dcgm"))
    assert scraped.query('DCGM_FI_DEV_GPU_UTIL{cluster="idle", pod!=""}')
    assert diagnosis.exporters["dcgm"]["label_schemes"] == []
    assert diagnosis.alerts["GPUAllocatedButIdle"] == "unconfirmed"


def test_the_old_namespace_scheme_and_a_pin_that_misses_it(scraped):
    diagnosis = ask(scraped, in_cluster("old-namespace", "dcgm", label_scheme="exported"))
    assert diagnosis.exporters["dcgm"]["label_schemes"] == ["old-namespace"]
    assert diagnosis.alerts["GPUAllocatedButIdle"] == "blind"
    assert "wrong-label-scheme" in diagnosis.causes


def test_double_scraping_until_a_selector_chooses(scraped):
    text = ask(scraped, in_cluster("twice", "dcgm")).text("double-scrape")
    assert text.startswith("2 targets")
    assert "gpu-operator at" in text
    chosen = only("dcgm", selector=(Matcher("job", "=", "dcgm-exporter"),))  # equal names in other clusters are fine
    assert "double-scrape" not in ask(scraped, chosen).causes


def test_node_names_that_are_a_pod_or_an_address(scraped):
    diagnosis = ask(scraped, in_cluster("misnamed", "dcgm", "ascend"))
    assert "Set catalogs.dcgm.node_label to kubernetes_node" in diagnosis.text("node-is-pod", "dcgm")
    assert "target_label: instance" in diagnosis.text("node-is-address", "ascend")
    assert "node-is-pod" not in ask(scraped, in_cluster("misnamed", "dcgm", node_label="kubernetes_node")).causes
    assert "node_label" in ask(scraped, in_cluster("plain", "dcgm", node_label="rack")).text("node-missing")


def test_a_scrape_that_overwrites_the_schedulers_node(scraped):
    assert "on 1 of 2 targets" in ask(scraped, in_cluster("overwritten", "hami")).text("node-overwritten")


def test_rules_that_are_missing_or_failing(scraped):
    diagnosis = ask(scraped, in_cluster("plain", "dcgm"))
    missing = {alert["name"] for alert in diagnosis.finding("rules-not-loaded")["alerts"]}
    assert missing == set(diagnosis.alerts) - {"GPUTemperatureHigh", "GPULost"}
    assert diagnosis.finding("rules-failing")["alerts"] == [{"name": "GPULost", "partly": False}]
    assert "duplicate series" in diagnosis.text("rules-failing")


def test_helper_series_that_one_cluster_does_not_record():
    build = Builder(END)
    for build.cluster in ("east", "west"):
        add_dcgm(build, build.machine("gpu-1", 1))
    fleet, site = SimulatedFleet(tuple(build.targets), END, span=300), only("dcgm")
    groups = rule_groups(built(site))

    def diagnosis(kept):
        def narrowed(rule):
            return rule | {"expr": f"({rule['expr']}\n) and on (cluster) up{{cluster=~'{kept}'}}"}

        rules = [group | {"rules": [narrowed(r) for r in group["rules"] if "record" in r]} for group in groups]
        with prometheus(fleet, rules=rules) as running:
            return doctor(server(running.url, END), site)

    assert "helpers-not-recorded" not in diagnosis("east|west").causes
    for kept, partly in (("east", True), ("none", False)):
        finding = diagnosis(kept).finding("helpers-not-recorded")
        assert (finding["level"], "in cluster west" in finding["summary"]) == ("error", partly)
        assert "dashgen:dcgm_gpu:seen" in finding["metrics"]
        assert {"name": "GPUTemperatureHigh", "partly": partly} in finding["alerts"]
        assert "DCGMHelperSeriesMissing" not in [alert["name"] for alert in finding["alerts"]]


def test_a_threshold_for_a_cluster_that_no_series_has(scraped):
    alerts = {"GPUTemperatureHigh": AlertSettings(clusters={"plain": 80, "exportd": 70})}
    finding = ask(scraped, replace(only("dcgm"), alerts=alerts)).finding("unknown-cluster")
    assert finding["level"] == "warning"
    assert finding["details"] == ["'exportd' in GPUTemperatureHigh: did you mean 'exported'?"]
    assert "exactly as the series have it" in finding["fix"]


def test_a_threshold_that_matches_nothing_blinds_nothing():
    alerts = {"GPUTemperatureHigh": AlertSettings(clusters={"eu": 70}, models={"T4": 80})}
    site = replace(only("dcgm"), alerts=alerts)
    with prometheus(series=plain_gpu("a"), rules=rule_groups(built(site)), span=300) as running:
        diagnosis = doctor(server(running.url, running.end), site)
    assert diagnosis.alerts["GPUTemperatureHigh"] == "live"
    assert "label-missing" not in diagnosis.causes
    assert "a settings file of its own" in diagnosis.finding("unknown-cluster")["fix"]
    assert "exactly as the series have it" in diagnosis.finding("unknown-model")["fix"]


def test_a_price_for_a_model_that_no_device_has_gets_the_nearest_name():
    prices = {"H100": 4.1, "NVIDIA L40S": 1, "nvidia_com_gpu": 2}
    site = replace(only("dcgm"), cost=CostSettings(models=prices))
    series = plain_gpu("a", model="NVIDIA H100 80GB HBM3")
    series += plain_gpu("b", model="NVIDIA L40S")
    with prometheus(series=series, span=300) as running:
        finding = doctor(server(running.url, running.end), site).finding("unknown-model")
    assert finding["details"] == ["'H100' in cost.models: did you mean 'NVIDIA H100 80GB HBM3'?"]


def test_thresholds_that_leave_a_branch_empty_change_no_finding():
    own = AlertSettings(clusters={"eu": 70, "asia": 90}, models={"T4": 80, "A100": 81})
    series = plain_gpu("a", labels={"cluster": "eu", "modelName": "T4"})
    found = []
    for site in (only("dcgm"), replace(only("dcgm"), alerts={"GPUTemperatureHigh": own})):
        with prometheus(series=series, rules=rule_groups(built(site)), span=300) as running:
            found.append(doctor(server(running.url, running.end), site))
    plain, scoped = found
    assert scoped.alerts == plain.alerts
    assert set(scoped.causes) - set(plain.causes) == {"unknown-cluster", "unknown-model"}
    assert scoped.panels == plain.panels


def test_init_pins_what_is_alike_and_leaves_the_mixed(scraped, tmp_path):
    pins = {"ascend": (7, 3, 0), "hami": (2, 10, 0), "neuron": (2, 5, 0), "dcgm": None, "slurm": None}
    expected = {name: CatalogSettings(version=pin) for name, pin in pins.items()}
    assert init(server(scraped.url), tmp_path, pin_version=True) == Site(catalogs=expected)


def test_what_init_writes_gives_the_same_numbers_under_better_names(tmp_path):
    build = Builder(END, cluster="east", cluster_label="k8s_cluster")
    for number in "24":
        add_dcgm(build, build.machine(f"dcgm-exporter-bcdf{number}", 2, busy=1), version="4.8.3", fields="all")
        relabel(build, node=f"gpu-{number}")
    with prometheus(SimulatedFleet(tuple(build.targets), END, span=300)) as running:
        site = init(server(running.url, END), tmp_path, pin_version=True)
        assert site == Site({"dcgm": CatalogSettings(version=(4, 6, 0), node_label="node")}, "k8s_cluster")

        def numbers(site):
            (model,) = (each.model for each in built(site).dashboards if each.uid == "dashgen-dcgm")
            asked = (q for q in queries(model, {}, server=running) if q.kind == "panel")
            return [value for q in asked for value in sorted(float(s["value"][1]) for s in running.query(q.expr))]

        default = numbers(only("dcgm"))
        assert len(default) > 20
        assert numbers(site) == pytest.approx(default)
        assert not {"node-is-pod", "cluster-label"} & set(doctor(server(running.url, END), site).causes)
        assert {"node-is-pod", "cluster-label"} <= set(doctor(server(running.url, END), only("dcgm")).causes)


@pytest.mark.parametrize("chips", [8, 16])
def test_a_dead_exporter_whose_series_linger_is_not_called_half_configured(chips):
    healthy = sized(chips, ["ascend"], end=END, span=900)
    dead = healthy.with_faults(Fault("dead-exporter", "ascend", "npu-01", END - 120))
    with prometheus(healthy) as before, prometheus(dead) as after:
        expected, found = (doctor(server(each.url, END), only("ascend")).causes for each in (before, after))
    assert set(found) - set(expected) - {"no-recent-samples"} == {"target-down"}


@pytest.mark.parametrize(
    ("step", "late", "causes"),
    [(60, 0, []), (120, 0, ["scrape-interval"]), (600, 400, ["no-recent-samples", "scrape-interval"])],
)
def test_a_long_scrape_interval(step, late, causes):
    with prometheus(sized(2, ["dcgm"], end=END, span=1800, step=step)) as running:
        diagnosis = doctor(server(running.url, END + late), only("dcgm"))
    assert sorted({"scrape-interval", "no-recent-samples", "no-up-series"} & set(diagnosis.causes)) == causes
    assert not causes or f"dcgm-exporter every {step}s" in diagnosis.text("scrape-interval")


def test_more_nodes_take_no_more_requests():
    def requests(devices):
        with prometheus(sized(devices, ["dcgm"], end=END, span=30)) as running:
            source = server(running.url, END)
            assert doctor(source, only("dcgm")).exporters["dcgm"]["targets"] == devices // 8
            return source.client.requests

    assert requests(16) == requests(320)


def test_servers_with_nothing_for_us_and_with_no_up_series():
    series = [
        Series("node_load1", {"job": "node"}, 1),
        Series("DCGM_FI_DEV_SM_CLOCK", {"job": "gpu"}, [1, *[None] * 10]),
    ]
    with prometheus(series=series, end=END, span=7200, step=600) as running:
        with pytest.raises(DashgenError, match="found no exporter"):
            doctor(server(running.url, END), only("dcgm"))
        with pytest.raises(DashgenError, match="no series at all"):
            doctor(server(running.url, END + 86_400), only("dcgm"))
        assert "no-up-series" in doctor(server(running.url, END - 6000), only("dcgm")).causes
