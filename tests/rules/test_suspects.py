"""The rule that lists suspect GPUs, when the rules before it have not run or it does not run itself."""

import pytest

from tests.support.alert_cases import promtool_test, series
from tests.support.site import default_build, rule_groups

GPU = {"UUID": "GPU-1", "node": "n1", "device": "0"}


def run(names, inputs, expr, expected):
    """Only the rules with these names run. `expected` is how many series `expr` has, by minute."""
    rules = {r.get("record") or r["alert"]: r for group in rule_groups(default_build()) for r in group["rules"]}
    checks = [
        {"expr": f"count({expr}) or vector(0)", "eval_time": f"{at}m", "exp_samples": [{"labels": "{}", "value": n}]}
        for at, n in expected.items()
    ]
    test = {"interval": "1m", "input_series": [each.input(30) for each in inputs], "promql_expr_test": checks}
    done = promtool_test([rules[name] for name in names], test, "1m")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("others_report", "suspects"), [(False, 1), (True, 0)], ids=["ruler restarted", "GPU replaced"]
)
def test_a_suspect_outlasts_the_list_of_devices_only_while_that_is_missing_as_a_whole(others_report, suspects):
    inputs = [
        series("dashgen:dcgm_gpu:info", GPU, 1, (5, None)),
        series("dashgen:dcgm_gpu:node_last_seen", {"node": "n1"}, 1, (5, 1 if others_report else None)),
        series("dashgen:dcgm_gpu:row_remap_failed", {"UUID": "GPU-1"}, 1),
    ]
    run(["dashgen:dcgm_gpu:suspect"], inputs, 'dashgen:dcgm_gpu:suspect{node="n1"}', {4: 1, 6: suspects})


@pytest.mark.parametrize(("recorded", "alerts"), [(["dashgen:dcgm_gpu:suspect"], 0), ([], 1)], ids=["runs", "lost"])
def test_the_loss_of_the_rule_is_noticed_on_a_healthy_fleet(recorded, alerts):
    inputs = [series("dashgen:dcgm_gpu:info", GPU, 1), series("DCGM_FI_DEV_SM_CLOCK", {"gpu": "0"}, 1400)]
    run([*recorded, "DCGMHelperSeriesMissing"], inputs, 'ALERTS{alertstate="firing"}', {20: alerts})
