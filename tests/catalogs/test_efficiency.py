from dataclasses import replace

import pytest

from dashgen.dsl.lowered import Context
from dashgen.dsl.site import AlertSettings, CostSettings
from dashgen.metrics.dcgm.derived import HOLDERS
from dashgen.metrics.joins import without_slurmd_pods
from tests.catalogs.slurm_series import NAMESPACE, gpu_labels, gpus, job, node, shared_gpu, syncer, waiting
from tests.support.grafana_queries import panels
from tests.support.prometheus import prometheus
from tests.support.site import build, dashboard, only, rule_groups, shown

SITE = replace(only("dcgm", "slurm", "hami"), cost=CostSettings(2.5, "EUR"))
COST = "Cost of idle GPUs"
MIB = 1 << 20

SLURM = (
    *node("whole", 4, ["allocated"], gpus=4, partitions=("h100", "all")),
    *job(1, "ann", whole=4),
    *node("part", 2, ["mixed"], gpus=4),
    *job(2, "ann", part=2),
    *node("two", 4, ["allocated"], gpus=4),
    *job(3, "bo", two=2),
    *job(4, "cy", two=2),
    *node("mapped", 3, ["mixed"], gpus=4),
    *job(5, "bo", mapped=2),
    *job(6, "cy", mapped=1),
    *node("mig", 2, ["allocated"], gpus=2),
    *node("unseen", 4, ["allocated"], gpus=4),
    *node("short", 3, ["allocated"], gpus=3),  # its pod holds a fourth GPU
    *job(7, "cy", short=3),
    *node("free", gpus=4),
    *node("faulty", gpus=4),
    *node("drained", 0, ["idle", "drain"], gpus=4),
    *waiting(5),
)
IDLE = {"whole": 1, "part": 1, "two": 3, "mapped": 2, "mig": 1}


def fleet(honor):
    def instance(number, busy):
        labels = gpu_labels("mig", 0, honor, GPU_I_ID=str(number))
        return [("DCGM_FI_PROF_GR_ENGINE_ACTIVE", labels, busy), ("DCGM_FI_DEV_FB_USED", labels, 1)]

    return [
        *syncer(*SLURM),
        *syncer(*SLURM, replica=2),
        *gpus("whole", [80, 80, 20, 0], honor=honor),
        *gpus("part", [90, 0, 0, 0], honor=honor, new=True),
        *gpus("two", [90, 0, 0, 0], honor=honor),
        *gpus("mapped", [0, 0, 90, 0], jobs=(5, 5, 6), honor=honor),
        *gpus("short", [40, 40, 40, 0], honor=honor),
        ("DCGM_FI_DEV_FB_FREE", gpu_labels("p", 0, honor), 3000),
        *(
            (
                "ALERTS",
                {"alertname": name, "alertstate": "firing", "severity": "critical", "catalog": "dcgm", "node": host},
                1,
            )
            for name, host in (("Here", "host-faulty"), ("Elsewhere", "host-drained"))
        ),
        *instance(1, 0.9),
        *instance(2, 0.01),
        *(each for name in ("free", "faulty", "drained") for each in gpus(name, [0] * 4, honor=honor)),
        *(("DCGM_FI_DEV_XID_ERRORS", gpu_labels(name, 2, honor), 79) for name in ("faulty", "drained")),
        *shared_gpu(0, 8000, 2000, honor=honor),
        *shared_gpu(1, 4000, 5000, legacy=True, honor=honor),
        *shared_gpu(2, 0, 300, honor=honor),
        *shared_gpu(3, 9000, None),
    ]


@pytest.fixture(scope="module", params=[False, True], ids=["exported labels", "honorLabels"])
def server(request, documents):
    with prometheus(series=fleet(request.param), rules=rule_groups(documents), span=4200, step=60) as running:
        yield running


@pytest.fixture(scope="module")
def documents():
    return build(SITE)


def titled(model):
    return {panel["title"]: panel for panel, _ in panels(model)}


