"""The AMD catalog against the reference table, and its panels against arithmetic."""

import pytest

from dashgen.dsl.lowered import Context
from dashgen.dsl.site import Site
from dashgen.metrics.amd import CATALOG
from dashgen.metrics.amd.devices import INVENTORY
from tests.catalogs.amd_series import TARGET, gpu_labels
from tests.support.prometheus import prometheus
from tests.support.shared import reference_table
from tests.support.site import build, dashboard, only, rule_groups, shown

GIB = 1024  # in MiB


def test_it_has_every_name_of_the_reference_in_both_spellings():
    rows = reference_table("amd")
    kinds = {exposed.name: metric.kind for metric in CATALOG.metrics for exposed in metric.exposed}
    assert kinds.keys() == {prefix + name for name in rows for prefix in ("", "amd_")}
    counters = {name for name, row in rows.items() if row["behaviour"] == "counter"}
    assert {name for name in rows if kinds[name] == "counter"} == counters
    core = {exposed.name for metric in CATALOG.metrics if metric.group == "core" for exposed in metric.exposed}
    assert core >= {name for name, row in rows.items() if row["set"] == "core"}


@pytest.fixture(scope="module")
def documents():
    return build(only("amd"), check=True)


def test_every_core_metric_is_shown(documents):
    text = str([page.model for page in documents.dashboards])
    assert [metric.name for metric in CATALOG.metrics if metric.group == "core" and metric.name not in text] == []


def gpu(labels, prefix="amd_", **readings):
    return [(f"{prefix}gpu_{name}", labels, value) for name, value in readings.items()]


def memory(total, used):
    return {"total_vram": total * GIB, "used_vram": used * GIB, "free_vram": (total - used) * GIB}


def half(number, holder, **more):
    return gpu_labels(1 + number, "SN2", number, "dpx", holder, **more)


def die(number):
    return gpu_labels(number, "SN3", mode="none", hostname="n2", instance="10.0.0.2:5000")


SERIES = [
    *(("up", {**TARGET, "instance": f"10.0.0.{node}:5000"}, 1) for node in (1, 2)),
    *gpu(gpu_labels(0, holder="train"), **memory(192, 96), gfx_activity=80, power_usage=600, junction_temperature=70),
    # One GPU in halves. The second repeats its share of the memory, and reads 0 for the rest.
    *gpu(half(0, "serve-0"), **memory(192, 48), gfx_activity=40, power_usage=400, junction_temperature=60, health=1),
    *gpu(half(1, "serve-1", job_id="7"), **memory(96, 24), gfx_activity=0, power_usage=0, health=0),
    # An MI250 on 1.3.1 without the prefix. Its second die has an impossible load.
    *gpu(die(0), "", **memory(64, 16), gfx_activity=30, power_usage=300, junction_temperature=0, edge_temperature=75),
    *gpu(die(1), "", **memory(64, 0), gfx_activity=65535, power_usage=0, junction_temperature=0, edge_temperature=50),
    *gpu({"job": "other", "gpu": "0"}, "", **memory(80, 80), power_usage=999),
]


@pytest.fixture(scope="module")
def server(documents):
    with prometheus(series=SERIES, rules=rule_groups(documents), span=600) as running:
        yield running


@pytest.mark.parametrize("page", ["amd", "fleet"])
def test_the_headline_counts_each_gpu_once(server, documents, page):
    model = dashboard(documents, page)
    assert shown(server, model, "Devices") == 4
    assert shown(server, model, "Utilization") == pytest.approx((0.8 + 0.4 + 0.3) / 3)
    assert shown(server, model, "Memory used") == pytest.approx((96 + 48 + 16) / (2 * 192 + 2 * 64))
    assert shown(server, model, "Power") == 600 + 400 + 300
    assert shown(server, model, "Hottest nodes", by=("node",)) == {"n1": 70, "n2": 75}


def test_a_later_partition_is_shown_under_its_gpu(server, documents):
    node = dashboard(documents, "amd-node")
    assert shown(server, node, "GPUs", column=-1, by=("device",), node="n1") == {"1": 0}
    assert shown(server, node, "Faulty", node="n1") == 1
    assert shown(server, node, "Slurm jobs", by=("device", "gpu_partition_id"), node="n1") == {("1", "1"): 1}


def test_holders_go_by_their_gpu_and_only_a_whole_gpus_has_a_utilization(server):
    def by_pod(query):
        found = server.query(query.render(Context(Site(), in_rule=True)).text)
        return {each["metric"]["pod"]: (each["metric"]["device"], float(each["value"][1])) for each in found}

    assert by_pod(INVENTORY.holders) == {"train": ("0", 1), "serve-0": ("1", 1), "serve-1": ("1", 1)}
    assert by_pod(INVENTORY.utilization) == {"train": ("0", 0.8)}
