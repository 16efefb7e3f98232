"""The settings for alerts, against the built-in catalogs."""

import re
from pathlib import Path

import pytest

from dashgen.build.builtin import BUILT_IN
from dashgen.build.load import known_to
from dashgen.dsl.errors import UsageError
from dashgen.settings.read import parse_settings
from tests.formats.building import built

KNOWN = known_to(BUILT_IN)


def read(text):
    settings = parse_settings(text.encode(), Path("s.yaml"))
    return settings.warnings(settings.site(KNOWN), KNOWN)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("alerts: {NPUFaultCode: {labels: {code: HW-17}}}", "NPUFaultCode sets the label 'code' itself"),
        ("alert_labels: {xid: a}", "sets the label 'xid' itself"),
        ("alert_labels: {cluster: eu}", "dashgen sets the label 'cluster'"),
        ("{teams: {a: [a]}, alerts: {GPUAllocatedButIdle: {labels: {team: b}}}}", "from its workload"),
        ("{teams: {a: [a]}, keep_labels: [team]}", "the label that `teams` sets"),
        ("{catalogs: {dcgm: {}}, kubernetes: {team_label: team}}", "add kubernetes: {} under 'catalogs'"),
        ("{catalogs: {dcgm: {}}, kubernetes: {quiet_cordoned: true}}", "add kubernetes: {} under 'catalogs'"),
        ("keep_labels: [inf]", "reserved word"),
        ("cluster_label: NaN", "reserved word"),
        ("catalogs: {dcgm: {node_label: without}}", "reserved word"),
        ("catalogs: {dcgm: {selector: 'inf=\"a\"'}}", "reserved word"),
        ("catalogs: {dcgm: {selector: 'job=~\"\\\\p{Foo}\"'}}", "unknown character class"),
        ("exclude: ['namspace=\"dev\"']", "no alert has; did you mean 'namespace'?"),
        ("exclude: ['team=\"a\"']", "no alert has"),
        ('exclude: [\'xid="13", quota_name="a"\']', "no alert has together"),
        ("exclude: ['']", "would exclude everything"),
        ("exclude: ['alertname=\"GPUTempHigh\"']", "did you mean 'GPUTemperatureHigh'?"),
        ("exclude: ['alertname=~\"GPU*\"']", "which no alert has"),
        ("exclude: ['catalog=\"dgcm\"']", "did you mean 'dcgm'?"),
        ("exclude: ['severity=\"crit\"']", "did you mean 'critical'?"),
        ("exclude: ['severity!~\"warning|crit\"']", "did you mean 'critical'?"),
        ("alerts: {GPULost: {exclude: ['severity!=\"crit\"']}}", "did you mean 'critical'?"),
        ("{teams: {vision: [v]}, exclude: ['team=\"vison\"']}", "did you mean 'vision'?"),
        ("exclude: ['namespace=~\"sandbox-*\"']", "write sandbox-.*"),
        ("exclude: ['namespace=~\"dev|sandbox-*\"']", "write sandbox-.*"),
        ("exclude: [dev]", "is not a selector"),
        ("exclude: 'namespace=\"dev\"'", "is not a list"),
        ("alerts: {GPULost: {exclude: ['namespace=\"dev\"']}}", "this alert does not have"),
        ("alerts: {GPULost: {clusters: {eu: 1}}}", "has no threshold"),
        ("alerts: {GPUAllocatedButIdle: {clusters: {eu: 5}}}", "write 0.05"),
        ("{outputs: [gmp-rules], alerts: {GPUTemperatureHigh: {clusters: {eu: 80}}}}", "a file of its own"),
        ("alerts: {GPULost: {runbook_url: wiki/page}}", "is not a URL"),
        ("teams: {a: ['cv-*']}", "write cv-.*"),
        ("teams: {a: ['(']}", "is not a name or a regex"),
        ("teams: {a: ['x, y']}", "list each alone"),
        ("teams: {a: ['cv-.*'], b: [cv-1]}", "also belongs to the team a"),
        ("teams: {a: []}", "is not a list of 1 to 500"),
        ("teams: {'a$1': [a]}", "is not a team's name"),
        ("catalogs: {dcgm: {xids: {92: fatl}}}", "did you mean 'fatal'?"),
        ("catalogs: {dcgm: {xids: {0: fatal}}}", "is not an XID code"),
        ("catalogs: {neuron: {xids: {92: fatal}}}", "it belongs under dcgm"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(UsageError, match=rf"^s.yaml:1:\d+: .*{re.escape(words)}"):
        read(text)


@pytest.mark.parametrize(
    ("settings", "selector"),
    [
        ("teams: {a: [a]}", 'team=""'),
        ("teams: {a: [a]}, alert_labels: {team: ops}", 'team=~"a|ops"'),
        ("teams: {a: [a]}, alerts: {GPULost: {labels: {team: hw}}}", 'team="hw"'),
        ("teams: {a: [a]}, kubernetes: {team_label: team}", 'team="any"'),
        ("keep_labels: [team], alerts: {GPULost: {labels: {team: hw}}}", 'team="any"'),
        ("outputs: [rules]", 'alertname=~"GPU(Lost|Xid.*)", severity!="critical", namespace=~"sandbox-.*"'),
    ],
)
def test_an_exclusion_may_name_any_value_that_an_alert_can_have(settings, selector):
    assert read(f"{{{settings}, exclude: ['{selector}']}}") == ()


def test_no_alert_takes_a_fixed_value_for_a_label_of_its_own():
    pairs = [(name, label) for name, alert in KNOWN.alerts.items() for label in alert.labels]
    assert ("GPUXidFatal", "xid") in pairs
    for name, label in pairs:
        with pytest.raises(UsageError, match="itself"):
            read(f"alerts: {{{name}: {{labels: {{{label}: a}}}}}}")


def test_a_label_that_only_other_alerts_set_is_free():
    assert read("{catalogs: {neuron: {}}, alert_labels: {xid: a}, alerts: {GPULost: {labels: {code: a}}}}") == ()


@pytest.mark.parametrize(
    ("catalog", "fix"),
    [
        ("dcgm: {selector: 'exported_namespace!=\"dev\"'}", 'namespace="dev"'),
        ("dcgm: {selector: 'namespace!~\"dev.*\"'}", 'namespace=~"dev.*"'),
        ("ascend: {selector: 'pod_name=\"a\"'}", 'pod!="a"'),
        ('dcgm: {selector: \'job="a", namespace="monitoring"\'}', ""),
        ("dcgm: {selector: 'namespace=\"gpus\"', label_scheme: exported}", ""),
        ("slurm: {selector: 'namespace=\"tenant\"'}", ""),
    ],
)
def test_a_selector_on_workloads_gets_a_warning_with_exclude_as_the_fix(catalog, fix):
    warnings = read(f"catalogs: {{{catalog}}}")
    assert [f"exclude: ['{fix}']" in warning for warning in warnings] == [True] * bool(fix)


@pytest.mark.filterwarnings("error")
def test_a_posix_class_builds_quietly():
    catalogs = {"neuron": {"selector": 'job=~"[[:alpha:]-]+"'}}
    assert built(catalogs=catalogs, outputs=["rule-files", "scrape-configs"]).notes == []
