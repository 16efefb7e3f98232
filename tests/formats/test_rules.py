import json
import re

import pytest

from dashgen.build.dialects import for_google
from dashgen.dsl.site import Matcher
from dashgen.expr.printer import one_line
from dashgen.promql.parse import parse
from dashgen.render.formats.adapting import CannotAdapt
from tests.formats.building import built, default_documents, loaded, promtool, rules_of, with_rules
from tests.support.prometheus import Series, prometheus

RULE_OUTPUTS = ("rules", "rule-files", "vm-rules", "gmp-rules")


def alert(expr, name="A", **more):
    return {"alert": name, "expr": expr, **more}


def google(expr):
    return one_line(for_google(parse(expr).root, {Matcher("cluster", "=", "prod")}, {"errors"}).expr)


@pytest.mark.parametrize("output", RULE_OUTPUTS)
def test_promtool_accepts_every_rule_and_none_is_lost(output, tmp_path):
    documents = default_documents()
    specs = loaded(built(documents, outputs=[output]), output)
    for name, spec in specs.items():
        (tmp_path / name).write_text(json.dumps(spec.get("spec", spec)))
    report = promtool("check", "rules", "--lint-fatal", *tmp_path.iterdir())
    expected = [rule for document in documents.rules for group in document.groups for rule in group["rules"]]
    assert sum(map(int, re.findall(r"(\d+) rules found", report))) == len(expected) > 20
    if output != "gmp-rules":
        assert sorted(map(repr, rules_of(specs.values()))) == sorted(map(repr, expected))


def test_promtool_reads_the_rule_files_as_written(tmp_path):
    for path, text in built(default_documents(), outputs=["rule-files"]).files.items():
        (tmp_path / path.partition("/")[2]).write_text(text, encoding="utf-8")
    assert "dashgen-dcgm.yaml" in promtool("check", "rules", *tmp_path.iterdir())


def test_rules_too_large_for_one_object_are_split():
    rules = [alert(f'x{{a="{"<" * 9000}"}} > {n}', f"A{n}") for n in range(20)]  # 54 KB each as Go writes JSON
    rendered = built(with_rules(*rules), outputs=["rules"])
    objects = loaded(rendered, "rules")
    assert len(objects) >= 5
    assert len({each["metadata"]["name"] for each in objects.values()}) == len(objects)
    assert sorted(rules_of(objects.values()), key=rules.index) == rules
    assert rendered.notes == []


@pytest.mark.parametrize(
    ("expr", "rewritten"),
    [
        ('x{cluster="prod", a="}"} > 1', 'x{a="}"} > 1'),
        ('sum by (cluster) (x{cluster="prod"})', "sum by (cluster) (x)"),
        ("x{a='cluster=\"prod\"'}", r'x{a="cluster=\"prod\""}'),
        ('increase(errors{a=")"}[5m]) > 0', 'clamp_min(delta(errors{a=")"}[5m]), 0) > 0'),
        ("1 / rate(errors[1h30m] offset 1m)", "1 / (clamp_min(delta(errors[1h30m] offset 1m), 0) / 5400)"),
        ("rate((errors >= 0)[5m:1m])", "clamp_min(delta((errors >= 0)[5m:1m]), 0) / 300"),
        ('rate(other{a="errors"}[5m]) # rate(errors', 'rate(other{a="errors"}[5m])'),
    ],
)
def test_rewrites_for_google(expr, rewritten):
    assert google(expr) == rewritten


@pytest.mark.parametrize(
    "expr",
    [
        '{__name__=~"a|b"}',
        '{__name__=~"a"}',
        '{job="x"}',
        '{cluster="prod"}',
        'x{cluster="other"}',
        'x{location=~".+"}',
        "irate(errors[5m])",
        "resets(errors[5m])",
    ],
)
def test_what_google_cannot_evaluate(expr):
    with pytest.raises(CannotAdapt):
        google(expr)


def test_the_rewritten_rate_is_right_and_never_negative():
    steady = Series("errors", {"kind": "steady"}, lambda seconds: 10_000 + 2 * seconds)
    reset = Series("errors", {"kind": "reset"}, lambda seconds: 500 if seconds < -60 else 0)
    with prometheus(series=[steady, reset], span=900) as server:
        assert server.value(google('rate(errors{kind="steady"}[5m])')) == pytest.approx(2)
        assert server.value(google('increase(errors{kind="steady"}[5m])')) == pytest.approx(600)
        assert server.value(google('increase(errors{kind="reset"}[5m])')) == 0


def test_naming_each_metric_keeps_every_series():
    expr = 'sum by (slot) (label_replace({__name__=~"code|code_1|code_2", id!="}"}, "slot", "$1", "__name__", "(.+)"))'
    series = [Series("code", {"id": "0"}, 3), Series("code_1", {"id": "0"}, 4), Series("code_1", {"id": "}"}, 5)]
    assert "__name__" not in google(expr)
    with prometheus(series=series, span=60) as server:
        found = {each["metric"]["slot"]: each["value"][1] for each in server.query(google(expr))}
    assert found == {"code": "3", "code_1": "4"}


def test_google_gets_what_it_can_take_and_the_rest_is_named():
    documents = with_rules(
        alert('{job="x"} > 0', "Nameless"),
        alert('x{cluster="prod"} > 0', "Scoped", labels={"location": "hall", "team": "hw"}),
        alert("increase(slurm_scheduler_jobs_failed[5m]) > 0", "Mistyped"),
    )
    rendered = built(documents, outputs=["gmp-rules"], catalogs={"slurm": {"selector": 'cluster="prod"'}})
    [made] = loaded(rendered, "gmp-rules").values()
    assert "namespace" not in made["metadata"]
    assert rules_of([made]) == [
        alert("x > 0", "Scoped", labels={"team": "hw"}),
        alert("clamp_min(delta(slurm_scheduler_jobs_failed[5m]), 0) > 0", "Mistyped"),
    ]
    assert [note.split(": ")[1] for note in rendered.notes] == [
        "left out Nameless",
        "rewrote Scoped",
        "rewrote Mistyped",
        "rewrote Scoped",
    ]


def test_an_object_with_no_rule_left_is_not_written():
    rendered = built(with_rules(alert("histogram_count(x) > 0")), outputs=["vm-rules"])
    assert rendered.files == {}
    assert rendered.notes == ["vm-rules: left out A: VictoriaMetrics 1.79 has no histogram_count()"]
