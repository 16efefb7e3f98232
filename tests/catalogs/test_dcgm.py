import csv
import re

import pytest

from dashgen.dsl.version import parse_version
from dashgen.metrics.dcgm import CATALOG, xid
from tests.support.grafana_queries import queries
from tests.support.prometheus import Series, prometheus
from tests.support.shared import shared_path
from tests.support.site import build, dashboard, only, rule_groups, shown

EXPOSED = {exposed.name: (metric, exposed) for metric in CATALOG.metrics for exposed in metric.exposed}
FACTORS = {
    "MHz": 1e6,
    "mJ": 1e-3,
    "percent 0-100": 0.01,
    "ns": 1e-9,
    "MiB": 2**20,
    "MB/s (KiB/s divided by 1000)": 1024e3,
}
NINE = "GPU_UTIL MEM_COPY_UTIL GPU_TEMP POWER_USAGE FB_USED FB_FREE SM_CLOCK XID_ERRORS TOTAL_ENERGY_CONSUMPTION"
GIB = 2**30


def reference(name):
    with shared_path("reference", name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture(scope="module")
def documents():
    return build(only("dcgm"))


def test_every_field_has_its_kind_unit_and_labels():
    rows = reference("dcgm.tsv")
    for row in rows:
        metric, exposed = EXPOSED[row["name"]]
        assert metric.kind == row["behaviour"] or row["behaviour"] == "never emitted", row
        assert exposed.unit.factor == FACTORS.get(row["unit"], 1), row
        assert set(row["labels"].split(",")) - {"", "unconfirmed"} <= set(exposed.labels), row
        if old := re.match(r"4\.9\.0 name of (\w+)", row["meaning"]):
            assert EXPOSED[old[1]][0] is metric
    unlisted = EXPOSED.keys() - {row["name"] for row in rows}
    assert all(re.search(r"NVLINK_\w+_L\d+", name) for name in unlisted), unlisted


@pytest.mark.parametrize("version", ["3.0.4", "4.5.2", "4.9.0"])
def test_no_version_is_given_a_name_that_stops_it(version):
    fatal = {row["name"] for row in reference("dcgm.tsv") if re.search(f"{version}: (unknown|refused)", row["meaning"])}
    served = {exposed.name for metric in CATALOG.metrics for exposed in metric.served_by(parse_version(version))}
    assert fatal
    assert not fatal & served


def test_the_xid_table():
    expected = [(int(r["code"]), r["class"], "health: fail" in r["action"]) for r in reference("xid.tsv")]
    assert [(known.code, known.cause, known.fatal) for known in xid.XIDS] == expected


def test_every_default_field_is_shown(documents):
    read = {metric for page in documents.dashboards for piece in page.declared.values() for metric in piece.metrics}
    texts = " ".join(query.expr for page in documents.dashboards for query in queries(page.model))
    for row in reference("dcgm.tsv"):
        if row["set"] == "default" and row["behaviour"] != "never emitted":
            assert EXPOSED[row["name"]][0] in read or (row["behaviour"] == "label" and row["name"] in texts), row


def gpu(node, index, fields, **labels):
    target = {"job": "gpus", "instance": node, "namespace": "monitoring", "pod": f"exporter-{node}"}
    own = {"Hostname": node, "gpu": str(index), "UUID": f"{node}-{index}", "modelName": "A100", **target, **labels}
    return [Series(f"DCGM_FI_{name}", own, value) for name, value in fields.items()] + [Series("up", target, 1)]


def whole(util, used, watts):
    memory = {"DEV_FB_USED": used * 1024, "DEV_FB_FREE": (40 - used) * 1024}
    return {"DEV_SM_CLOCK": 1410, "DEV_GPU_UTIL": util, "DEV_POWER_USAGE": watts, "DEV_GPU_TEMP": util, **memory}


def instance(busy, used):
    memory = {"DEV_FB_USED": used * 1024, "DEV_FB_FREE": (10 - used) * 1024}
    return {"DEV_SM_CLOCK": 1410, "PROF_GR_ENGINE_ACTIVE": busy, "DEV_POWER_USAGE": 200, **memory}


def held(namespace, pod):
    return {"exported_namespace": namespace, "exported_pod": pod}


def holder_rules(documents):
    rules = [rule for group in rule_groups(documents) for rule in group["rules"] if ":holder" in rule.get("record", "")]
    return [{"name": "holders", "rules": rules}]


@pytest.fixture(scope="module")
def server(documents):
    """Six GPUs: whole, free, in four MIG instances, shared by two pods, scraped twice, and under both names."""
    new = {"DEV_GPU_UTIL_RATIO": 0.9, "DEV_BOARD_POWER_WATTS": 350, "DEV_GPU_TEMP_CELSIUS": 90}
    new |= {"DEV_FB_USED_BYTES": 20 * GIB, "DEV_FB_FREE_BYTES": 20 * GIB, "DEV_SM_CLOCK_HERTZ": 1.41e9}
    honored = {"Hostname": "", "hostname": "new", "namespace": "b", "pod": "tune"}
    series = [
        *gpu("plain", 0, whole(80, 30, 300), **held("a", "train")),
        *gpu("plain", 1, whole(0, 0, 50)),
        *gpu("mig", 0, instance(0.8, 8), GPU_I_ID="1", **held("a", "small")),
        *gpu("mig", 0, instance(0, 2), GPU_I_ID="2", **held("b", "idle")),
        *gpu("mig", 0, instance(0, 0), GPU_I_ID="3"),
        *gpu("mig", 0, instance(0, 0), GPU_I_ID="4"),
        *gpu("shared", 0, whole(60, 10, 100)),
        *gpu("shared", 0, whole(60, 10, 100) | {"DEV_GPU_UTIL": 40, "DEV_FB_USED": 6 * 1024}, **held("a", "one")),
        *gpu("shared", 0, whole(60, 10, 100) | {"DEV_GPU_UTIL": 20, "DEV_FB_USED": 4 * 1024}, **held("b", "two")),
        *gpu("twice", 0, whole(50, 10, 200), **held("a", "serve")),
        *gpu("twice", 0, whole(50, 10, 200), job="again", **held("a", "serve")),
        *gpu("new", 0, new | whole(90, 20, 350), **honored),
    ]
    distinct = {(each.name, *sorted(each.labels.items())): each for each in series}
    with prometheus(series=distinct.values(), rules=holder_rules(documents), span=2 * 3600) as running:
        yield running


@pytest.mark.parametrize("page", ["dcgm", "fleet"])
def test_each_gpu_counts_once(server, documents, page):
    model = dashboard(documents, page)
    assert shown(server, model, "Devices") == 6
    assert shown(server, model, "Utilization") == pytest.approx((80 + 0 + 20 + 60 + 50 + 90) / 600)
    assert shown(server, model, "Memory used") == pytest.approx((30 + 0 + 10 + 10 + 10 + 20) / 240)
    assert shown(server, model, "Power") == 300 + 50 + 200 + 100 + 200 + 350
    assert shown(server, model, "Temperature over time") == 90
    assert shown(server, model, "Memory used over time") == pytest.approx(80 * GIB)


def test_the_node_page_shows_one_node_under_either_host_label(server, documents):
    model = dashboard(documents, "dcgm-node")
    assert shown(server, model, "Power by GPU", by=("node", "device"), node="plain") == {
        ("plain", "0"): 300,
        ("plain", "1"): 50,
    }
    assert shown(server, model, "Utilization by GPU", by=("node",), node="new") == {"new": pytest.approx(0.9)}
    assert shown(server, model, "Memory used by GPU", by=("node",), node="mig") == {"mig": pytest.approx(0.25)}


def test_pods_get_their_share_and_the_exporter_gets_none(server, documents):
    model = dashboard(documents, "dcgm-workloads")
    assert shown(server, model, "By namespace", by=("namespace",)) == {"a": 1 + 0.25 + 0.5 + 1, "b": 0.25 + 0.5 + 1}
    watts = {"a": 300 + 50 + 50 + 200, "b": 50 + 50 + 350}
    assert shown(server, model, "By namespace", 2, by=("namespace",)) == watts
    by_pod = shown(server, model, "Energy by pod, last hour", by=("namespace", "pod"))
    assert {name: sum(wh for pod, wh in by_pod.items() if pod[0] == name) for name in watts} == pytest.approx(watts)
    assert shown(server, model, "Held but idle") == 0.25
    assert shown(server, model, "Pods") == 7


def test_choosing_a_namespace_does_not_enlarge_its_share(server, documents):
    assert shown(server, dashboard(documents, "dcgm-workloads"), "GPUs held", namespace="b") == 0.25 + 0.5 + 1


def test_the_open_panels_need_only_the_nine_fields(documents):
    fields = {f"DEV_{name}": 50 for name in NINE.split()} | {"DEV_XID_ERRORS": 79}
    with prometheus(series=gpu("n", 0, fields, **held("a", "p")), rules=rule_groups(documents), span=120) as server:
        asked = [q for page in documents.dashboards for q in queries(page.model, server=server) if not q.collapsed]
        assert {q.title for q in asked if q.kind == "panel" and not q.run(server)} == {
            "Warnings",  # the XID is critical
            "Faults and links",  # has the state and the XID; its other columns are optional
            "Throttled",  # says which field it needs
            "Throttling",  # the same, on the job page
            "Hottest core and memory",  # has its core line
        }


def test_a_held_gpu_is_as_busy_as_all_its_pods_together(documents):
    gpu = {"UUID": "GPU-0", "gpu": "0", "Hostname": "n1", "modelName": "H100"}
    pods = {"a1": ("a", 50), "a2": ("a", 20), "b1": ("b", 10)}
    stored = [Series("DCGM_FI_DEV_SM_CLOCK", gpu, 1400), Series("DCGM_FI_DEV_GPU_UTIL", gpu, 80)]
    for pod, (namespace, load) in pods.items():
        own = {**gpu, "namespace": namespace, "pod": pod}
        stored += [Series("DCGM_FI_DEV_GPU_UTIL", own, load), Series("DCGM_FI_DEV_FB_USED", own, 100)]
    model = dashboard(documents, "dcgm-workloads")
    with prometheus(series=stored, rules=holder_rules(documents), span=600) as server:
        assert shown(server, model, "Utilization of held GPUs") == pytest.approx(0.8)
        assert shown(server, model, "Utilization of held GPUs", namespace="a") == pytest.approx(0.8)
        assert shown(server, model, "By namespace", 1, ("namespace",)) == pytest.approx({"a": 0.8, "b": 0.8})
        assert shown(server, model, "By pod", 1, ("pod",)) == pytest.approx({"a1": 0.5, "a2": 0.2, "b1": 0.1})


def test_no_panel_asks_for_a_field_that_stops_an_exporter(documents):
    fatal = {row["name"] for row in reference("dcgm.tsv") if re.search(r"(4\.5\.2: unknown|: refused)", row["meaning"])}
    asked = {name for each in documents.dashboards for name in re.findall(r"Needs (DCGM\w+)", str(each.model))}
    assert asked
    assert not asked & fatal


def test_a_lost_gpu_stays_in_its_nodes_tables_and_a_hidden_fatal_xid_shows(documents):
    def until(seconds, before, after):
        return lambda time: before if time < -seconds else after

    stored = [
        *gpu("n", 0, whole(50, 10, 200), pci_bus_id="00:0A"),
        *gpu("n", 1, dict.fromkeys(whole(50, 10, 200), until(480, 50, None)), pci_bus_id="00:0B"),
        *gpu("n", 2, whole(50, 10, 200) | {"DEV_XID_ERRORS": until(480, 79, 31)}, pci_bus_id="00:0C"),
    ]
    distinct = {(each.name, *sorted(each.labels.items())): each for each in stored}
    node, health = (dashboard(documents, f"dcgm-{name}") for name in ("node", "health"))
    identity, faulty, lost = ("device", "serial", "pci_bus_id"), 2, 3
    trouble = {("1", "n-1", "00:0B"): lost, ("2", "n-2", "00:0C"): faulty}
    with prometheus(series=distinct.values(), rules=rule_groups(documents), span=720, step=60) as server:
        for table in ("GPUs", "Memory health"):
            assert shown(server, node, table, by=("device",), node="n") == {"0": 0, "1": lost, "2": faulty}
        for table in ("Faults and links", "Inventory"):
            assert shown(server, node, table, by=identity, node="n") == {("0", "n-0", "00:0A"): 0, **trouble}
        assert shown(server, health, "Faulty and lost GPUs", by=identity) == trouble
        assert set(shown(server, health, "Faulty and lost GPUs", 1, ("device", "xid"))) == {("2", "79")}
        assert shown(server, health, "Latest XID", by=("device",)) == {"2": 31}
        assert (shown(server, health, "Faulty"), shown(server, health, "Lost")) == (2, 1)
