import contextlib
import random

import pytest

from dashgen.build.load import load
from dashgen.dsl.errors import UsageError
from tests.settings.reading import refusal, site
from tests.settings.test_values import FULL


def hot(body):
    return f"alerts:\n  GPUTemperatureHigh:\n    {body}"


def dcgm(body):
    return f"catalogs:\n  dcgm:\n    {body}"


@pytest.mark.parametrize(
    ("content", "place", "words"),
    [
        ("catalog: {}", "1:1", "unknown key 'catalog'; did you mean 'catalogs'?"),
        (hot("treshold: 3"), "3:5", "unknown key 'treshold'; did you mean 'threshold'?"),
        ("grafana:\n  outputs: [rules]", "2:3", "belongs at the top level"),
        ("alerts:\n  GpuTempHigh: {}", "2:3", "unknown alert 'GpuTempHigh'; did you mean 'GPUTemperatureHigh'?"),
        ("catalogs: {nvidia: {}}", "1:12", "unknown catalog 'nvidia'; choose from dcgm, slurm"),
        ("catalogs: [dcgm]", "1:11", "such as dcgm: {}"),
        ("catalogs: {}", "1:11", "one or more catalogs"),
        ("outputs: [rules, dashbords]", "1:18", "'dashbords' is no output; did you mean 'dashboards'?"),
        ("outputs: rules", "1:10", "'rules' is not a list"),
        ("cluster_label: a\ncluster_label: b", "2:1", "duplicate key 'cluster_label', first on line 1"),
        ("cluster_label: k8s-cluster", "1:16", "'k8s-cluster' is not a label name"),
        ('cluster_label: "a\\n"', "1:16", "control character"),
        ("cluster_label: node", "1:16", "'node' has another meaning"),
        ("cluster_label:", "1:15", "an empty value is not a label name"),
        ("keep_labels: [rack, pod]", "1:21", "'pod' is a label that dashgen sets"),
        ("keep_labels: [dc]\ncluster_label: dc", "1:15", "'dc' is a label that dashgen sets"),
        ("keep_labels: [__name__]", "1:15", "'__name__' is not a label name"),
        (hot("for: 5 min"), "3:10", "alerts.GPUTemperatureHigh.for: '5 min' is not a duration"),
        (hot("for: 1.5h"), "3:10", "'1.5h' is not a duration"),
        (hot("for: 300"), "3:10", "'300' is not a duration"),
        (hot("for: 300y"), "3:10", "'300y' is longer"),
        (hot("threshold: 83,5"), "3:16", "'83,5' is not a plain number"),
        (hot("threshold: .nan"), "3:16", "'.nan' is not a plain number"),
        (hot("threshold: 1e999"), "3:16", "'1e999' is not a plain number"),
        (hot("threshold: true"), "3:16", "'true' is not a plain number"),
        (hot("threshold: 1:30"), "3:16", "'1:30' is not a plain number"),
        (hot("models: {T4: hot}"), "3:18", "'hot' is not a plain number"),
        (hot("severity: warn"), "3:15", "'warn' is not allowed; did you mean 'warning'?"),
        (hot("enabled: nope"), "3:14", "'nope' is not true or false"),
        (hot("labels: {my-team: a}"), "3:14", "'my-team' is not a label name"),
        (hot("labels: {severity: a}"), "3:14", "use the key 'severity'"),
        (hot("labels: {node: a}"), "3:14", "dashgen sets the label 'node'"),
        ("alerts: {GPUAllocatedButIdle: {threshold: 90}}", "1:43", "is a share, so write 0.9 for 90%"),
        ("alerts: {GPUAllocatedButIdle: {threshold: -1}}", "1:43", "'-1' is below 0"),
        ("alerts: {GPUAllocatedButIdle: {models: {T4: 1}}}", "1:32", "no threshold per device model"),
        ("alerts: {GPULost: {threshold: 1}}", "1:31", "this alert has no threshold"),
        (dcgm("selector: job=dcgm"), "3:15", "'job=dcgm' is not a selector"),
        (dcgm('selector: {job="x"}'), "3:15", "label matchers in quotes"),
        (dcgm('selector: job=~"("'), "3:15", "is not a selector"),
        (dcgm('selector: job="$job"'), "3:15", "'$job', which Grafana would replace"),
        (dcgm('selector: job="[[node]]"'), "3:15", "Grafana would replace"),
        (dcgm('selector: job="a",job="b"'), "3:15", "can match nothing"),
        (dcgm('selector: __name__="a"'), "3:15", "names a metric"),
        (dcgm("version: latest"), "3:14", "'latest' is not a version"),
        (dcgm("label_scheme: export"), "3:19", "did you mean 'exported'?"),
        (dcgm("node_label: cluster"), "3:17", "'cluster' has another meaning"),
        ("kubernetes: {namespace: My_NS}", "1:25", "'My_NS' is not a Kubernetes namespace"),
        ("kubernetes: {labels: {a: b c}}", "1:26", "'b c' is not a Kubernetes label value"),
        (f"kubernetes: {{labels: {{a: {'x' * 64}}}}}", "1:26", "is not a Kubernetes label value"),
        ("kubernetes: {labels: {a/b/c: d}}", "1:23", "'a/b/c' is not a Kubernetes key"),
        ("grafana: {url: grafana.local}", "1:16", "'grafana.local' is not a URL"),
        ("grafana: {folder: ../x}", "1:19", "'../x' is not a folder"),
        ("grafana: {org_id: 1.5}", "1:19", "'1.5' is not an organisation"),
        ("scrape: {dcgm: {interval: 5m}}", "1:27", "'5m' is not whole seconds from 1s to 1m"),
        ("scrape: {dcgm: {hosts: ['a:9400']}}", "1:25", "'a:9400' is not a host name or address without a port"),
        ("grafana:\n\tfolder: x", "2:1", "a tab indents this line"),
        ("grafana:\n  url:\xa0x\n  folder:\xa0y: z", "3:12", "no-break space"),
        ("grafana:\n  url:\xa0x\n  folder: y", "2:7", "no-break space"),
        ("a: [1", "2:1", "not valid YAML"),
        ("- a", "1:1", "is not a mapping of settings"),
        ("cluster_label: !env X", "1:16", "the YAML tag '!env'"),
        ("cluster_label: a\n---\ncluster_label: b", "3:1", "a second YAML document"),
        ("a: &a [*a]", "1:8", "no finished anchor"),
        ("grafana: {folder: Zürich}".encode("cp1252"), "1:19", "save the file as UTF-8"),
        (b"a: 1\nb: \x01", "2:4", "is not allowed in YAML"),
    ],
)
def test_a_refusal_names_the_place_and_the_value(content, place, words):
    message = refusal(content)
    assert message.startswith(f"s.yaml:{place}: ")
    assert words in message


