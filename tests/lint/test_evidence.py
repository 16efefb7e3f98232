"""Lint warns on evidence. Each quiet input has a twin in which the evidence is there."""

import json

import pytest

from tests.lint.samples import dashboard, kinds, panel, rules
from tests.support.shared import shared_path

POWER, XID = "DCGM_FI_DEV_POWER_USAGE", "DCGM_FI_DEV_XID_ERRORS"
SUNK = " and on () slurm_scheduler_dbd_queue"


def checks(findings):
    return [finding["check"] for finding in findings]


def with_cluster(*queries, multi=True):
    variable = {"name": "cluster", "type": "custom", "multi": multi}
    return {"panels": [panel(query) for query in queries], "templating": {"list": [variable]}}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("lint-metricsql.json", [("syntax", "warning")]),
        ("lint-prefix-variable.json", []),
        ("lint-other-slurm.yaml", []),
        ("lint-escaped-dollar.yaml", []),
        ("lint-broken-rule.yaml", [("rule-format", "error")] * 3),
        ("lint-missed.json", [("code-sum", "warning"), ("double-count", "warning")]),
    ],
)
def test_the_known_hard_inputs(found, name, expected):
    assert kinds(found(shared_path(f"faults/{name}").read_bytes(), name=name)) == expected


@pytest.mark.parametrize(
    ("check", "quiet", "reported"),
    [
        ("unknown-metric", "slurm_partition_cpus_alloc", "slurm_partition_cpus_alloc" + SUNK),
        ("unknown-label", 'slurm_node_cpu_total{nodes="a"}', 'slurm_node_cpu_total{nodes="a"}' + SUNK),
        ("unknown-label", f'{POWER}{{instance_id="a", rack="1", uid="x"}}', f'{POWER}{{modelname="a"}}'),
        ("unknown-label", f"max by (rack) ({POWER})", f"max by (rack) (max by (UUID) ({POWER}))"),
        ("join", f'{POWER}{{rack="1"}} / DCGM_FI_DEV_SM_CLOCK', f'{POWER}{{rack="1"}} / max by (gpu) ({POWER})'),
        ("join", f'{POWER} * on (node) group_left x{{node="a"}}', f'max({POWER}) * on (node) x{{node="a"}}'),
        ("double-count", "sum(DCGM_FI_DEV_GPU_UTIL)", f"sum({POWER})"),
        ("double-count", f"sum({POWER}) / count({POWER})", f"sum({POWER}) / 1000"),
        ("double-count", f"sum({POWER}) > 0", f"sum({POWER}) > 5000"),
        ("double-count", f"count(count by (Hostname) ({POWER}))", f"max(count by (Hostname) ({POWER}))"),
        ("double-count", f'sum({POWER}{{GPU_I_ID=""}})', f'sum({POWER}{{gpu="0"}})'),
        ("double-count", f"count by (UUID) ({POWER})", f"count by (modelName) ({POWER})"),
        ("double-count", "sum(hami_gpu_memory_limit_bytes) + sum(slurm_queue_pending)", f"sum({POWER})"),
        ("code-sum", f"sum({XID}) > 0", f"sum({XID} > 0)"),
        ("code-sum", f"sum by (Hostname, gpu) ({XID})", f"avg by (Hostname) ({XID})"),
        ("code-sum", "sum(DCGM_FI_DEV_ROW_REMAP_FAILURE)", "sum(DCGM_FI_DEV_CLOCK_THROTTLE_REASONS)"),
        ("unknown-variable", r'up{path=~"a\\$b"}', r'up{path=~"a$b"}'),
        ("syntax", r'up{path=~"\\$a\\[[bc]]"}', r'up{path=~"\\$a("}'),
    ],
)
def test_a_query_and_its_twin(found, check, quiet, reported):
    assert found(dashboard(quiet)) == []
    assert check in checks(found(dashboard(reported)))


def test_settings_that_name_the_catalog_are_evidence(found, tmp_path):
    (tmp_path / "dashgen.yaml").write_text("catalogs: {slurm: {}}")
    assert checks(found(dashboard("slurm_partition_cpus_alloc"))) == ["unknown-metric"]


@pytest.mark.parametrize("query", ["${p}_active", "${a}${b}_total * 2", "$metric", "$metric * 100", "[[p]]_up"])
def test_a_variable_that_names_a_metric_may_have_any_label(found, query):
    assert "dropped-label" not in checks(found(dashboard(query, legend="{{job}}")))
    assert "dropped-label" in checks(found(dashboard(f"sum({query})", legend="{{job}}")))


@pytest.mark.parametrize(
    ("query", "level"),
    [
        ('increase(label_join(x{a="b"}[5m], "c", "-", "a"))', "warning"),
        ("max_over_time(abs(x[1h]))", "warning"),
        ("max_over_time(rate(x[5m]))", "error"),
        ("rate(x)", "error"),
    ],
)
def test_a_range_that_is_passed_on_is_metricsql_and_a_forgotten_one_is_an_error(found, query, level):
    (finding,) = found(dashboard(query))
    assert finding["level"] == level
    assert "VictoriaMetrics" in finding["fix"]


@pytest.mark.parametrize("label", ["cluster", "cluster_name", "k8s_cluster", "site"])
def test_any_label_may_name_the_cluster(found, label):
    chosen = f'{POWER}{{{label}=~"$cluster"}}'
    assert found(with_cluster(f"max by ({label}, Hostname) ({chosen})")) == []
    assert found(with_cluster(f"max by (Hostname) ({chosen})", multi=False)) == []
    mixed, unscoped = found(with_cluster(f"max by (Hostname) ({chosen})", POWER))
    assert (mixed["check"], mixed["fix"]) == ("dropped-cluster", f"add {label} to each by() and on()")
    assert unscoped["reason"].endswith(f'without {label}=~"$cluster"')


def test_rules_that_never_name_a_cluster_are_for_one(found, tmp_path):
    hot = rules(f"max by (Hostname) ({POWER}) > 700")
    assert found(hot) == []
    (tmp_path / "dashgen.yaml").write_text(json.dumps({"cluster_label": "dc"}))
    assert checks(found(hot)) == ["dropped-cluster"]
