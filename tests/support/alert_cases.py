"""promtool tests for alerts. Each tests/rules/cases_*.py lists CASES, and tests/rules/test_alerts.py runs them."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from dashgen.build.load import assemble
from dashgen.dsl.lowered import Context
from dashgen.dsl.site import Site
from dashgen.expr.text import quoted
from dashgen.render.rules import RuleRenderer

_IN_MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None  # promtool syncs a database to disk
_ALERT_OF = assemble(Site()).alert_of


def series(name, labels, *steps, stale=True):
    """One sample a minute. A step is a value or a function of the minute, or `(minute, value)` from then on.

    None is a scrape that lacks the series. An exporter that sets its own timestamps gets no `stale` markers.
    """
    changes = [step if isinstance(step, tuple) else (0, step) for step in steps]
    listed = ", ".join(f"{key}={quoted(value)}" for key, value in labels.items() if value != "")
    return _Series(f"{name}{{{listed}}}", changes, stale)


@dataclass(frozen=True)
class _Series:
    selector: str
    changes: list
    stale: bool

    def input(self, minutes):
        values, live = [], False
        for minute in range(minutes + 1):
            value = next((value for start, value in reversed(self.changes) if start <= minute), None)
            value = value(minute) if callable(value) else value
            values.append(str(value) if value is not None else "stale" if live and self.stale else "_")
            live = value is not None
        return {"series": self.selector, "values": " ".join(values)}


@dataclass(frozen=True)
class Case:
    """`expect` lists, for each minute named, the firing alerts by some of their labels. "" is an absent label.

    A case with no alert at any of its minutes is a quiet one, and must not have fired in between either.
    """

    alert: object
    story: str
    series: list
    expect: dict
    site: Site = field(default_factory=Site)
    says: str = ""  # must be in the summary or description of an alert at the first minute that has one
    helpers: bool = True  # whether the helper series are recorded
    every: int = 1  # minutes between evaluations; more keeps a long case quick

    @property
    def fires(self):
        return any(self.expect.values())

    @property
    def id(self):
        return f"{self.alert.name}: {self.story}"


def fires(alert, story, series, labels, at=45, **more):
    return Case(alert, story, series, {at: labels if isinstance(labels, list) else [labels]}, **more)


def quiet(alert, story, series, until=45, **more):
    return Case(alert, story, series, {until: []}, **more)


def run(case):
    firing = f'ALERTS{{alertname="{case.alert.name}", alertstate="firing"}}'
    last = max(case.expect)
    checks = [] if case.fires else [_count(f"count_over_time({firing}[{last + 1}m])", last, 0)]
    for minute, alerts in case.expect.items():
        checks.append(_count(firing, minute, len(alerts)))
        for labels in alerts:
            matchers = "".join(f", {key}={quoted(value)}" for key, value in labels.items())
            checks.append(_count(firing[:-1] + matchers + "}", minute, alerts.count(labels)))
    if not case.fires:
        done = _promtool(case, {"promql_expr_test": checks})
        assert done.returncode == 0, done.stdout + done.stderr
        return
    # Expecting no alert makes promtool print the real ones, with their templates filled in.
    minute = next(minute for minute, alerts in case.expect.items() if alerts)
    no_alert = [{"eval_time": f"{minute}m", "alertname": case.alert.name}]
    done = _promtool(case, {"promql_expr_test": checks, "alert_rule_test": no_alert})
    assert not re.search(r"^\s*(expr|rule): ", done.stderr, re.MULTILINE), done.stderr
    texts = " ".join(re.findall(r'(?:summary|description)="((?:[^"\\]|\\.)*)"', done.stderr))
    assert texts, done.stderr
    assert not re.search(r"<no value>|error expanding|%!", texts), texts
    assert case.says in texts, texts


def _count(expr, minute, expected):
    return {
        "expr": f"count({expr}) or vector(0)",
        "eval_time": f"{minute}m",
        "exp_samples": [{"labels": "{}", "value": expected}],
    }


def _promtool(case, checks):
    documents = RuleRenderer(Context(case.site, alert_of=_ALERT_OF)).files([case.alert], {})
    in_order = sorted(
        (rule for document in documents for _, rule in document.rules()), key=lambda rule: "alert" in rule
    )
    test = {"interval": "1m", "input_series": [each.input(max(case.expect)) for each in case.series], **checks}
    return promtool_test(in_order if case.helpers else in_order[-1:], test, f"{case.every}m")


def promtool_test(in_order, test, interval):
    rules = {"groups": [{"name": "test", "rules": in_order}]}
    with tempfile.TemporaryDirectory(dir=_IN_MEMORY) as folder:
        Path(folder, "rules.json").write_text(json.dumps(rules, ensure_ascii=False), encoding="utf-8")
        Path(folder, "test.json").write_text(
            json.dumps(
                {"rule_files": ["rules.json"], "evaluation_interval": interval, "tests": [test]},
                ensure_ascii=False,
            ),
            encoding="utf-8",
        )
        lean = os.environ | {"TMPDIR": folder, "GOGC": "400", "GOMAXPROCS": "1"}
        return subprocess.run(
            ["promtool", "test", "rules", "test.json"], cwd=folder, env=lean, capture_output=True, text=True
        )
