"""What lint finds with the built-in catalogs, and what it must leave alone."""

import json

import pytest

from dashgen.build.builtin import BUILT_IN
from dashgen.build.outputs import OUTPUTS
from dashgen.checks.grafana_units import SCALES
from dashgen.cli import main
from dashgen.dsl import units
from dashgen.dsl.metric import Kind
from tests.lint.samples import MISSPELT, dashboard, kinds, panel, rules
from tests.support.shared import shared_path

CATALOGS = [catalog for extension in BUILT_IN for catalog in extension.catalogs]
TEMPERATURE = "DCGM_FI_DEV_GPU_TEMP"
every_catalog = pytest.mark.parametrize("catalog", CATALOGS, ids=lambda catalog: catalog.name)


@pytest.mark.parametrize(
    ("content", "check", "level", "says"),
    [
        (rules("increase(DCGM_FI_DEV_XID_ERRORS[5m]) > 0"), "rate", "error", "a code, not a counter"),
        (dashboard("rate(DCGM_FI_PROF_PCIE_TX_BYTES[5m])"), "rate", "error", "already a rate"),
        (rules("hami_gpu_core_allocated_ratio > 0.8"), "threshold", "error", "0 to 100"),
        (dashboard("rate(DCGM_FI_DEV_POWER_VIOLATION[5m])", "\u00b5s"), "unit", "error", "nanoseconds"),
        (dashboard("sum(DCGM_FI_DEV_POWER_USAGE)", "watt"), "double-count", "warning", "MIG"),
        (rules("slurm_node_gpu_alloc / slurm_node_gpu_total > 95"), "threshold", "error", "0 to 1"),
        (dashboard("slurm_node_memory_bytes and slurm_nodes_noresp", "bytes"), "unit", "error", "MiB"),
        (dashboard("slurm_schedule_cycle_last", "s"), "unit", "error", "microseconds"),
        (rules("rate(slurm_jobs_timeout[5m]) > 0 and slurm_jobs_hold"), "rate", "error", "needs a counter"),
        (rules("holt_winters(x[5m], 0.1, 0.1) > 1"), "syntax", "warning", "Prometheus 3 has removed"),
        (dashboard("hami_vgpu_memory_used_byte"), "unknown-metric", "error", "no metric"),
        (rules("sum(up"), "syntax", "error", "parentheses"),
        (rules("up[5m]"), "alert-range", "error", "range vector"),
        (rules("sum(up) < 1", summary="{{ $labels.job }}"), "dropped-label", "error", "job"),
        (rules("up < 1", summary="{{ $job }}"), "alert-template", "error", "$labels.job"),
        (rules("DCGM_FI_DEV_GPU_UTIL < 0.2"), "threshold", "warning", "0 to 100"),
        (rules(f'max by (Hostname) ({TEMPERATURE}{{cluster!="a"}}) > 85'), "dropped-cluster", "warning", "cluster"),
        (rules(f'{TEMPERATURE}{{hostName="1"}} > 85'), "unknown-label", "warning", "hostName"),
        (dashboard(TEMPERATURE, "watt"), "unit", "warning", "Celsius"),
        (dashboard("slurm_job_running + slurm_scheduler_dbd_queue"), "unknown-metric", "warning", "no metric"),
        (dashboard("with (f = {}) up{f}"), "syntax", "warning", "MetricsQL"),
    ],
)
def test_a_mistake_is_found_at_its_level(found, content, check, level, says):
    (finding,) = found(content)
    assert (finding["check"], finding["level"]) == (check, level)
    assert says in finding["reason"]


@pytest.mark.parametrize(
    "content",
    [
        rules("predict_linear(neuroncore_utilization_ratio[1h], 3600) > 2"),
        rules("avg_over_time(clamp_max(DCGM_FI_DEV_GPU_UTIL, 1)[1h:]) > 0.8"),
        rules("slurm_queue_pending / on (cluster) slurm_node_gpu_total > 20"),
        dashboard("sum(DCGM_FI_DEV_GPU_UTIL) / 10", "percent"),
        dashboard(f"sum({TEMPERATURE}) / 100", "celsius"),
    ],
)
def test_an_unusual_scale_that_is_meant_is_no_error(found, content):
    assert [finding for finding in found(content) if finding["level"] == "error"] == []


def test_the_vendors_own_dashboards(found):
    hami = found(shared_path("peers/hami-vgpu.json").read_bytes(), name="hami.json")
    (error,) = (finding for finding in hami if finding["level"] == "error")
    assert (error["check"], error["subject"]) == ("unit", 'panel "Node GPU memory allocated ratio"')
    nvidia = found(shared_path("peers/nvidia-12239.json").read_bytes(), name="nvidia.json")
    assert kinds(nvidia) == [("double-count", "warning"), ("unit", "warning")]
    assert "in MiB, but the panel draws it as MB" in nvidia[1]["reason"]


def flagged(found, check, panels):
    findings = found({"panels": panels})
    return [finding["query"] for finding in findings if (finding["check"], finding["level"]) == (check, "error")]


def names(catalog):
    return [(metric, name) for metric in catalog.metrics if metric.kind != Kind.LABEL for name in metric.exposed]


@every_catalog
def test_the_rate_of_every_metric_but_a_counter_is_an_error(found, catalog):
    queries = {f"rate({name.name}[5m])": metric.kind for metric, name in names(catalog)}
    assert flagged(found, "rate", list(map(panel, queries))) == [q for q in queries if queries[q] != Kind.COUNTER]


