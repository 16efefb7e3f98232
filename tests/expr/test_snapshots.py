"""What declarations print as. After a change on purpose, run with DASHGEN_UPDATE_SNAPSHOTS=1 and review the diff."""

import os
from pathlib import Path

import pytest

from dashgen import Exporter, Family, Metrics, Spelling, Threshold, label, raw, units, workload_label
from dashgen.dsl.lowered import Context
from dashgen.dsl.site import AlertSettings, Site
from dashgen.expr.tree import Matcher

TOY = Exporter(
    "toy",
    "Toy",
    labels=(label("node", "Host", "host", exclusive=True), label("device", "slot"), workload_label("pod")),
    device_key=("serial",),
)
toy = Metrics(TOY, labels=("serial", "Host", "host", "slot", "model", "pod"))
BUSY = toy.gauge("toy_busy_percent", units.PERCENT, "h", renamed=(Spelling("toy_busy_ratio", units.RATIO, since="2"),))
HEAT = toy.gauge("toy_celsius", units.CELSIUS, "h", valid="> 0 < 200")
LANES = toy.counter("toy_lane_{}_errors", units.COUNT, "h", family=Family("lane", ("0", "1")))

RULE = Context(Site(), in_rule=True)
PANEL = Context(Site(), filters=(Matcher("cluster", "=~", "$cluster"), Matcher("node", "=~", "$node")))
GRAPH = Context(Site(), ranged=True)
BY_MODEL = Context(Site(alerts={"Hot": AlertSettings(models={"big": 80})}), in_rule=True, alert="Hot")
IDLE = (BUSY.per_device() < 0.05).named("Hardly any work runs on it.")

QUERIES = {
    "short": (HEAT.per_device() > 90, RULE),
    "two-spellings": (BUSY.per_device().avg(), PANEL),
    "sum-on-a-graph": (BUSY.per_device().sum(), GRAPH),
    "relabelled-last": (BUSY.per_device().avg("node").top(10), PANEL),
    "presence-only": (HEAT.per_device().unless(BUSY.per_device()), RULE),
    "named-steps": ((HEAT.per_device() > 70).named("The device is hot.").only(IDLE), RULE),
    "family": (LANES.rate().per_device("lane") > 1, RULE),
    "threshold-by-model": (HEAT.per_device() > Threshold(90), BY_MODEL),
    "workload-label": (BUSY.per("pod").having("pod", "train-.*"), RULE),
    "raw": (raw("sum by (<cluster>) (\n    up # all of them\n  )", units.COUNT) / HEAT.per_device().count(), RULE),
}


@pytest.mark.parametrize("name", QUERIES)
def test_snapshot(name):
    query, context = QUERIES[name]
    path, text = Path(__file__).with_name("snapshots") / f"{name}.promql", query.render(context).text + "\n"
    if os.environ.get("DASHGEN_UPDATE_SNAPSHOTS"):
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")
