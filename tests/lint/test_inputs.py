"""Every kind of file, with the line of each finding."""

import base64
import gzip
import io
import json
import shlex

import pytest
import yaml

from tests.lint.samples import MISSPELT, RULES, dashboard, indented, kinds, panel
from tests.support.shared import ROOT

BOARD = dashboard(MISSPELT)
PACKED = base64.b64encode(gzip.compress(json.dumps(BOARD).encode())).decode()
SHAPES = {
    "plain.json": BOARD,
    "api.json": {"meta": {"slug": "d"}, "dashboard": BOARD},
    "list.json": [BOARD],
    "rows.json": {"rows": [{"panels": [panel(MISSPELT, type="graph")]}]},
    "collapsed.json": {"panels": [{"type": "row", "collapsed": True, "panels": [panel(MISSPELT)]}]},
    "panel.json": panel(MISSPELT),
    "variable.json": {"panels": [], "templating": {"list": [{"query": {"query": f"label_values({MISSPELT}, gpu)"}}]}},
    "annotation.json": {"panels": [], "annotations": {"list": [{"name": "a", "expr": MISSPELT}]}},
    "one-line.json": json.dumps(BOARD),
    "gpu.rules": RULES,
    "no-ending": RULES,
    "resource.yaml": "kind: Service\n---\nkind: PrometheusRule\nspec:\n" + indented(RULES, 2),
    "helm-values.yaml": "additionalPrometheusRulesMap:\n  gpu:\n" + indented(RULES, 4),
    "rules-map.yaml": "kind: ConfigMap\ndata:\n  alerts: |\n" + indented(RULES, 4),
    "board-map.yaml": "kind: List\nitems:\n- kind: ConfigMap\n  data:\n    d.json: |-\n\n" + indented(BOARD, 6),
    "board-map.json": {"kind": "ConfigMap", "data": {"d.json": json.dumps(BOARD, indent=2)}},
    "operator.yaml": "kind: GrafanaDashboard\nspec:\n  json: |\n" + indented(BOARD, 4),
    "packed.yaml": f"kind: GrafanaDashboard\nspec:\n  gzipJson: {PACKED} # {MISSPELT}\n",
    "merge.yaml": f"base: &b\n  expr: {MISSPELT} > 1\ngroups:\n- name: g\n  rules:\n  - <<: *b\n    alert: A\n",
}


@pytest.mark.parametrize("name", SHAPES)
def test_the_query_is_found_at_its_line(found, tmp_path, name):
    (finding,) = found(SHAPES[name], name=name)
    lines = (tmp_path / name).read_text("utf-8").splitlines()
    assert (finding["file"], finding["check"]) == (name, "unknown-metric")
    assert [finding["line"]] == [number for number, line in enumerate(lines, 1) if MISSPELT in line]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("name", ["gpu.rules", "plain.json"])
def test_a_file_saved_on_windows_gives_the_same_findings(found, name, encoding):
    text = RULES if name == "gpu.rules" else json.dumps(BOARD, indent=2)
    assert found(text.replace("\n", "\r\n").encode(encoding), name=name) == found(text, name=name) != []


def test_a_folder_is_searched_and_its_other_files_are_passed_over(run_lint):
    others = {"a/tsconfig.json": "{ // a comment\n}", "a/empty.yaml": "", "a/.git/x.yaml": RULES, "a/notes.md": RULES}
    status, printed = run_lint({"a/b/gpu.yml": RULES, **others}, "a", "a/b/gpu.yml")
    assert status == 1
    assert printed.startswith(
        f'a/b/gpu.yml:5: error: alert "Hot": there is no metric {MISSPELT} [unknown-metric]\n'
        f"  query: {MISSPELT} > 85\n"
        "  fix: did you mean DCGM_FI_DEV_GPU_TEMP?\n"
        "Checked 1 query in 0 dashboards and 1 rule set: 1 error, 0 warnings.\n"
    )


