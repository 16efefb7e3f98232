import csv

import pytest

from dashgen.dsl.lowered import Context
from dashgen.dsl.signals import ALL_SIGNALS
from dashgen.dsl.site import Matcher, Site
from dashgen.metrics.neuron import CATALOG, derived
from tests.catalogs.neuron_series import GIB, Node
from tests.support.prometheus import capture, prometheus
from tests.support.shared import shared_path
from tests.support.site import build, dashboard, only, shown

EXPOSED = {exposed.name: (metric, exposed) for metric in CATALOG.metrics for exposed in metric.exposed}
KINDS = {"constant": "gauge", "timestamp": "gauge"}
UNITS = {"ratio": "ratio", "bytes": "bytes", "seconds": "seconds", "unix": "seconds"}


@pytest.fixture(scope="module")
def reference():
    with shared_path("reference", "neuron.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture(scope="module")
def documents():
    return build(only("neuron"))


def test_every_name_has_its_kind_unit_and_labels(reference):
    assert EXPOSED.keys() == {row["name"] for row in reference}
    for row in reference:
        metric, exposed = EXPOSED[row["name"]]
        behaviour = row["behaviour"].split()[0]
        assert metric.kind == KINDS.get(behaviour, behaviour), row
        assert exposed.unit.name == UNITS.get(row["unit"].split()[0], "count"), row
        assert set(row["labels"].split()[0].split(",")) <= set(exposed.labels), row
        assert (metric.only_with is None) == row["name"].startswith("neuron"), row
        assert metric.absent_when or "needs a runtime" not in row["meaning"], row


def test_all_20_metrics_are_shown(reference, documents):
    pages = [page for page in documents.dashboards if page.uid.startswith("dashgen-neuron")]
    read = {metric for page in pages for piece in page.declared.values() for metric in piece.metrics}
    current = [row["name"] for row in reference if row["set"] == "current"]
    assert len(current) == 20
    assert [name for name in current if EXPOSED[name][0] not in read] == []


SHARED = Node("shared:8000", cluster="a")
IDLE = Node("idle:8000", "inf1.6xlarge", 4, 4, 8, cluster="a")
LNC2 = Node("lnc2:8000", "trn2.48xlarge", 16, 4, 96, cluster="b", stated_cores=8)
LNC1 = Node("lnc1:8000", "trn2.48xlarge", 16, 8, 96, cluster="b", stated_cores=4)
NO_METADATA = Node("bare:8000", "", 1, 4, 144, instance_id="", cluster="c")
NO_SIZE = Node("old:8000", "trn1n.32xlarge", 1, 2, 0, cluster="c")
UNKNOWN = Node("new:8000", "trn9.xlarge", 1, 2, 500, cluster="c")
STALE = Node("stale:8000", "inf1.xlarge", 1, 4, 8, cluster="d")
FOREIGN = Node("other:8080", job="workflow-engine", cluster="a")


def per_second(rate):
    return lambda seconds: (3600 + seconds) * rate


def fleet():
    series = SHARED.idle() + SHARED.runtime("1", {0: 0.8, 1: 0.4}, 8 * GIB) + IDLE.idle()
    series += SHARED.runtime("2", {2: 0.02}, 8 * GIB, namespace="team", pod_name="p")
    series += SHARED.executions(per_second(9)) + SHARED.executions(per_second(1), "timed_out") + SHARED.latency(0.2)
    series += SHARED.executions(50, tag="2") + SHARED.latency(60, tag="2")
    series += [(name, labels | {"job": "again"}, value) for name, labels, value in series]  # scraped twice
    series += FOREIGN.ecc(0, 5) + FOREIGN.executions(per_second(99), "timed_out") + FOREIGN.latency(99)
    series += LNC2.idle() + LNC2.runtime("1", {4: 1, 63: 0.4}) + LNC1.idle() + LNC1.runtime("1", {4: 1, 127: 0.4})
    for node in (NO_METADATA, NO_SIZE, UNKNOWN):
        series += node.idle() + node.runtime("1", {0: 0.5}, 22 * GIB)
    series += STALE.info() + STALE.ecc(0, 1) + STALE.ecc(0, 2, "sram_ecc_uncorrected")
    return series + STALE.runtime("1", {0: 0}, 6 * GIB) + STALE.runtime("2", {0: 0}, 6 * GIB)


@pytest.fixture(scope="module")
def server():
    with prometheus(series=fleet(), span=600, step=60) as running:
        yield running


@pytest.fixture(scope="module")
def show(server, documents):
    return lambda page, title, *more, **given: shown(server, dashboard(documents, page), title, *more, **given)


def test_idle_nodes_count_and_runtimes_do_not_dilute(show):
    expected = {"Devices": 6, "Utilization": (0.6 + 0.01) / 6, "Memory used": 24 / (64 + 32)}
    assert {title: show("neuron", title, cluster="a") for title in expected} == pytest.approx(expected)
    assert show("neuron-node", "Utilization", node=IDLE.address) == 0
    assert show("neuron-node", "Memory used", node=IDLE.address) == 0


@pytest.mark.parametrize(
    ("node", "busy"),
    [(SHARED, {0: 0.6, 1: 0.01}), (IDLE, {}), (LNC2, {1: 1 / 4, 15: 0.4 / 4}), (LNC1, {0: 1 / 8, 15: 0.4 / 8})],
    ids=["two runtimes", "idle", "four cores a device", "eight cores a device"],
)
def test_cores_fall_on_their_device_whatever_the_info_label_says(show, node, busy):
    expected = {str(device): busy.get(device, 0) for device in range(node.devices)}
    assert show("neuron-node", "Devices now", 1, ["device"], node=node.address) == pytest.approx(expected)


def test_memory_by_device_and_kind(show):
    assert show("neuron-node", "Devices now", 2, ["device"], node=SHARED.address) == {"0": 0.5, "1": 0.25}
    kinds = show("neuron", "Device memory by kind", 0, ["kind"], cluster="a")
    assert kinds == {"constants": 18 * GIB, "tensors": 6 * GIB}


def test_capacity_comes_from_either_label_and_an_unknown_chip_is_left_out(show):
    assert show("neuron", "Memory used", cluster="c") == pytest.approx(44 / (144 + 32))
    assert show("neuron", "Devices", cluster="c") == 3


def test_exited_runtimes_never_make_more_than_full(show):
    assert show("neuron", "Memory used", cluster="d") == 1


def test_two_kinds_of_event_make_one_faulty_device(server, show):
    assert answers(server, derived.SIGNALS.faulty.count()) == {(): 1}
    assert show("neuron", "Devices with ECC events", 2, ["node"], cluster="d") == {STALE.address: 3}


def test_corrected_events_do_not_crowd_out_an_uncorrected_one(documents):
    noisy = [each for device in range(1, 31) for each in IDLE.ecc(device, 100 + device, "mem_ecc_corrected")]
    with prometheus(series=IDLE.info() + IDLE.ecc(0, 1) + noisy, span=600, step=60) as server:
        events = shown(server, dashboard(documents, "neuron"), "Devices with ECC events", 1, ["device"])
    assert events == {"0": 1} | {str(device): 100 + device for device in range(7, 31)}


def test_executions_leave_out_other_software_and_frozen_latency(show):
    assert show("neuron", "Executions") == pytest.approx(10)
    assert show("neuron", "Failed") == pytest.approx(0.1)
    assert show("neuron", "Latency of the slowest runtime", 1) == 0.2
    assert show("neuron", "Failed", cluster="b") is None


def test_idle_cores_name_their_pod_and_never_the_monitor(show):
    idle = show("neuron", "Runtimes with idle cores", 0, ["node", "runtime_tag", "namespace", "pod"])
    assert idle == {
        (SHARED.address, "2", "team", "p"): 1,
        (STALE.address, "1", "", ""): 1,
        (STALE.address, "2", "", ""): 1,
    }


def answers(server, query, *filters):
    text = query.render(Context(Site(), filters=filters)).text
    return {tuple(sorted(each["metric"].items())): float(each["value"][1]) for each in server.query(text)}


@pytest.mark.parametrize("by", [(), ("node",), ("model",)], ids=str)
@pytest.mark.parametrize("operation", ["sum", "avg", "count"])
@pytest.mark.parametrize("field", ["utilization", "memory_used", "memory_free"])
def test_totals_by_the_short_cut_equal_those_of_the_devices(server, field, operation, by):
    signal = getattr(derived.SIGNALS, field)
    short, long = (getattr(query, operation)(*by) for query in (signal, signal.max("node", "device")))
    assert answers(server, short)
    assert answers(server, short) == pytest.approx(answers(server, long))


def test_a_filter_on_devices_turns_the_short_cut_off(server):
    filters = Matcher("device", "=", "0"), Matcher("node", "=", IDLE.address)
    assert answers(server, derived.SIGNALS.memory_free.sum(), *filters) == {(): 8 * GIB}


def test_totals_place_no_cores():
    for signal in ALL_SIGNALS:
        if (query := derived.SIGNALS.get(signal)) is not None:
            assert "layout" not in query.sum("node").render(Context(Site())).text
    assert "layout" in derived.UTILIZATION.render(Context(Site())).text


def test_the_real_capture(documents):
    with prometheus(captures=[capture(shared_path("scrapes", "neuron-inf1-xlarge.prom"))], span=120) as server:
        node = dashboard(documents, "neuron-node")
        used = 2 * 188_901_012
        assert shown(server, node, "Devices now", 3) == used
        assert shown(server, node, "Memory used") == pytest.approx(used / (8 * GIB))
