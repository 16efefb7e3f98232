"""The real node_exporter, scraped by a real Prometheus that runs our rules. Expected values come from the tree."""

import os
import time
from dataclasses import replace

import pytest

from dashgen.demo import servers
from dashgen.dsl.site import AlertSettings
from tests.doctor.asking import doctor, server
from tests.exporters.sysfs import Tree, node_exporter
from tests.support.prometheus import Prometheus
from tests.support.site import build, dashboard, only, rule_groups, shown

pytestmark = pytest.mark.exporters

NODE = os.uname().nodename
WAITING = ("FabricPortDown", "FabricPortSlow")
SITE = replace(only("fabric"), alerts=dict.fromkeys(WAITING, AlertSettings(for_="3s")))
VIRTUAL = "mlx5_5"


class Site:
    def __init__(self, url, documents):
        self._url, self._documents = url, documents

    @property
    def now(self):
        return Prometheus(self._url, time.time() - 3600, time.time(), 1)

    def shown(self, page, title, **options):
        model = dashboard(self._documents, page)
        # The past is sampled every five minutes, which no test can wait for. Nothing else is changed.
        panels = [{**panel, "targets": list(map(_every_second, panel.get("targets", ())))} for panel in model["panels"]]
        return shown(self.now, {**model, "panels": panels}, title, **options)

    def counts(self):
        return self.shown("fabric", "Ports active"), self.shown("fabric", "Ports degraded")

    def firing(self):
        found = (each["metric"] for each in self.now.query('ALERTS{alertstate="firing"}'))
        return {(labels["alertname"], labels["node"], labels["device"]) for labels in found}


def _every_second(target):
    assert "[6h:" not in target["expr"] or "[6h:5m]" in target["expr"]
    return {**target, "expr": target["expr"].replace("[6h:5m]", "[10m:1s]")}


def settles(read, expected):
    deadline = time.monotonic() + 60
    while (found := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.5)
    assert found == expected


def active(tree):
    return {name for name, state in tree.read("state").items() if state == "4: ACTIVE"} - {VIRTUAL}


@pytest.fixture
def tree(tmp_path):
    made = Tree(tmp_path / "sys")
    for number in range(3):
        made.add(f"mlx5_{number}")
    made.add("mlx5_3", gigabits=100)
    made.add("mlx5_4", cabled=False)
    made.add(VIRTUAL, hca_type="MT4126")
    return made


@pytest.fixture
def site(tree, tmp_path):
    documents = build(SITE)
    servers.write_yaml(tmp_path / "rules.yaml", {"groups": rule_groups(documents)})
    with node_exporter(tree) as address:
        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(tmp_path / "rules.yaml")],
            "scrape_configs": [{"job_name": "node", "static_configs": [{"targets": [address]}]}],
        }
        with servers.prometheus(tmp_path / "prometheus", config=config) as running:
            watched = Site(running.url, documents)
            remembered = "count_over_time(dashgen:fabric_port:last_at_best[1m]) > 2"
            settles(lambda: len(watched.now.query(remembered)), len(tree.read("state")) - 1)
            yield watched


def test_a_port_goes_down_and_comes_back(tree, site):
    assert site.counts() == (len(active(tree)), 0) == (4, 0)
    assert site.firing() == set()
    diagnosis = doctor(server(site.now.url), SITE)
    assert {diagnosis.alerts[name] for name in WAITING} == {"live"}

    tree.unplug("mlx5_1")
    tree.unplug(VIRTUAL)
    settles(site.firing, {("FabricPortDown", NODE, "mlx5_1")})
    assert site.counts() == (len(active(tree)), 1) == (3, 1)
    assert site.shown("fabric-node", "Ports degraded", node=NODE) == 1
    states = {name: int(state[0]) for name, state in tree.read("state").items()}
    assert site.shown("fabric-node", "Ports", column=1, by=("device",), node=NODE) == states

    tree.write("mlx5_1", "rate", "400 Gb/sec (4X NDR)")
    tree.write("mlx5_1", "state", "4: ACTIVE")
    settles(site.firing, set())
    assert site.counts() == (4, 0)


def test_one_port_slows_and_another_vanishes(tree, site):
    tree.write("mlx5_0", "rate", "200 Gb/sec (2X NDR)")
    tree.remove("mlx5_2")
    settles(site.firing, {("FabricPortSlow", NODE, "mlx5_0"), ("FabricPortDown", NODE, "mlx5_2")})
    assert site.counts() == (len(active(tree)), 2) == (3, 2)
    rates = {name: int(rate.split()[0]) * 1e9 for name, rate in tree.read("rate").items() if name != "mlx5_4"}
    assert site.shown("fabric-node", "Ports", column=3, by=("device",), node=NODE) == rates


def test_an_unreadable_file_takes_the_ports_out_of_both_counts_and_blames_none(tree, site):
    tree.write("mlx5_0", "rate", "unreadable")
    settles(site.counts, (None, None))
    time.sleep(5)  # longer than the alerts wait
    assert site.now.value("up") == 1
    assert site.firing() == set()
