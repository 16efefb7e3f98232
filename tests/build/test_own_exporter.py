"""A user's exporter gets init, the scrape outputs and doctor's advice from its declaration alone."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from dashgen import Catalog, Exporter, Extension, Metrics, Partitioned, Quiet, ScrapeTarget, units
from dashgen.build.builtin import BUILT_IN
from dashgen.build.load import assemble, known_to
from dashgen.deploy.targets import counters_typed_gauge
from dashgen.dsl.errors import DeclarationError, UsageError
from dashgen.dsl.site import Site
from tests.doctor.asking import Diagnosis, run
from tests.formats.building import NOTHING, built, loaded
from tests.support.shared import ROOT

SCRAPE_OUTPUTS = ["pod-monitors", "service-monitors", "pod-monitorings", "scrape-configs"]

# One server with two endpoints, and a second program that serves other metrics of the same catalog.
QUEUE = """
from dataclasses import replace
from dashgen import *

EXPORTER = Exporter("queue", "Queue")
JOBS = ScrapeTarget(
    name="queue-jobs", job="queue-jobs", pod_labels={"app": "queue"}, service_labels={"app": "queue"}, port=7000,
    path="/metrics/jobs", settings_key="queue", per_node=False, counters_typed_gauge=True,
)
NODES = replace(JOBS, name="queue-nodes", job="queue-nodes", path="/metrics/nodes", counters_typed_gauge=False)
AGENT = ScrapeTarget(name="queue-agent", job="queue-agent", pod_labels={"app": "agent"}, port=7001)
metrics = Metrics(EXPORTER)
WAITING = metrics.gauge("queue_a", units.COUNT, "Jobs that wait.", target=JOBS)
DONE = metrics.counter("queue_b", units.COUNT, "Jobs done.", target=JOBS)
DOWN = metrics.counter("queue_c", units.COUNT, "Nodes lost.", target=NODES)
SEEN = metrics.gauge("queue_d", units.COUNT, "Jobs that wait, as the agent counts them.", target=AGENT)
CATALOG = Catalog(EXPORTER, (WAITING, DONE, DOWN, SEEN), (WAITING, DOWN, SEEN), targets=(JOBS, NODES, AGENT))
PANELS = (
    Stat("Waiting", "From either source.", WAITING.per("job").otherwise(SEEN.per("job")).sum()),
    Stat("Done", "A second.", DONE.rate().per("job").sum()),
    Stat("Lost", "A second.", DOWN.rate().per("job").sum()),
)
EXTENSION = Extension(catalogs=(CATALOG,), dashboards=(Dashboard("queue", "Queue", "Jobs.", (Row("", PANELS),)),))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples" / "acme" / "acme.py", tmp_path)
    Path("own_queue.py").write_text(QUEUE)


def scrape(*names, file="scrape.prom"):
    Path(file).write_text("".join(f'{name}{{host="n1",chip="0",sku="A1"}} 1\n' for name in names))
    return file


def diagnosis(capsys, *files):
    status, output, error = run(capsys, "doctor", "--json", "--scrape", *files)
    assert status == 0, error
    return Diagnosis(json.loads(output))


def queue_outputs(outputs, **settings):
    extensions = [str(Path("own_queue.py").resolve())]
    return built(NOTHING, extensions=extensions, catalogs={"queue": {}}, outputs=outputs, **settings)


def test_the_example_goes_through_init_build_and_doctor(capsys):
    data = scrape("acme_temperature_celsius", "acme_busy_ratio")
    assert run(capsys, "init", "--extension", "acme.py", "--scrape", data)[0] == 0
    settings = yaml.safe_load(Path("dashgen.yaml").read_text())
    assert settings == {"extensions": ["acme.py"], "catalogs": {"acme": {}}}

    settings |= {"outputs": ["rules", "scrape-configs"], "scrape": {"acme": {"hosts": ["n1"]}}}
    Path("dashgen.yaml").write_text(json.dumps(settings))
    assert run(capsys, "build")[0] == 0
    [job] = yaml.safe_load(Path("out/scrape-configs/scrape_configs.yaml").read_text())["scrape_configs"]
    assert job["static_configs"] == [{"targets": ["n1:9777"]}]
    assert {"target_label": "job", "replacement": "acme-exporter"} in job["relabel_configs"]

    found = diagnosis(capsys, data)
    assert found.alerts["AcmeTooHot"] == "live"
    assert found.finding("not-collected")["fix"].startswith("Add these lines to /etc/acme/sensors.conf")
    assert found.finding("not-collected")["lines"] == ["enable acme_power_milliwatts"]


@pytest.mark.parametrize(
    ("busy", "cause"), [("acme_busy_percent", "not-collected"), ("acme_busy_ratio", "healthy-or-idle")]
)
def test_no_fault_series_is_healthy_only_in_versions_that_serve_no_zero(capsys, busy, cause):
    data = scrape("acme_temperature_celsius", "acme_power_milliwatts", busy)
    run(capsys, "init", "--extension", "acme.py", "--scrape", data)
    assert diagnosis(capsys, data).finding(cause)["metrics"] == ["acme_fault_code"]


def test_init_lists_a_file_relative_to_the_settings(capsys):
    Path("site").mkdir()
    assert run(capsys, "init", "--extension", "acme.py", "--extension", "./acme.py", "-c", "site/s.yaml")[0] == 0
    text = Path("site/s.yaml").read_text()
    assert yaml.safe_load(text) == {"extensions": ["../acme.py"]}
    assert "#   acme: {}" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.py"], "--extension: there is no file 'missing.py'"),
        (["no_such_module"], "--extension: there is no module 'no_such_module'"),
        (["acme.py", "-c", "missing/dashgen.yaml"], "cannot write in missing"),
    ],
)
def test_init_writes_nothing_for_an_extension_that_it_cannot_list(capsys, arguments, message):
    status, _, error = run(capsys, "init", "--extension", *arguments)
    assert status != 0
    assert message in error
    assert not Path("dashgen.yaml").exists()