def test_a_broken_rule_file_in_a_folder_is_an_error(run_lint):
    status, printed = run_lint({"a/gpu.yml": RULES.replace("        expr", "\texpr")}, "a")
    assert status == 1
    assert printed.startswith("a/gpu.yml:5: error: file: a tab indents this line")


def test_a_helm_template_is_a_warning(found):
    assert kinds(found("{{- if .Values.rules }}\n" + RULES + "{{- end }}\n")) == [("input", "warning")]


def test_standard_input(run_lint, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(RULES.encode())))
    assert run_lint({}, "-")[1].startswith("-:5: error")


def test_github_annotations_keep_other_peoples_text_in_its_place(run_lint):
    content = json.dumps(dashboard(MISSPELT, title="50%\n::error::x"))
    _, printed = run_lint({"a,b.json": content}, "--github", "a,b.json")
    annotation, _ = printed.splitlines()
    assert annotation.startswith('::error file=a%2Cb.json,line=1,title=dashgen unknown-metric::panel "50%25\\n::error')
    assert annotation.endswith("%0Afix: did you mean DCGM_FI_DEV_GPU_TEMP?")


def test_checks_are_silenced_by_id(found):
    comment = "# dashgen: ignore rate, unknown-metric"
    assert found(RULES, "--ignore", "rate,unknown-metric") == []
    assert found(RULES.replace("> 85", f"> 85  {comment}")) == []
    assert found(RULES.replace("        expr", f"        {comment}\n        expr")) == []
    assert found(RULES, "--ignore", "rate") != []
    assert found(RULES.replace("> 85", "> 85  # dashgen: ignore rate")) != []
    both = {"panels": [panel(f"{MISSPELT} {comment}"), panel(MISSPELT, title="Other")]}
    assert [finding["subject"] for finding in found(json.dumps(both))] == ['panel "Other"']


@pytest.mark.parametrize(
    ("arguments", "says"),
    [(["absent"], "no such file"), (["a"], "no dashboard or rule"), (["a", "--ignore", "rat"], "did you mean 'rate'?")],
)
def test_bad_usage(run_lint, arguments, says):
    status, printed = run_lint({"a/other.yaml": "a: b"}, *arguments)
    assert status == 2
    assert says in printed


def test_the_hook_fails_on_a_mistake_and_not_on_unrelated_files(run_lint):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
    program, command, *options = shlex.split(hook["entry"])
    assert (program, command) == ("dashgen", "lint")
    assert run_lint({"tsconfig.json": "{ // a comment\n}"}, *options, "tsconfig.json")[0] == 0
    assert run_lint({}, "tsconfig.json")[0] == 1
    assert run_lint({"gpu.yaml": RULES}, *options, "tsconfig.json", "gpu.yaml")[0] == 1


def test_what_is_skipped_in_a_folder_is_named(run_lint, tmp_path):
    files = {"in/a.yaml": RULES, "in/b.txt": "", "in/c.json": "{}", "in/d.json": "{", "in/.e/f.yaml": RULES}
    run_lint(files | {"other/g.yaml": RULES}, "in")
    (tmp_path / "in/linked").symlink_to("../other")
    (tmp_path / "in/gone.yaml").symlink_to("nowhere")
    assert [line for line in run_lint({}, "in")[1].splitlines() if line.startswith("Skipped")] == [
        "Skipped (a broken link): in/gone.yaml",
        "Skipped (a link to a folder, which is read only if named): in/linked",
        "Skipped (hidden or node_modules): in/.e",
        "Skipped (no dashboard or rule): in/c.json",
        "Skipped (not .json, .yaml, .yml or .rules): in/b.txt",
        "Skipped (not valid JSON or YAML): in/d.json",
    ]


def test_a_long_list_of_skipped_files_is_cut_unless_asked_for(run_lint):
    files = {f"{number:02}.md": "" for number in range(12)}
    assert "09.md and 2 more" in run_lint(files, ".")[1]
    assert "10.md, 11.md" in run_lint({}, ".", "--list-skipped")[1]
