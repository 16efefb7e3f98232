"""For each check: planted faults, each beside a twin that differs only by being right."""

from typing import NamedTuple

from dashgen.dsl import units
from dashgen.dsl.site import CatalogSettings, Matcher, Site
from tests.checks.samples import alert, board, rule


class Fault(NamedTuple):
    says: str
    planted: list
    twin: list


def twins(says, make, wrong, right):
    return Fault(says, make(wrong), make(right))


def link(url):
    return board("max by (cluster, Host) (acme_busy)", defaults={"links": [{"title": "Node", "url": url}]})


def table(unit):
    queries = [{"refId": "A", "expr": "acme_busy"}, {"refId": "B", "expr": "acme_used"}]
    return board(
        type="table",
        unit="percent",
        targets=[query | {"format": "table"} for query in queries],
        transformations=[{"id": "organize", "options": {"renameByName": {"Value #B": "Used"}}}],
        overrides=[{"matcher": {"id": "byName", "options": "Used"}, "properties": [{"id": "unit", "value": unit}]}],
    )


def steps(value):
    thresholds = {"mode": "absolute", "steps": [{"color": "green", "value": None}, {"color": "red", "value": value}]}
    return board("acme_active", unit="percentunit", defaults={"thresholds": thresholds})


def two_panels(**second):
    (first,) = board()[0].model["panels"]
    return board(model={"panels": [first, first | {"id": 2, "title": "Other"} | second]})


def annotated(title):
    entry = {"name": "Faults", "expr": "max by (cluster, code) (acme_fault)", "titleFormat": title}
    return board(model={"annotations": {"list": [entry]}})


RECORDED = rule("r", record="node:accelerator_busy:avg", expr="avg by (cluster, Host) (acme_busy) * 0.01")
SCOPED = [Site(catalogs={"acme": CatalogSettings(selector=(Matcher("job", "=", "acme"),))})]
CLUSTERS = {"cluster": "label_values(acme_busy, cluster)"}
PER_NODE = "max by (cluster, Host) (acme_busy)"

