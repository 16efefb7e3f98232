"""Names that a pipeline has changed between the exporter and the server."""

import re

import pytest

from dashgen.build.builtin import BUILT_IN
from dashgen.build.load import assemble, known_to
from dashgen.demo.sim.dcgm_nodes import add_dcgm
from dashgen.doctor.plan import ReadPlan
from dashgen.dsl.errors import DashgenError
from dashgen.dsl.site import MetricNames, Site
from dashgen.settings.read import parse_settings
from tests.doctor.asking import END, doctor, files, init, saved, server
from tests.support.prometheus import Series, prometheus
from tests.support.site import build, dashboard, only, rule_groups, shown

ECC, TEMPERATURE = "DCGM_FI_DEV_ECC_DBE_VOL_TOTAL", "DCGM_FI_DEV_GPU_TEMP"
GPU = {"gpu": "0", "UUID": "GPU-1", "modelName": "NVIDIA H100", "Hostname": "a"}


def scrape(folder, *names, host="a", labels=GPU):
    text = ",".join(f'{label}="{host if value == "a" else value}"' for label, value in labels.items())
    (folder / f"{host}.prom").write_text("".join(f"{name}{{{text}}} 1\n" for name in names))
    return folder / f"{host}.prom"


def settings(text, folder):
    return parse_settings(text.encode(), folder / "dashgen.yaml").site(known_to(BUILT_IN))


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ((TEMPERATURE, f"{ECC}_total"), MetricNames("_total")),
        ((TEMPERATURE.lower(), ECC.lower()), MetricNames(lower_case=True)),
        ((TEMPERATURE.lower(), f"{ECC.lower()}_total"), MetricNames("_total", lower_case=True)),
        ((f"{TEMPERATURE}_celsius", ECC), MetricNames(renamed=((TEMPERATURE, f"{TEMPERATURE}_celsius"),))),
        (
            (f"{TEMPERATURE}_total", f"{ECC}_total"),  # a gauge that the counters file calls a counter
            MetricNames("_total", renamed=((TEMPERATURE, f"{TEMPERATURE}_total"),)),
        ),
    ],
)
def test_doctor_and_init_give_the_setting_that_ends_the_blindness(tmp_path, names, expected):
    source = files(scrape(tmp_path, *names))
    before = doctor(source, only("dcgm"))
    assert "blind" in (before.alerts["GPUUncorrectedECC"], before.alerts["GPUTemperatureHigh"])
    assert not {ECC, TEMPERATURE} & set(before.finding("not-collected")["metrics"])
    assert "unknown-metric" not in before.causes

    site = init(source, tmp_path)
    assert site == only("dcgm", metric_names=expected)
    pasted = "".join(f"    {line}\n" for line in before.finding("names-changed")["lines"])
    assert settings(f"catalogs:\n  dcgm:\n{pasted}", tmp_path) == site
    after = doctor(source, site)
    assert (after.alerts["GPUUncorrectedECC"], after.alerts["GPUTemperatureHigh"]) == ("live", "live")
    assert "names-changed" not in after.causes


def test_with_what_init_writes_the_alert_fires_and_the_panel_shows(tmp_path):
    target = {"job": "gpu", "instance": "a:9400"}
    series = [
        Series("up", target, 1),
        Series(TEMPERATURE.lower(), GPU | target, 60),
        Series("dcgm_fi_dev_power_usage", GPU | target, 300),
        Series(f"{ECC.lower()}_total", GPU | target, lambda seconds: int(seconds > -300)),
    ]
    with prometheus(series=series, end=END, span=1200) as running:
        assert "names-changed" in doctor(server(running.url, END), only("dcgm")).causes
        documents = build(init(server(running.url, END), tmp_path), check=True)
    with prometheus(series=series, end=END, span=1200, rules=rule_groups(documents)) as running:
        (alert,) = running.query('ALERTS{alertstate="firing", severity="critical"}')
        assert (alert["metric"]["alertname"], alert["metric"]["node"]) == ("GPUUncorrectedECC", "a")
        assert shown(running, dashboard(documents, "dcgm"), "Power") == 300


def test_a_whole_exporter_behind_a_collector_is_diagnosed_as_without_one(tmp_path):
    (path,) = saved(tmp_path, lambda fleet: add_dcgm(fleet, fleet.machine("a", 2, busy=1), fields="all"))
    expected, text = doctor(files(path), only("dcgm")), path.read_text()
    counters = [
        e.name
        for m in ReadPlan(assemble(Site()).catalogs, Site()).known[ECC].catalog.metrics
        if m.kind == "counter"
        for e in m.exposed
    ]
    path.write_text(re.sub(rf"(?m)^({'|'.join(counters)})\{{", r"\1_total{", text))
    assert path.read_text() != text
    found = doctor(files(path), init(files(path), tmp_path))
    assert (found.alerts, found.panels, found.exporters) == (expected.alerts, expected.panels, expected.exporters)


def test_no_setting_is_offered_where_targets_differ(tmp_path):
    source = files(scrape(tmp_path, TEMPERATURE, ECC), scrape(tmp_path, TEMPERATURE, f"{ECC}_total", host="b"))
    assert init(source, tmp_path) == only("dcgm")
    diagnosis = doctor(source, only("dcgm"))
    assert diagnosis.alerts["GPUUncorrectedECC"] == "partial"
    assert "on 1 of 2 targets (b)" in diagnosis.text("names-changed")
    assert diagnosis.finding("names-changed")["lines"] == []


def test_a_setting_that_outlives_its_pipeline(tmp_path):
    diagnosis = doctor(files(scrape(tmp_path, TEMPERATURE, ECC)), only("dcgm", metric_names=MetricNames("_total")))
    assert diagnosis.finding("names-changed")["fix"] == "Remove catalogs.dcgm.metric_names."


def test_a_name_with_another_unit_is_another_metric(tmp_path):
    diagnosis = doctor(files(scrape(tmp_path, TEMPERATURE, "DCGM_FI_DEV_FB_USED_bytes")), only("dcgm"))  # it is in MiB
    assert diagnosis.finding("unknown-metric")["metrics"] == ["DCGM_FI_DEV_FB_USED_bytes"]
    assert "names-changed" not in diagnosis.causes


def test_labels_in_lower_case_are_reported(tmp_path):
    path = scrape(tmp_path, TEMPERATURE.lower(), labels={label.lower(): value for label, value in GPU.items()})
    assert doctor(files(path), only("dcgm")).finding("labels-changed")["details"] == ["modelName is modelname"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("{renamed: {DCGM_FI_DEV_GPU_TEMPP: t}}", "did you mean 'DCGM_FI_DEV_GPU_TEMP'"),
        ("{renamed: {DCGM_FI_DEV_GPU_TEMP: 'a or b'}}", "a metric name"),
        ('{counter_suffix: "_total{"}', "a suffix such as _total"),
    ],
)
def test_a_bad_setting_is_refused(tmp_path, given, message):
    with pytest.raises(DashgenError, match=message):
        settings(f"catalogs: {{dcgm: {{metric_names: {given}}}}}", tmp_path)
