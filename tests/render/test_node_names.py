"""The Kubernetes name of a node that its exporter knows only by an address, as promtool fills it in."""

import json
import re
import subprocess

import pytest

from tests.catalogs import fabric_series
from tests.catalogs.kubernetes_series import StateMetrics
from tests.catalogs.vendor_series import RESOURCES, exporter
from tests.rules.disturbed import between
from tests.rules.stored_inputs import always, step
from tests.support.prometheus import prometheus
from tests.support.site import build, dashboard, only, rule_groups, shown

K = StateMetrics()
ALERTS = {"ascend": "NPUUnhealthy", "neuron": "NeuronUncorrectedECC"}
each_vendor = pytest.mark.parametrize("vendor", ALERTS)


def fired(folder, vendor, host, state_metrics):
    """The labels and summary of the device's alert. Expecting no alert makes promtool print the real one."""
    rules = [rule for group in rule_groups(build(only(vendor, "kubernetes"))) for rule in group["rules"]]
    chosen = [rule for rule in rules if "record" in rule] + [r for r in rules if r.get("alert") == ALERTS[vendor]]
    inputs = always(exporter(vendor, "", host, step(20, 0, 1)), state_metrics)
    test = {
        "interval": "1m",
        "input_series": [each.input(35) for each in inputs],
        "alert_rule_test": [{"eval_time": "35m", "alertname": ALERTS[vendor]}],
    }
    (folder / "rules.json").write_text(json.dumps({"groups": [{"name": "g", "rules": chosen}]}), encoding="utf-8")
    (folder / "test.json").write_text(json.dumps({"rule_files": ["rules.json"], "tests": [test]}), encoding="utf-8")
    done = subprocess.run(["promtool", "test", "rules", "test.json"], cwd=folder, capture_output=True, text=True)
    ((labels, summary),) = re.findall(r'Labels:(.*)\n.*summary="([^"]*)"', done.stderr)
    return labels, summary


@each_vendor
def test_the_name_outlasts_kube_state_metrics_and_changes_no_label(tmp_path, vendor):
    known = K.node("real", resource=RESOURCES[vendor]) + K.daemon("monitoring", f"{vendor}-10.42.0.7", "real")
    labels, summary = fired(tmp_path, vendor, "10.42.0.7", [])
    assert "The node is" not in summary
    assert fired(tmp_path, vendor, "10.42.0.7", between(0, 3, known)) == (labels, f"{summary} The node is real.")


@pytest.mark.parametrize(("host", "address"), [("10.0.0.1", "10.0.0.1"), ("[fd00::1]", "fd00::1")])
def test_an_exporter_on_the_host_network_is_found_by_its_address(tmp_path, host, address):
    nodes = K.node("real", address=address) + K.node("other", address="10.0.0.11")
    assert fired(tmp_path, "ascend", host, nodes)[1].endswith(" The node is real.")


def test_an_address_that_passes_to_another_node_takes_that_name(tmp_path):
    old, new = K.node("old", address="10.0.0.1"), K.node("new", address="10.0.0.1")
    assert fired(tmp_path, "ascend", "10.0.0.1", between(0, 10, old) + between(12, None, new))[1].endswith(" is new.")


@each_vendor
def test_a_site_without_the_catalog_reads_nothing_of_it(vendor):
    assert "kube_" not in json.dumps(rule_groups(build(only(vendor))))
    assert "node_name" not in json.dumps(rule_groups(build(only(vendor, "fabric"))))


@each_vendor
def test_a_node_page_finds_its_ports_under_the_real_name(vendor):
    built = build(only(vendor, "kubernetes", "fabric"))
    series = K.up()
    for number, name in enumerate(("real", "other"), 1):
        at, address = fabric_series.target(number), f"10.0.0.{number}"
        series += exporter(vendor, name, address)
        series += K.node(name, resource=RESOURCES[vendor], address=address)
        series += fabric_series.host(name, at) + fabric_series.adapter(number, at=at)
    helpers = [group | {"rules": [r for r in group["rules"] if "record" in r]} for group in rule_groups(built)]
    node = next(labels["instance"] for _, labels, _ in exporter(vendor, "real", "10.0.0.1"))
    with prometheus(series=series, rules=helpers, span=120, step=60) as server:
        page = dashboard(built, f"{vendor}-node")
        rates = shown(server, page, "InfiniBand, RoCE and EFA ports", column=1, by=("node", "device"), node=node)
    assert list(rates) == [("real", "mlx5_1")]