def test_all_problems_are_shown_in_the_order_of_the_file():
    lines = refusal("outputs: 1\ncost: 2\ncluster_label: 3").splitlines()
    assert [line.split(":")[1] for line in lines] == ["1", "2", "3"]


@pytest.mark.parametrize(
    "content",
    [
        "grafana: {url: 'https://me:hunter2@example.com'}",
        "grafana: {url: 'me:hunter2@example.com'}",
        "grafana: 'https://me:hunter2@example.com'",
        "runbook_url: https://example.com/?token=hunter2",
        "grafana: {token: hunter2}",
        "grafana: {token: 'hunter2}",
    ],
)
def test_secrets_are_not_quoted(content):
    assert "hunter2" not in refusal(content)


def test_limits():
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
    assert "50,000 values" in refusal(bomb)
    assert "4 MB" in refusal(f"a: &a {'x' * 500_000}\nb: [{'*a, ' * 20}]")
    assert "20 levels" in refusal("a: " + "[" * 100_000)
    assert "limit of 1 MB" in refusal("#" * (2**20 + 1))
    assert len(refusal("".join(f"k{n}: 1\n" for n in range(5000))).splitlines()) == 20
    assert len(refusal(f"cluster_label: {'-' * 100_000}")) < 300


def test_damaged_files_never_crash():
    chance = random.Random(1)
    pieces = [*"{}[]:,-'\"\n #&*!|>?", "", "~", "<<", "\\", "1", "[]", "{}"]
    accepted = 0
    for _ in range(600):
        start = chance.randrange(len(FULL))
        with contextlib.suppress(UsageError):
            site(FULL[:start] + chance.choice(pieces) + FULL[start + chance.randrange(12) :])
            accepted += 1
    assert 0 < accepted < 600


def test_a_wait_that_outlasts_the_event_is_refused(tmp_path):
    (tmp_path / "dashgen.yaml").write_text("alerts:\n  GPUXidError: {for: 45m}\n")
    with pytest.raises(UsageError, match=r"dashgen.yaml:2:.*45m.*never fire"):
        load(tmp_path / "dashgen.yaml")
