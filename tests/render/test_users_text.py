"""What a user writes stays text in PromQL, templates and Markdown."""

from dataclasses import replace

import pytest

from dashgen import Alert, Runbook, Threshold, raw, units
from dashgen.dsl.lowered import Context
from dashgen.dsl.site import AlertSettings, Matcher, Site
from dashgen.metrics.dcgm import EXPORTER, usage
from dashgen.render.runbook import render_runbook
from tests.support.alert_cases import fires, run, series
from tests.support.site import only

BOOK = Runbook(meaning="m", impact="i", diagnose=("echo '```'",), remedy="r", source="s")
AWKWARD = ['a"b\\c', "{{ $labels.node }}", "{{{", "x{", "}} {{ end }}", "a|b.*(", "é😀", "`*_<b>"]


def hot(summary="Hot."):
    when = usage.TEMPERATURE.per_device() > Threshold(85)
    return Alert("Hot", when, severity="info", summary=summary, description="Over {threshold}.", runbook=BOOK)


@pytest.mark.parametrize("text", AWKWARD)
def test_labels_selectors_and_model_names(text):
    own = AlertSettings(labels={"team": text}, models={text: 50})
    site = replace(only("dcgm", selector=(Matcher("job", "=", text),)), alerts={"Hot": own})
    gpus = [
        series("DCGM_FI_DEV_GPU_TEMP", {"job": text, "UUID": uuid, "gpu": uuid, "modelName": model}, 60)
        for uuid, model in (("0", text), ("1", "a"))
    ]
    run(fires(hot(), text, gpus, {"team": text, "device": "0"}, at=6, site=site, says="Over 50 °C"))


def test_braces_in_a_summary():
    gpu = series("DCGM_FI_DEV_GPU_TEMP", {"UUID": "u", "gpu": "3"}, 90)
    run(fires(hot("{{ boom }} on {device}"), "braces", [gpu], {}, at=6, says="{{ boom }} on 3"))


def test_markdown():
    runbook = render_runbook(hot(), "up", Site(alerts={"Hot": AlertSettings(models={"*A*<b>": 50})}))
    assert "\\*A\\*\\<b\\>: 50 °C" in runbook
    assert "````sh\necho '```'\n````" in runbook


@pytest.mark.parametrize(
    ("written", "unscoped", "scoped"),
    [
        ("x{<scope>}", "x{}", 'x{job="j"}'),
        ('x{<scope>, a="b"}', 'x{a="b"}', 'x{job="j", a="b"}'),
        ('x{a="b", <scope>}', 'x{a="b"}', 'x{a="b", job="j"}'),
    ],
)
def test_the_scope_placeholder(written, unscoped, scoped):
    query = raw(written, units.NONE, exporter=EXPORTER)
    assert query.render(Context(Site())).text == unscoped
    assert query.render(Context(only("dcgm", selector=(Matcher("job", "=", "j"),)))).text == scoped