FAULTS = {
    "syntax": [
        twins("parentheses", board, "max(acme_busy", "max(acme_busy)"),
        twins("2.42", board, "limitk(1, acme_busy)", "topk(1, acme_busy)"),
        twins("regex", board, *(f'label_replace(acme_busy, "a", "$1", "Host", "{r}")' for r in ("(.+", "(.+)"))),
        twins("only Grafana", alert, *(f"rate(acme_throttled[{w}]) > 5" for w in ("$__rate_interval", "5m"))),
        twins("variable", lambda q: board(variables={"v": q}), "query_result(up{)", "query_result(up{})"),
    ],
    "unknown-metric": [
        twins("did you mean acme_throttled?", board, "acme_throtled", "acme_throttled"),
        twins("not in the acme catalog", board, "acme_fans", "other_fans"),
        twins("did you mean acme_power_watts?", board, "acme_power_wats", "acme_power_watt"),
        twins("is a label", board, "acme_driver", 'acme_busy{acme_driver="1"}'),
        twins("acme_busy?", board, '{__name__=~"acme_active|acme_bussy"}', '{__name__=~"acme_active|acme_busy"}'),
        twins("busy:avg?", lambda q: board(q) + RECORDED, "node:acelerator_busy:avg", "node:accelerator_busy:avg"),
    ],
    "unknown-label": [
        twins("did you mean chip?", board, 'acme_busy{chips="0"}', 'acme_busy{chip="0", exported_pod="", host=~"a|"}'),
        twins("label node", board, "max by (cluster, node) (acme_busy)", PER_NODE),
        twins("already gone", board, f"max by (cluster, chip) ({PER_NODE})", f"max by (cluster, Host) ({PER_NODE})"),
        twins("the legend", lambda legend: board(legend=legend), "{{device}}", "{{chip}}"),
        twins(
            "label_values",
            lambda q: board(variables={"v": q}),
            *(f"label_values(acme_busy, {x})" for x in ("gpu", "chip")),
        ),
        Fault(
            "keep_labels", board('acme_busy{rack="1"}'), [*board('acme_busy{rack="1"}'), Site(keep_labels=("rack",))]
        ),
        twins("label chip", lambda x: board("node:accelerator_busy:avg", legend=x) + RECORDED, "{{chip}}", "{{Host}}"),
    ],
    "unknown-variable": [
        twins("$clutser", lambda v: board(f'acme_busy{{cluster=~"{v}"}}', variables=CLUSTERS), "$clutser", "$cluster"),
    ],
    "dropped-label": [
        twins(
            "the legend prints the label chip", lambda legend: board(PER_NODE, legend=legend), "{{chip}}", "{{Host}}"
        ),
        twins("summary", lambda x: alert(f"{PER_NODE} > 90", x), "{{ $labels.chip }}", "{{ $labels.Host }}"),
        twins("the title", annotated, "{{Host}}", "{{code}}"),
    ],
    "link-label": [
        twins("label chip", link, "/d/x?a=${__field.labels.chip}", "/d/x?a=${__field.labels.Host}"),
        twins("label pod", link, "/d/x?a=${__data.fields.pod:percentencode}", "/d/x?a=${__data.fields.Host}"),
    ],
    "join": [
        twins("has code: only its left", board, "acme_fault * acme_busy", "acme_fault * ignoring (code) acme_busy"),
        twins(
            "has chip: only its right",
            board,
            *(f"{PER_NODE} and on (cluster, {x}) acme_active" for x in ("chip", "Host")),
        ),
    ],
    "rate": [
        twins("is a code", board, "increase(acme_fault[5m])", "max_over_time(acme_fault[5m])"),
        twins("already a rate", board, "rate(acme_tx[5m])", "avg_over_time(acme_tx[5m])"),
        twins("is a level", board, "irate(max(acme_used * 2)[5m:])", "irate(max(acme_throttled * 2)[5m:])"),
    ],
    "unit": [
        twins("100 times too small", lambda unit: board("acme_active", unit=unit), "percent", "percentunit"),
        twins("4.9% too small", lambda unit: board("acme_used", unit=unit), "decmbytes", "mbytes"),
        twins("nanoseconds", lambda unit: board("rate(acme_throttled[5m])", unit=unit), "\u00b5s", "ns"),
        twins("as degrees Celsius", lambda unit: board("acme_power_watts", unit=unit), "celsius", "watt"),
        twins(
            "100 times",
            lambda q: board(q, unit="percent"),
            "acme_busy or acme_active",
            "acme_busy or acme_active * 100",
        ),
        twins("1,048,576 times", table, "bytes", "mbytes"),
        twins("declared", lambda unit: board("acme_busy", declared=unit), units.RATIO, units.PERCENT),
        twins("100 times", lambda unit: board("other", unit=unit, declared=units.RATIO), "percent", "percentunit"),
        twins("mixes", board, "acme_total - acme_used", "acme_total - acme_used * 1048576"),
        twins(
            "humanizePercentage", lambda f: alert(summary=f"{{{{ $value | {f} }}}}"), "humanizePercentage", "humanize"
        ),
        twins("ratio", lambda unit: board("node:accelerator_busy:avg", unit=unit) + RECORDED, "percent", "percentunit"),
    ],
    "threshold": [
        twins("write 80", alert, "acme_busy > 0.8", "acme_busy > 80"),
        twins("write 0.1", alert, "10 > avg_over_time(acme_active[1h])", "0.1 > avg_over_time(acme_active[1h])"),
        twins("write 0.9", alert, *(f"acme_used * 2 ^ 20 / acme_total > {limit}" for limit in (90, 0.9))),
        twins("0 to 1", alert, *(f"{op} by (cluster, pod) (acme_active) > 4" for op in ("avg", "sum"))),
        twins("write 0.8", steps, 80, 0.8),
    ],
    "double-count": [
        twins(
            "max by (Host, chip)",
            board,
            "sum(acme_power_watts)",
            "sum(max by (cluster, Host, chip) (acme_power_watts))",
        ),
        twins("each slice", board, "sum(acme_tx * 8)", "sum(acme_used * 8)"),
    ],
    "code-sum": [
        twins("neither a code nor a count", board, "sum(acme_fault)", "count(acme_fault > 0)"),
        twins("its avg()", board, "avg(max_over_time(acme_fault[1h]))", "max(max_over_time(acme_fault[1h]))"),
    ],
    "dropped-cluster": [
        twins("the result lacks", alert, "max(acme_busy) > 90", "max by (cluster) (acme_busy) > 90"),
        twins("max() drops", board, "count(max by (Host) (acme_busy))", f"count({PER_NODE})"),
        twins("does not match on", board, *(f"acme_busy and on ({x}) acme_active" for x in ("Host", "cluster, Host"))),
        twins("the result lacks", lambda across: board("max by (pod) (acme_busy)", across=across), False, True),
        twins("without", lambda x: board(f"max without ({x}) (acme_busy)"), "cluster", "chip"),
        twins("label dc", lambda x: [*alert(f"max by ({x}) (acme_busy) > 9"), Site(cluster_label="dc")], "job", "dc"),
    ],
    "dropped-scope": [
        twins('job="acme"', lambda q: alert(q) + SCOPED, "acme_busy > 90", 'acme_busy{job="acme"} > 90 and up'),
        twins("$cluster", lambda q: board(q, variables=CLUSTERS), "acme_busy", 'acme_busy{cluster=~"$cluster"}'),
    ],
    "alert-condition": [
        twins("threshold", alert, PER_NODE, "max by (cluster, Host) (acme_fault)"),
        twins("remove `bool`", alert, "acme_busy > bool 90", "(acme_busy > 90) * 0.01"),
        twins("no condition", alert, "acme_busy > 90 or acme_active", "acme_busy > 90 or absent(acme_active)"),
    ],
    "alert-range": [twins("a range vector", alert, "acme_fault[5m]", "max_over_time(acme_fault[5m])")],
    "alert-template": [
        twins("$labels.Host?", lambda text: alert(summary=text), "{{ $Host }}", "{{ $labels.Host }}"),
        twins("no {{ end }}", lambda text: alert(labels={"a": text}), "{{ if $value }}a", "{{ if $value }}a{{ end }}"),
    ],
    "duplicate": [
        twins("first at declared.py:7", lambda name: alert() + alert(alert=name, group="h", line=9), "Busy", "Other"),
        twins("the uid 'u'", lambda uid: board() + board(model={"uid": uid, "title": "Other"}), "u", "v"),
        twins("the title 'Board'", lambda title: board() + board(model={"uid": "v", "title": title}), "Board", "Other"),
        Fault("the panel id 1", two_panels(id=1), two_panels()),
        Fault("the title", two_panels(title="Panel"), two_panels(title="Panel", type="stat")),
    ],
    "schema": [
        twins("1 to 40", lambda uid: board(model={"uid": uid}), "u" * 41, "u" * 40),
        twins("uid is", lambda uid: board(model={"uid": uid}), "u\n", "u"),
        twins("50 bytes", lambda tag: board(model={"tags": [tag]}), "é" + "a" * 49, "a" * 50),
        twins("unit ids", lambda unit: board("other", unit=unit), "watts", "suffix:watts"),
        twins("finite", lambda limit: board(defaults={"max": limit}), float("inf"), 1.5),
        twins("refId", lambda name: board(target={"refId": name}), "", "A"),
        twins("title", lambda title: board(title=title), 1, "1"),
        twins("'matcher'", lambda key: board(overrides=[{key: {}, "properties": []}]), "match", "matcher"),
        twins("gridPos.w", lambda w: board(gridPos={"x": 0, "y": 0, "w": w, "h": 1}), 25, 24),
        twins("duration", lambda wait: alert(**{"for": wait}), "1.5h", "1h30m"),
        twins("label name", lambda name: alert(labels={name: "x"}), "a-b", "a_b"),
        twins("'string'", lambda value: alert(labels={"a": value}), 1, "1"),
    ],
}