@every_catalog
def test_every_metric_is_right_in_its_own_unit_and_wrong_when_scaled(found, catalog):
    in_base = {f"{name.name} * {name.unit.factor}": name.unit.base.grafana for _, name in names(catalog)}
    measured = {query: unit for query, unit in in_base.items() if unit in SCALES}
    assert found({"panels": [panel(name, unit) for name, unit in measured.items()]}) == []
    scaled = found({"panels": [panel(f"{name} * 100", unit) for name, unit in measured.items()]})
    assert [finding["query"] for finding in scaled] == [f"{name} * 100" for name in measured] != []


def test_every_share_is_checked_against_its_threshold(found):
    limits = {units.PERCENT: (0.8, 80), units.RATIO: (80, 0.8)}
    shares = {name.name: limits[name.unit] for c in CATALOGS for _, name in names(c) if name.unit in limits}
    panels = [panel(f"{name} > {limit}") for name in shares for limit in shares[name]]
    assert flagged(found, "threshold", panels) == [f"{name} > {wrong}" for name, (wrong, _) in shares.items()] != []


# Any name that starts with kube_ may be real, so that catalog has no names of its own.
@pytest.mark.parametrize("catalog", [c for c in CATALOGS if c.name != "kubernetes"], ids=lambda catalog: catalog.name)
def test_a_doubled_letter_in_any_vendor_name_is_an_error(found, catalog):
    own = [name.name for _, name in names(catalog) if name.name.startswith((*catalog.exporter.prefixes, catalog.name))]
    misspelt = list(dict.fromkeys(name[:2] + name[1:] for name in own))
    assert flagged(found, "unknown-metric", list(map(panel, misspelt))) == misspelt != []


SECOND_AXIS = {"type": "graph", "yaxes": [{"format": "percentunit"}], "seriesOverrides": [{"alias": "a", "yaxis": 2}]}
BY_REGEX = [{"matcher": {"id": "byRegexp", "options": "/a/"}, "properties": [{"id": "unit", "value": "percent"}]}]


@pytest.mark.parametrize(
    "content",
    [
        rules("slurm_scheduler_dbd_queue_size > 100"),
        rules("rate(node_memory_MemFree_bytes[5m]) > 0.8"),
        rules("DCGM_FI_DEV_CPU_TEMP_CURRENT > 85 or DCGM_FI_DEV_NVLINK_BANDWIDTH_L99 > 0"),
        rules("DCGM_FI_DEV_GPU_UTIL > 0.001"),
        rules("delta(DCGM_FI_DEV_GPU_UTIL[5m]) > 0.8"),
        rules("up < ${MINIMUM}"),
        rules("up < {{ .Values.minimum }}"),
        rules('sum(rate({app="a"} |= "error" [5m])) > 1'),
        rules("sum(up) < 1", summary="{{ with $labels.job }}{{ . }}{{ end }} {{ $value | toDuration }}"),
        {"kind": "VMRule", "spec": rules("rate(up) > 1")},
        dashboard('limitk(3, {"a.b"}) > 5m'),
        dashboard("$aggregate(up) $op 1"),
        dashboard("sum by ($group) (up)", legend="{{job}}"),
        dashboard("topk(3, up)", legend="{{job}}"),
        dashboard("not promql", datasource={"type": "loki", "uid": "x"}),
        dashboard("DCGM_FI_DEV_FB_USED / 81920", "percentunit"),
        dashboard("DCGM_FI_DEV_POWER_USAGE * 16", "watt"),
        dashboard("DCGM_FI_DEV_GPU_UTIL", **SECOND_AXIS),
        dashboard("DCGM_FI_DEV_GPU_UTIL", fieldConfig={"defaults": {"unit": "percentunit"}, "overrides": BY_REGEX}),
        dashboard("DCGM_FI_DEV_GPU_UTIL", "percentunit", transformations=[{"id": "calculateField"}]),
    ],
)
def test_what_may_be_right_is_no_finding(found, content):
    assert [finding for finding in found(content) if finding["check"] != "unknown-variable"] == []


def test_a_name_that_another_file_records_is_no_misspelling(run_lint):
    recording = {"groups": [{"name": "g", "rules": [{"record": MISSPELT, "expr": TEMPERATURE}]}]}
    assert run_lint({"a.json": dashboard(MISSPELT), "b.yaml": recording}, ".")[0] == 0
    assert run_lint({}, "a.json")[0] == 1


SITE = {"cluster_label": "dc", "keep_labels": ["rack"], "catalogs": {c.name: {"selector": 'env="p"'} for c in CATALOGS}}


@pytest.mark.parametrize("settings", [{"outputs": list(OUTPUTS)}, SITE], ids=["every format", "a site"])
def test_nothing_is_found_in_our_own_output(run_lint, tmp_path, capsys, settings):
    (tmp_path / "dashgen.yaml").write_text(json.dumps(settings | {"recording_rules": True}))
    assert main(["build"]) == 0
    capsys.readouterr()
    status, printed = run_lint({}, "out")
    copies = 4 if "outputs" in settings else 1  # plain, ConfigMap, GrafanaDashboard and provisioned
    assert f" in {copies * len(list(tmp_path.glob('out/dashboards/*')))} dashboards " in printed
    assert printed.splitlines()[0].endswith(": nothing found.")
    assert status == 0
