"""Lint refuses the rule files that promtool refuses."""

import subprocess

import pytest

from tests.lint.samples import indented, kinds


def file(rule="alert: A", group="name: g"):
    return f"groups:\n- rules:\n  - expr: up == 0\n{indented(rule, 4)}{indented(group, 2)}"


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (file("alert: A\nfor: 1h30m\nlabels: {a: 1}", "name: g\ninterval: 30s\nlimit: 5"), ""),
        (file("record: a:b\nlabels:"), ""),
        (file("alert: A\nalert: B"), "repeated, first on line 4"),
        (file("alert: A\nlabels: {a: b, a: c}"), "repeated"),
        (file("alert: A\nfor: 5 min"), "no duration"),
        (file("alert: A\nfor: 300"), "no duration"),
        (file(group="name: g\ninterval: 1.5m"), "no duration"),
        (file(group="name: g\nlimit: few"), "limit"),
        (file("alert: A\nseverity: page"), "unknown"),
        (file(group="name: g\nintervall: 1m"), "unknown"),
        (file(group="interval: 1m"), "no name"),
        (file("alert: A\nrecord: b"), "exactly one"),
        (file("record: a\nfor: 5m"), "cannot have for"),
        (file("record: a\nannotations: {a: b}"), "cannot have annotations"),
        (file("alert: A\nlabels: [a]"), "must map"),
    ],
)
def test_lint_and_promtool_agree(found, tmp_path, content, says):
    findings = found(content)
    promtool = subprocess.run(["promtool", "check", "rules", tmp_path / "file.yaml"], capture_output=True)
    assert bool(promtool.returncode) == bool(says)
    assert kinds(findings) == [("rule-format", "error")] * bool(says)
    assert all(says in finding["reason"] for finding in findings)


@pytest.mark.parametrize(
    "content",
    [
        file(group="name: g\npartial_response_strategy: warn"),
        file("alert: A\nfor: 1.5h", "name: g\nconcurrency: 2"),
        file("alert: A\nfor: ${WAIT}"),
        "values:\n" + indented(file("alert: A\nenabled: true"), 2),
    ],
)
def test_other_rulers_and_templates_have_more_keys(found, content):
    assert found(content) == []


def test_a_rule_file_inside_a_config_map_is_checked_at_its_lines(found):
    content = "kind: ConfigMap\ndata:\n  a.yaml: |\n" + indented(file("alert: A\nalert: B\nfro: 1m"), 4)
    assert [finding["line"] for finding in found(content)] == [8, 9]
