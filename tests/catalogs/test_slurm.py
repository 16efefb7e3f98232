import csv
import json

import pytest

from dashgen import units
from dashgen.dsl.metric import Kind
from dashgen.metrics.slurm import CATALOG
from dashgen.metrics.slurm.scraping import SYNCER
from tests.catalogs.slurm_series import NAMESPACE, job, node, syncer, waiting
from tests.support.grafana_queries import queries
from tests.support.prometheus import prometheus
from tests.support.shared import shared_path
from tests.support.site import build, dashboard, only, shown

KINDS = {
    "info": Kind.INFO,
    **dict.fromkeys(("gauge", "mean_since_reset", "unknown"), Kind.GAUGE),
    **dict.fromkeys(("counter", "counter_daily_reset"), Kind.COUNTER),
}
UNITS = {"MiB": units.MEBIBYTES, "seconds": units.SECONDS, "per_minute": units.PER_MINUTE, "unknown": units.NONE}


@pytest.fixture(scope="module")
def documents():
    return build(only("slurm"), check=True)


def test_the_catalog_is_the_reference():
    with shared_path("reference/slurm.tsv").open(encoding="utf-8") as file:
        expected = {
            row["name"]: (
                KINDS[row["behaviour"]],
                UNITS.get(row["unit"], units.COUNT),
                set(row["labels"].split(",")) - {"-"},
                row["set"],
            )
            for row in csv.DictReader(file, delimiter="\t")
        }
    syncers = (metric for metric in CATALOG.metrics if metric.target is SYNCER)
    assert {e.name: (m.kind, e.unit, set(e.labels), m.group) for m in syncers for e in m.exposed} == expected


def test_the_core_metrics_are_shown(documents):
    core = {metric for metric in CATALOG.metrics if metric.group.endswith("core")}
    read = {m for each in documents.dashboards for declared in each.declared.values() for m in declared.metrics}
    assert len(core) == 15 + 26 - 5  # five of slurmctld's have the syncer's names
    assert [metric.name for metric in core - read] == ["slurm_node_gpu_idle"]  # it may include drained nodes


def test_allocation_is_never_called_utilization(documents):
    assert "utili" not in json.dumps([each.model for each in documents.dashboards]).lower()


def daily(second):
    """Two jobs a minute, and midnight 40 minutes before the end."""
    return (second + 2400) / 30 if second >= -2400 else 3000 + second / 30


RUNNING = {"id": "7", "name": "train", "user": "ann", "account": "lab", "partition": "h100", "state": "RUNNING"}
READINGS = (
    *node("a", 8, ["allocated"], partitions=("h100", "all")),
    *node("b", 2, ["mixed"], partitions=("h100", "all")),
    *node("c", 0, ["idle", "drain"], partitions=("h100", "all")),
    *node("cpu", 0, gpus=0, partitions=["cpu"]),
    *job(7, "ann", a=8, b=2),
    *waiting(3, user="bo"),
    ("job_state", RUNNING, 1),
    ("job_uptime_seconds", {"id": "7", "user": "ann"}, 600),
    ("jobs_running", {"partition": "h100", "account": "lab", "user": "ann"}, 1),
    ("queue_running", 1),
    *((f"partition_gpu_{kind}", {"partition": "h100"}, n) for kind, n in (("total", 24), ("alloc", 10))),
    *((f"partition_gpu_{kind}", {"partition": "all"}, n) for kind, n in (("total", 24), ("alloc", 10))),
    *((f"partition_gpu_{kind}", {"partition": "cpu"}, 0) for kind in ("total", "alloc")),
    *((f"node_mem_{kind}", {"node": "b"}, mib) for kind, mib in (("total", 4000), ("alloc", 1000))),
    ("scheduler_jobs_submitted", daily),
    ("scheduler_cycle_last_seconds", 0.25),
    ("scheduler_cycles_per_minute", 4),
)


@pytest.fixture(scope="module")
def server():
    """Two overlapping syncers, a second Slurm cluster with the same node name, and another exporter."""
    other = syncer(
        *node("a", 1, gpus=4), *node("b", gpus=1), ("queue_running", 10), replica=3, namespace="o", node="k8s"
    )
    foreign = syncer(*node("z"), *waiting(500), ("scheduler_cycle_last_seconds", 900), replica=4, marker=False)
    with prometheus(series=[*syncer(*READINGS), *syncer(*READINGS, replica=2), *other, *foreign]) as running:
        yield running


@pytest.mark.parametrize(
    ("page", "title", "options", "expected"),
    [
        ("slurm", "GPUs", {}, 24 + 5),
        ("slurm", "GPUs", {"namespace": NAMESPACE}, 24),
        ("slurm", "GPUs allocated", {}, 10 + 1),
        ("slurm", "GPUs free", {}, 6 + 4),
        ("slurm", "Jobs running", {}, 1 + 10),
        ("slurm", "Jobs pending", {}, 3),
        ("slurm", "Nodes", {}, 4 + 2),
        ("slurm", "Nodes down", {}, None),
        ("slurm", "GPU allocation", {"column": 3}, 8),
        ("slurm", "Nodes out of service", {"by": ("node", "state")}, {("c", "drain"): 1}),
        ("slurm", "Nodes with unallocated GPUs", {"by": ("node",), "namespace": NAMESPACE}, {"b": 6}),
        ("slurm-jobs", "By user", {"by": ("user",), "column": 1}, {"ann": 10}),
        ("slurm-jobs", "By user", {"by": ("user",), "column": 3}, {"bo": 3}),
        ("slurm-jobs", "Largest running jobs", {"by": ("id", "name")}, {("7", "train"): 10}),
        ("slurm-jobs", "Largest running jobs", {"column": 2}, 2),
        ("slurm-jobs", "Largest running jobs", {"column": 3}, 600),
        ("slurm-scheduler", "Main pass", {}, 0.25),
        ("slurm-scheduler", "Main passes", {}, 4),
        ("slurm-scheduler", "Job flow", {}, 2),
        ("slurm-node", "Condition", {"node": "c"}, 3),
        ("slurm-node", "Condition", {"node": "a"}, 0),
        ("slurm-node", "GPUs", {"node": "a", "namespace": "o"}, 4),
        ("slurm-node", "Memory allocated", {"node": "b"}, 0.25),
        ("slurm-node", "Jobs", {"node": "b", "by": ("id", "user")}, {("7", "ann"): 2}),
    ],
)
def test_panel(server, documents, page, title, options, expected):
    assert shown(server, dashboard(documents, page), title, **options) == pytest.approx(expected)


def test_partitions(server, documents):
    def column(index):
        return shown(server, dashboard(documents, "slurm"), "Partitions", index, ("partition",), namespace=NAMESPACE)

    assert column(0) == {"h100": 3, "all": 3, "cpu": 1}
    assert column(2) == {"h100": 6, "all": 6, "cpu": 0}
    assert column(3) == pytest.approx({"h100": 10 / 24, "all": 10 / 24})


def test_midnight_is_no_dip_below_zero_and_no_spike(server, documents):
    flow = next(q for q in queries(dashboard(documents, "slurm-scheduler")) if q.title == "Job flow")
    values = [float(value) for _, value in flow.run(server)[0]["values"]][10:]
    assert 1.5 < min(values) < max(values) <= 2.001
