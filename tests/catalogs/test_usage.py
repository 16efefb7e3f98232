"""An hour of usage from each exporter and scheduler, also with failed scrapes."""

from dataclasses import replace

import pytest

from dashgen import Dashboard, Extension, Note, Row
from dashgen.demo.replay import Replay
from dashgen.dsl.site import AlertSettings, CostSettings, Site
from tests.catalogs import amd_series, slurm_series
from tests.catalogs.hami_series import CURRENT, GIB, LEGACY
from tests.catalogs.kubernetes_series import StateMetrics
from tests.catalogs.neuron_series import Node
from tests.catalogs.slurm_series import NAMESPACE, controllers_node, gpu_labels, job, node, slurmctld, syncer
from tests.catalogs.usage_history import rules_of_totals, total
from tests.support.grafana_queries import panels, queries
from tests.support.prometheus import prometheus
from tests.support.site import build, dashboard, default_build, only

HOUR = 3600
OWNERS = "By namespace and account"


def when(series, condition):
    """The series at those seconds before the end that meet the condition."""

    def values(value):
        return lambda now: (value(now) if callable(value) else value) if condition(now) else None

    return [(name, labels, values(value)) for name, labels, value in series]


def first_half(series, afterwards=()):
    return [*when(series, lambda now: now <= -HOUR / 2), *when(afterwards, lambda now: now > -HOUR / 2)]


def gpus(pod, percents, **options):
    """A GPU draws 50 W, and 5 W more for each percent."""
    series = slurm_series.gpus(pod, percents, **options)
    return series + [("DCGM_FI_DEV_POWER_USAGE", gpu, 50 + 5 * v) for name, gpu, v in series if name.endswith("UTIL")]


def freed(series):
    return [(name, {k: v for k, v in own.items() if not k.startswith("exported_")}, v) for name, own, v in series]


def nvidia():
    leaving = gpus("leaves", [90, 0], namespace="a")
    return [*first_half(leaving, freed(leaving)), *gpus("stays", [20, 0], namespace="b")]


def amd():
    def gpu(labels, busy, watts):
        readings = {"total_vram": 1, "gfx_activity": busy, "power_usage": watts}
        return [(f"gpu_{name}", labels, value) for name, value in readings.items()]

    held = [*gpu(amd_series.gpu_labels(0, holder="x"), 90, 700), *gpu(amd_series.gpu_labels(1, holder="y"), 0, 100)]
    for partition, holder in enumerate(("", "p", "q", "r")):
        held += gpu(amd_series.gpu_labels(2 + partition, "SN2", partition, "qpx", holder), 0, 400 * (partition == 0))
    return [("up", amd_series.TARGET, 1), *first_half(held, freed(held))]


def ascend():
    target = {"job": "npu", "instance": "n1:8082"}
    always, held = [("up", target, 1), ("machine_npu_nums", target, 2)], []
    for index in "01":
        chip = target | {"id": index, "vdie_id": index, "model_name": "910B"}
        always += [("npu_chip_info_health_status", chip, 1), ("npu_chip_info_power", chip, 100)]
        pods = [("container_npu_utilization", "a", 80)] if index == "0" else []
        pods = pods or [("vnpu_pod_aicore_utilization", "a", 0), ("vnpu_pod_aicore_utilization", "b", 50)]
        held += [(name, chip | {"namespace": owner, "pod_name": "p"}, busy) for name, owner, busy in pods]
    return [*always, *first_half(held)]


def neuron():
    machine = Node()
    held = [*machine.runtime("1", {0: 0.9, 1: 0}, pod_name="p", namespace="a"), *machine.runtime("2", {2: 0.5})]
    return [*machine.up(), *machine.idle(), *first_half(held)]


def hami(install):
    always = [*install.listed("host-p", 0, uuid="GPU-host-p-0"), *install.measured("host-p", 0)]
    always += [(name, gpu | {"UUID": "GPU-host-p-0"} if "UUID" in gpu else gpu, v) for name, gpu, v in gpus("p", [50])]
    held = [*install.promise("host-p", 0, "a/busy", 12 * GIB), *install.promise("host-p", 0, "b/unstarted", 6 * GIB)]
    return [*freed(always), *first_half([*held, *install.container("host-p", 0, "a/busy", GIB, GIB, busy=50)])]


