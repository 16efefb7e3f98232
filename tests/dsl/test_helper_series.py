"""How helper series are named and written, and what they remember under a real rule engine."""

import re
from dataclasses import replace

import pytest

from dashgen import Alert, Extension, Runbook, Threshold, first_seen, held, last_seen, lost_devices, recorded
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.lowered import Context
from dashgen.dsl.site import AlertSettings, GrafanaSettings, Site
from dashgen.expr.tree import Matcher
from dashgen.metrics.dcgm import usage
from tests.support import alert_cases
from tests.support.alert_cases import Case, series
from tests.support.site import build, default_build, only, rule_groups

RUNBOOK = Runbook(meaning="m", impact="i", diagnose=("d",), remedy="r", source="s")
POWER = usage.POWER.per_device()
NODE_POWER = recorded("test_node:power", POWER.sum("node"), "Each node's draw.")


def alert(when, name="Test", for_="0s"):
    return Alert(name, when, severity="info", summary="{value}", description="d", runbook=RUNBOOK, for_=for_)


def power(*steps, gpu=0):
    labels = {"UUID": f"GPU-{gpu}", "gpu": str(gpu), "Hostname": "n1", "job": "j", "instance": "i"}
    return series("DCGM_FI_DEV_POWER_USAGE", labels, *steps)


def recorded_and_read(site):
    rules = [rule for group in rule_groups(build(site)) for rule in group["rules"]]
    read = {name for rule in rules for name in re.findall(r"\w+:\w+:\w+", str(rule))}
    return {rule["record"] for rule in rules if "record" in rule}, read


@pytest.mark.parametrize(
    "other",
    [
        replace(only("dcgm"), grafana=GrafanaSettings(uid_prefix="9-east")),
        only("dcgm", selector=(Matcher("cluster", "=", "east"),)),
    ],
    ids=["prefix", "selector"],
)
def test_two_sites_share_no_helper_series(other):
    (ours, we_read), (theirs, they_read) = recorded_and_read(only("dcgm")), recorded_and_read(other)
    assert (we_read, they_read) == (ours, theirs)
    assert len(ours) == len(theirs) > 10
    assert ours.isdisjoint(theirs)
    assert all(re.fullmatch(r"[a-z_][\w:]*", name) for name in theirs)


def test_groups_are_within_mimirs_limit_and_each_series_is_recorded_once():
    groups = rule_groups(default_build())
    names = [rule["record"] for group in groups for rule in group["rules"] if "record" in rule]
    assert max(len(group["rules"]) for group in groups) <= 20
    assert len(names) == len(set(names))


def test_series_in_step_share_a_group_and_follow_what_they_read():
    groups = [[rule.get("record") for rule in group["rules"]] for group in rule_groups(default_build())]
    assert max(map(len, groups)) <= 20
    for device, *more in (("dcgm_gpu", "holder_fraction"), ("amd_gpu",), ("ascend_chip",)):
        names = [f"dashgen:{device}:{name}" for name in ("seen", "holders", "holder_utilization", *more)]
        assert [found for group in groups if (found := [name for name in group if name in names])] == [names]
    in_order = [name for group in groups for name in group]
    assert in_order.index("dashgen:amd_partition:holders") < in_order.index("dashgen:amd_gpu:holders")


def test_an_extensions_series_stands_before_its_alert_and_follows_the_threshold():
    hungry = recorded("test_node:hungry", NODE_POWER > Threshold(5000), "Nodes over budget.")
    site = replace(only("dcgm"), alerts={"Test": AlertSettings(threshold=4321)})
    document = build(site, Extension(alerts=(alert(hungry),)), check=True).rules[0]
    own = {rule.get("record", "alert"): rule["expr"] for _, rule in document.rules() if "test_node" in str(rule)}
    assert list(own) == ["dashgen:test_node:power", "dashgen:test_node:hungry", "alert"]
    assert own["dashgen:test_node:hungry"].endswith("> 4321)")


def test_two_series_cannot_share_a_name():
    twin = recorded("test_node:power", POWER.max("node"), "Another.")
    with pytest.raises(DeclarationError, match=r"already declared at .*test_helper_series.py:\d+"):
        build(only("dcgm"), Extension(alerts=(alert(twin > NODE_POWER),)))


def test_a_comparison_with_a_helper_series_keeps_its_left_side():
    text = (POWER > NODE_POWER).render(Context(Site())).text
    assert text.index("DCGM_FI_DEV_POWER_USAGE") < text.index(">") < text.index("test_node:power")


MINUTE = 60
HELD = held("test_gpu:hungry", POWER > 500, POWER, "GPUs that draw much.")
CASES = [
    Case(
        alert(HELD, for_="10m"),
        "a verdict stands while the exporter is silent, and one that has ended does not return",
        [power(600, (4, None), (9, 600), (20, 100), (22, None))],
        {9: [], 10: [{}], 19: [{}], 20: [], 34: []},
    ),
    Case(alert(HELD), "a verdict is held for 15 minutes", [power(600, (5, None))], {18: [{}], 20: []}),
    Case(
        alert(first_seen("test_gpu:first", POWER, "a").equals(5 * MINUTE)),
        "first seen outlasts an absence",
        [power((5, 1), (10, None), (20, 1))],
        {4: [], 5: [{}], 60: [{}]},
    ),
    Case(
        alert(last_seen("test_gpu:last", POWER, "a").equals(9 * MINUTE)),
        "last seen is kept for 25 hours",
        [power(1, (10, None))],
        {9: [{}], 1506: [{}], 1512: []},
        every=3,
    ),
    Case(
        alert(lost_devices(usage.POWER)),
        "lost_devices finds one device, and then all",
        [series("up", {"job": "j", "instance": "i"}, 1), power(1, (10, None)), power(1, (30, None), gpu=1)],
        {9: [], 20: [{"device": "0"}], 50: [{"device": "0"}, {"device": "1"}]},
    ),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.story)
def test_memory(case):
    alert_cases.run(case)