def test_every_scrape_output_has_each_endpoints_path_and_their_shared_settings():
    expected = {"queue-jobs": ("/metrics/jobs", "15s"), "queue-nodes": ("/metrics/nodes", "15s")}
    for output in SCRAPE_OUTPUTS:
        made = loaded(queue_outputs([output], scrape={"queue": {"interval": "15s"}}), output)
        if output == "scrape-configs":
            jobs = {job["job_name"].removeprefix("dashgen-"): job for job in made["scrape_configs"]["scrape_configs"]}
            found = {name: (job.get("metrics_path"), job["scrape_interval"]) for name, job in jobs.items()}
        else:
            ends = {name: (o["spec"].get("endpoints") or o["spec"]["podMetricsEndpoints"]) for name, o in made.items()}
            found = {name: (end.get("path"), end["interval"]) for name, [end] in ends.items()}
        assert found == expected | ({} if output == "service-monitors" else {"queue-agent": (None, "30s")}), output


def test_a_misspelt_scrape_target_is_refused_with_the_users_own_name():
    with pytest.raises(UsageError, match="unknown scrape target 'queue-agnet'; did you mean 'queue-agent'"):
        queue_outputs(["scrape-configs"], scrape={"queue-agnet": {"port": 1}})


@pytest.mark.parametrize("output", SCRAPE_OUTPUTS)
def test_a_catalog_without_targets_is_left_out_with_a_note(output):
    Path("own_queue.py").write_text(re.sub(r", target=\w+|, targets=\(.*?\)", "", QUEUE))
    [note] = queue_outputs([output]).notes
    assert "left out queue, whose Catalog has no targets" in note


def test_doctor_expects_of_each_endpoint_only_its_own_metrics(capsys):
    jobs, nodes = scrape("queue_a", "queue_b", file="jobs.prom"), scrape("queue_c", file="nodes.prom")
    run(capsys, "init", "--extension", "own_queue.py", "--scrape", jobs)
    both = diagnosis(capsys, jobs, nodes)
    assert (set(both.panels.values()), both.causes) == ({"live"}, [])  # the second source is not missed

    alone = diagnosis(capsys, jobs)
    assert alone.causes == ["exporter-not-found"]
    assert "queue-nodes" in alone.text("exporter-not-found")

    short = diagnosis(capsys, scrape("queue_a", file="short.prom"), nodes)
    assert short.finding("not-collected")["metrics"] == ["queue_b"]


def test_only_the_endpoint_that_mistypes_its_counters_has_them_rewritten():
    names = {}
    exec(QUEUE, names)
    assert counters_typed_gauge([names["CATALOG"]]) == {"queue_b"}


OWN = Exporter("own", "Own")
TARGET = ScrapeTarget(name="own", job="own", pod_labels={"app": "own"}, port=1)


def catalog(targets=(), **details):
    metric = Metrics(OWN).gauge("own_load", units.RATIO, "Load.", **details)
    return Catalog(OWN, (metric,), (metric,), targets=targets)


def beside_built_ins(*targets):
    return assemble(Site(), (*BUILT_IN, Extension(catalogs=(catalog(targets),))))


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda: replace(TARGET, name="../own"), "'../own' cannot name a Kubernetes object"),
        (lambda: replace(TARGET, pod_labels={}), "it would scrape every pod"),
        (lambda: replace(TARGET, pod_labels={"app": "a,b=c"}), "is no Kubernetes label"),
        (lambda: replace(TARGET, port="9400"), "port must be a whole number"),
        (lambda: replace(TARGET, port=65536), "65536 is no port"),
        (lambda: replace(TARGET, path="metrics"), "must start with /"),
        (lambda: catalog(TARGET), "A tuple of one needs a comma"),
        (lambda: catalog(target=TARGET), "Add that to targets"),
        (lambda: catalog(absent_when=Partitioned("it is split")), "Give the Exporter a part_key"),
        (lambda: catalog(absent_when=True), "absent_when must be text or a Quiet or a Partitioned"),
        (lambda: Quiet("idle", zero_until="soon"), "'soon' is not a version"),
        (lambda: beside_built_ins(TARGET, replace(TARGET, port=2)), "own already has a scrape target 'own'"),
        (lambda: beside_built_ins(replace(TARGET, name="dcgm")), "dcgm already has a scrape target 'dcgm'"),
        (lambda: beside_built_ins(replace(TARGET, settings_key="slurm")), "slurm already has a scrape target"),
    ],
)
def test_a_mistake_is_reported_in_the_users_file(declare, message):
    with pytest.raises(DeclarationError, match=re.escape(message)) as caught:
        declare()
    assert caught.value.origin.file == __file__


@pytest.mark.parametrize("reason", ["no job runs", Quiet("no job runs")])
def test_a_reason_for_absence_reads_as_text_however_it_was_given(reason):
    assert catalog(absent_when=reason).metrics[0].absent_when == "no job runs"


def test_the_released_scrape_keys_are_still_known():
    assert {"dcgm", "neuron", "ascend", "slurm", "hami-scheduler", "hami-monitor"} <= set(
        known_to(BUILT_IN).scrape_targets
    )