def requests_only():
    source = StateMetrics()
    pods = [*source.pod("p", "n1", 2, 1), *source.pod("waits", "", 4), *source.pod("done", "n1", 4, finished=1)]
    return [*source.up(), *source.node("n1"), *first_half(pods), *freed(gpus("p", [50]))]


def requests_and_exporter():
    source = StateMetrics()
    return [*source.up(), *source.node("n1"), *source.pod("p", "n1", 1), *gpus("p", [50], namespace="team")]


def sunk():
    def of_account(account, readings):
        return [(name, labels | {"account": account}, value) for name, labels, value in readings]

    jobs = [*job(1, "ann", mapped=2), *of_account("bio", job(2, "bo", mapped=1)), *job(3, "cy", mig=1)]
    busy = syncer(*node("mapped", 3, gpus=4), *node("mig", 1, gpus=2), *jobs)
    quiet = syncer(*node("mapped", gpus=4), *node("mig", gpus=2))
    parts = gpus("mig", [])
    for instance, load in (("1", 0.9), ("2", 0)):
        labels = gpu_labels("mig", 0, GPU_I_ID=instance, hpc_job="3" * (instance == "1"))
        readings = {"PROF_GR_ENGINE_ACTIVE": load, "DEV_FB_USED": 1, "DEV_POWER_USAGE": 200}
        parts += [(f"DCGM_FI_{name}", labels, value) for name, value in readings.items()]
    return [*first_half(busy, quiet), *gpus("mapped", [90, 0, 0, 0], jobs=(1, 1, 2)), *parts]


def controller(accounts):
    series = slurmctld(*controllers_node("n1", 3, gpus=4))
    target = {"job": "slurm_owners", "instance": "ctl1:6817"}
    for account, count in accounts.items():
        series += [("slurm_account_jobs_gpus_alloc", target | {"account": account}, count)]
        series += [("slurm_user_jobs_hold", target | {"username": account}, 0)]
    return series + slurm_series.on_bare_metal(gpus("p", [90, 90, 0, 0]), "n1")


# By namespace and account: hours held, hours idle and watt-hours. None is a figure that is not known.
CASES = {
    "nvidia": (nvidia(), {("a", ""): (1, 0.5, 275), ("b", ""): (2, 1, 200)}),
    "amd": (amd(), {("team", ""): (2.75 / 2, 0.5, (700 + 100 + 300) / 2)}),
    "ascend": (ascend(), {("a", ""): (0.75, 0.25, 75), ("b", ""): (0.25, 0, 25)}),
    "neuron": (neuron(), {("a", ""): (0.5, 0.25, None), ("", ""): (0.25, 0, None)}),
    "hami": (hami(CURRENT), {("a", ""): (0.25, 0, 75), ("b", ""): (0.125, 0.125, 75)}),
    "old-hami": (hami(LEGACY), {("a", ""): (0.25, 0, 75), ("b", ""): (0.125, 0.125, 75)}),
    "requests": (requests_only(), {("team", ""): (1.5, None, None)}),
    "requests-and-exporter": (requests_and_exporter(), {("team", ""): (1, 0, 300)}),
    "sunk": (sunk(), {(NAMESPACE, "lab"): (2.5 / 2, 0.5, (550 + 100) / 2), (NAMESPACE, "bio"): (0.5, 0.5, 25)}),
    "slurmctld": (controller({}), {("", ""): (3, 1, 1000)}),
    "slurmctld-accounts": (
        controller({"lab": 2, "bio": 1}),
        {("", "lab"): (2, None, None), ("", "bio"): (1, None, None), ("", ""): (None, 1, 1000)},
    ),
}


def flaky(series):
    """One scrape in three fails, but not in the minutes after the workloads end."""
    return when(series, lambda now: now % 180 != 60 or 0 < now + HOUR / 2 <= 360)


@pytest.fixture(scope="module")
def server():
    """Each case is a cluster, and has a twin whose scrapes fail."""
    stored = [
        (name, labels | {"cluster": cluster}, value)
        for case, (series, _) in CASES.items()
        for cluster, own in ((case, series), (f"{case}-flaky", flaky(series)))
        for name, labels, value in own
    ]
    with prometheus(series=stored, rules=rules_of_totals(default_build()), span=HOUR + 600, step=60) as running:
        yield running


