"""Replayed rules that read each other and their own past, on a real Prometheus."""

import subprocess

import pytest

from dashgen.demo.replay import Replay
from dashgen.demo.rule_order import stages
from dashgen.demo.servers import write_yaml
from tests.support.prometheus import Series, prometheus

END, STEP = 1_700_000_040, 60
TIMES = [END - STEP * back for back in range(39, -1, -1)]
PRESENT = [*[1] * 5, *[None] * 30, *[1] * 5]
MINUTE = f"(time() - {TIMES[0]}) / 60"
HELPERS = [
    {"record": "seen", "expr": f"device * 0 + {MINUTE}"},
    {"record": "last_seen", "expr": f"seen or last_over_time(last_seen[150s]) > {MINUTE} - 20"},
    {"record": "early", "expr": "late"},
    {"record": "late", "expr": f"vector({MINUTE})"},
    {"record": "ping", "expr": "pong + 1 or vector(0)"},
    {"record": "pong", "expr": "ping * 1"},
    {"record": "no_such_vendor", "expr": "missing or last_over_time(no_such_vendor[5m])"},
]
ALERTS = [
    {"alert": "Lost", "expr": "last_seen unless seen", "for": "10m"},
    {"alert": "Latched", "expr": 'max(seen == 2) or max(ALERTS{alertname="Latched"})'},
]
GROUPS = [{"name": "alerts", "rules": ALERTS}, {"name": "helpers", "rules": HELPERS}]
# By minute. The device is gone from 5 to 34, and is remembered until 20 minutes after minute 4.
EXPECTED = {
    "last_seen": {**{n: n for n in (*range(5), *range(35, 40))}, **dict.fromkeys(range(5, 24), 4)},
    "early": {n: n - 1 for n in range(1, 40)},
    "pong": {n: n for n in range(40)},
    "no_such_vendor": {},
    'ALERTS{alertname="Lost",alertstate="pending"}': dict.fromkeys(range(5, 15), 1),
    'ALERTS{alertname="Lost",alertstate="firing"}': dict.fromkeys(range(15, 24), 1),
    'ALERTS{alertname="Latched"}': dict.fromkeys(range(2, 40), 1),
}


@pytest.mark.parametrize("stretch", [40, 5, 12, 1])
def test_rules_see_their_own_past_however_the_history_is_cut(stretch):
    with prometheus(series=[Series("device", {}, PRESENT)], end=END, span=39 * STEP, step=STEP) as server:
        replay = Replay(server.url, GROUPS)
        for first in range(0, len(TIMES), stretch):
            replay.advance(TIMES[first : first + stretch])
        found = {
            query: {
                (time - TIMES[0]) // 60: float(value)
                for series in server.query_range(query)
                for time, value in series["values"]
            }
            for query in EXPECTED
        }
    assert found == EXPECTED


def test_prometheus_own_rule_engine_gives_the_expected_values(tmp_path):
    rules = [rule | {"expr": rule["expr"].replace(str(TIMES[0]), "0")} for rule in (*HELPERS, *ALERTS)]
    checks = [
        {
            "expr": f"sum({query})",
            "eval_time": f"{minute}m",
            "exp_samples": [{"labels": "{}", "value": values[minute]}] if minute in values else [],
        }
        for query, values in EXPECTED.items()
        for minute in range(40)
    ]
    given = [{"series": "device", "values": "1x4 stale _x29 1x4"}]
    write_yaml(tmp_path / "rules.yaml", {"groups": [{"name": "all", "rules": rules}]})
    case = {"interval": "1m", "input_series": given, "promql_expr_test": checks}
    write_yaml(tmp_path / "test.yaml", {"rule_files": ["rules.yaml"], "tests": [case]})
    done = subprocess.run(["promtool", "test", "rules", tmp_path / "test.yaml"], capture_output=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_only_rules_on_a_cycle_are_evaluated_step_by_step():
    cyclic = [[rule.get("record") or rule["alert"] for rule in each.rules] for each in stages(GROUPS) if each.cyclic]
    assert sorted(cyclic) == [["Latched"], ["early", "late"], ["last_seen"], ["no_such_vendor"], ["ping", "pong"]]


def test_a_regex_on_the_name_reads_only_the_rules_that_it_matches():
    rules = [{"record": "a:one", "expr": 'sum({__name__=~"raw_(x|y)"})'}, {"record": "b:two", "expr": "a:one"}]
    assert [stage.cyclic for stage in stages([{"rules": rules}])] == [False, False]
    rules[0]["expr"] = 'sum({__name__=~"b:.*"})'
    assert [stage.cyclic for stage in stages([{"rules": rules}])] == [True]