@pytest.mark.parametrize(
    ("title", "options", "expected"),
    [
        ("Allocated GPUs seen", {}, 4 + 2 + 4 + 3 + 2 + 3),
        ("Allocated but idle", {}, 8),
        ("Idle by node", {"by": ("node",)}, IDLE),
        ("Idle by job", {"by": ("id", "user")}, {("1", "ann"): 1, ("2", "ann"): 1, ("5", "bo"): 2}),
        ("Partitions where jobs wait", {"by": ("partition",), "column": 1}, {"h100": 2 + 1 + 4}),
        ("Faulty GPUs on undrained nodes", {"by": ("pod", "node", "device")}, {("faulty", "host-faulty", "2"): 1}),
        ("GPUs furthest behind their job", {"by": ("id", "device")}, {("6", "2"): 1}),  # job 1's median is just 50%
        ("Most unused promises", {"by": ("device",)}, {"0": 6000 * MIB, "1": 0}),
        ("Most unused promises", {"by": ("device",), "column": 2}, {"0": 0.25, "1": 1.25}),
        ("Promises against physical memory", {"by": ("device",)}, {"0": 8000 / 5000}),
        ("Promises against physical memory", {"by": ("device",), "column": 1}, {"0": 2000 / 5000}),
        ("Promises against physical memory", {"by": ("device",), "column": 2}, {"0": 5000 * MIB}),
        ("Memory promised and used", {}, 12_000 * MIB),
        ("Memory promised and used", {"column": 1}, 7000 * MIB),
    ],
)
def test_panel(server, documents, title, options, expected):
    assert shown(server, dashboard(documents, "efficiency"), title, **options) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("title", "by", "expected"),
    # The idle MIG instance is half a GPU.
    [("Idle GPU-hours", (), 7.5), (COST, (), 7.5 * 2.5), ("Idle GPU-hours by user", ("user",), {"ann": 2, "bo": 2})],
)
def test_an_hour_of_idle_gpus(server, documents, title, by, expected):
    """Prometheus 2 includes both ends of a range, which can add one step in sixty."""
    assert shown(server, dashboard(documents, "efficiency"), title, by=by) == pytest.approx(expected, rel=0.017)


def test_the_node_page_shows_the_gpus_of_its_pod(server, documents):
    found = shown(server, dashboard(documents, "slurm-node"), "GPU utilization", by=("node", "device"), node="part")
    assert found == pytest.approx({("host-part", str(index)): 0 if index else 0.9 for index in range(4)})


def test_the_node_page_shows_the_alerts_of_its_host(server, documents):
    page = dashboard(documents, "slurm-node")
    found = shown(server, page, "GPU alerts on its host", by=("alertname", "node"), node="faulty")
    assert ("Here", "host-faulty") in found
    assert {host for _, host in found} == {"host-faulty"}


def test_idle_follows_the_alerts_threshold():
    documents = build(replace(SITE, alerts={"SlurmGPUsAllocatedButIdle": AlertSettings(threshold=0.3)}))
    page = dashboard(documents, "efficiency")
    with prometheus(series=fleet(False), rules=rule_groups(documents), span=600, step=60) as server:
        assert shown(server, page, "Allocated but idle") == 9
        assert shown(server, page, "Idle by job", by=("id",))["1"] == 2


@pytest.mark.parametrize(("vendor", "other"), [("amd", "dcgm"), ("dcgm", "amd")])
def test_the_joins_need_only_one_vendor(vendor, other):
    documents = build(only("slurm", vendor))
    rules = str(rule_groups(documents))
    assert "SlurmGPUsAllocatedButIdle" in rules
    assert f"slurm_{vendor}:" in rules
    assert f"slurm_{other}:" not in rules
    assert "Idle by node" in titled(dashboard(documents, "efficiency"))


def test_slurm_alone_has_no_joins():
    rules = str(rule_groups(build(only("slurm"))))
    assert not any(name in rules for name in ("slurm_dcgm", "slurm_amd", "gpus_idle"))


def test_slurmd_pods_are_left_out_only_where_slurm_runs(server):
    def pods(site):
        result = server.query(without_slurmd_pods(HOLDERS).render(Context(site)).text)
        return {(series["metric"]["namespace"], series["metric"]["pod"]) for series in result}

    assert pods(SITE) == {(NAMESPACE, "p")}
    assert (NAMESPACE, "free") in pods(only("dcgm"))


def test_cost_is_in_the_sites_currency(documents):
    assert titled(dashboard(documents, "efficiency"))[COST]["fieldConfig"]["defaults"]["unit"] == "suffix: EUR"


def test_without_a_price_the_panel_names_the_setting():
    found = titled(dashboard(build(only("dcgm", "slurm")), "efficiency"))
    assert "cost.device_hour" in found[COST]["options"]["content"]
    assert not found[COST].get("targets")
    assert "Most unused promises" not in found


def test_a_site_without_slurm_gets_only_hamis_panels():
    found = titled(dashboard(build(only("dcgm", "hami")), "efficiency"))
    assert set(found) == {"Most unused promises", "Memory promised and used", "Promises against physical memory"}