@pytest.mark.parametrize("scrapes", ["", "-flaky"])
@pytest.mark.parametrize("case", CASES)
def test_an_hour(server, case, scrapes):
    for column, title in enumerate(("Held hours", "Idle hours", "Energy")):
        expected = {owner: row[column] for owner, row in CASES[case][1].items() if row[column] is not None}
        options = {"cluster": case + scrapes}
        found = total(server, default_build(), OWNERS, HOUR, column=column, by=("namespace", "account"), **options)
        assert found == pytest.approx(expected), title
        headline = total(server, default_build(), title, HOUR, **options)
        assert headline == pytest.approx(sum(expected.values()) if expected else None), title
    assert total(server, default_build(), "Range with data", HOUR, cluster=case + scrapes) == 1


@pytest.mark.parametrize(
    ("case", "model"),
    [("sunk", "H100"), ("slurmctld-accounts", "H100"), ("amd", "102-G30211-0C"), ("requests", "nvidia_com_gpu")],
)
def test_held_hours_have_their_model(server, case, model):
    assert list(total(server, default_build(), "By model", HOUR, by=("model",), cluster=case)) == [model]


def test_a_range_in_which_nothing_is_held_shows_0_and_one_without_data_nothing(server):
    for title in ("Held hours", "Idle hours"):
        assert total(server, default_build(), title, 600, cluster="amd") == 0
        assert total(server, default_build(), title, 600, cluster="amd", ago=2 * HOUR) is None


def test_a_short_pause_of_the_ruler_counts_and_a_long_one_does_not():
    documents = build(replace(only("dcgm"), alerts={"GPUAllocatedButIdle": AlertSettings(threshold=0.3)}))
    with prometheus(series=gpus("p", [20, 90], namespace="a"), span=HOUR, step=15) as server:
        ruler, start = Replay(server.url, rules_of_totals(documents)), int(server.start)
        for first, last, interval in ((0, 600, 15), (1200, 1800, 60), (3000, 3600, 30)):
            ruler.advance(range(start + first, start + last + 1, interval))
        found = [total(server, documents, title, HOUR) for title in ("Range with data", "Held hours", "Idle hours")]
    assert found == pytest.approx([2 / 3, 2 * 2 / 3, 2 / 3])


def test_a_model_without_a_price_is_left_out_and_the_panel_says_so(server):
    documents = build(Site(cost=CostSettings(models={"H100": 3})))
    assert total(server, documents, "Cost", HOUR, cluster=["nvidia", "amd"]) == pytest.approx(3 * 3)
    (cost,) = (panel for panel, _ in panels(dashboard(documents, "usage")) if panel["title"] == "Cost")
    assert "Other models are left out" in cost["description"]


def test_hours_without_a_price_are_shown_only_where_the_cost_can_leave_some_out(server):
    title = "Hours without a price"
    for model, hours in (("H100", 0), ("h100", 3)):
        documents = build(replace(only("dcgm"), cost=CostSettings(models={model: 3})))
        assert total(server, documents, title, HOUR, cluster="nvidia") == pytest.approx(hours)
    for cost in (CostSettings(), CostSettings(models={"H100": 3}, device_hour=1)):
        page = dashboard(build(replace(only("dcgm"), cost=cost)), "usage")
        assert title not in [panel["title"] for panel, _ in panels(page)]


def test_the_last_point_of_the_trend_has_the_unfinished_step(server):
    asked = queries(dashboard(default_build(), "usage"), {"cluster": "nvidia"}, range_seconds=7 * 24 * HOUR)
    held = next(query for query in asked if query.title == "Devices held and idle")
    (line,) = server.query(held.expr, server.end - 600)
    assert float(line["value"][1]) == pytest.approx(2)  # what is held in the second half
    assert server.query(held.expr, server.start - 1), "a history that starts after the last point is shown too"


@pytest.mark.parametrize("catalog", ["dcgm", "amd", "ascend", "neuron", "hami", "kubernetes", "slurm"])
def test_one_catalog_is_enough_and_brings_no_rules_of_another(catalog):
    documents = build(replace(only(catalog), cost=CostSettings(1)), check=True)
    assert {document.name for document in documents.rules} == {catalog, "fleet"}
    assert {"Held hours", "Cost", "By model"} <= {panel["title"] for panel, _ in panels(dashboard(documents, "usage"))}


def test_an_extensions_own_usage_page_takes_its_place():
    own = Extension(dashboards=(Dashboard("usage", "Mine", "About it.", (Row("", (Note("", "Text."),)),)),))
    pages = build(only("dcgm"), own, check=True).dashboards
    assert [page.model["title"] for page in pages if page.uid == "dashgen-usage"] == ["Mine"]
