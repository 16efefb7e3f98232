"""The Ascend catalog against its reference table."""

import csv
import re

import pytest

from dashgen.metrics.ascend import CATALOG
from tests.support.shared import shared_path
from tests.support.site import build, only

EXPOSED = {exposed.name: (metric, exposed) for metric in CATALOG.metrics for exposed in metric.exposed}
COUNTED = ("count", "errors", "pages", "events", "frames", "packets", "flits")
UNITS = {
    **dict.fromkeys(COUNTED, "count"),
    "KB": "KiB",
    "MB/ms": "GB/s",
    "G (Gbit/s presumed)": "Gbit/s",
    "flits or bytes (unconfirmed)": "none",
}
MODELS = {"310": "310-Ascend-V1", "310P": "310P3-Ascend-V1", "910": "910A-Ascend-V1", "910B": "910B3-Ascend-V1"}
MODELS["A3"] = "Ascend910-Ascend-V1"


@pytest.fixture(scope="module")
def reference():
    with shared_path("reference", "ascend.tsv").open(encoding="utf-8") as file:
        return {row["name"]: row for row in csv.DictReader(file, delimiter="\t")}


def test_every_name_has_the_references_kind_unit_and_labels(reference):
    assert EXPOSED.keys() == reference.keys()
    for name, row in reference.items():
        metric, exposed = EXPOSED[name]
        labels = {*row["labels"].split(","), *(("udie", "port") if "A5 adds labels" in row["meaning"] else ())} - {""}
        unit = "count" if row["behaviour"] == "info" else UNITS.get(row["unit"], row["unit"])
        assert (metric.kind, exposed.unit.name, set(exposed.labels)) == (row["behaviour"], unit, labels), name


def test_every_name_is_in_its_set_from_its_version(reference):
    for name, row in reference.items():
        metric, exposed = EXPOSED[name]
        assert metric.group == ("added later" if row["set"].startswith("added") else row["set"]), name
        if added := re.fullmatch(r"added-([\d.]+)", row["set"]):
            assert exposed.since == added[1], name


def test_a_model_lacks_just_what_the_reference_does_not_give_it(reference):
    for name, row in reference.items():
        lacking = EXPOSED[name][0].hardware.lacking
        having = {family for family, model in MODELS.items() if not (lacking and re.search(lacking, model))}
        assert having == set(row["hardware"].split(",")) - {"A5"}, name


def test_the_73_have_100_names_and_are_all_on_a_dashboard():
    the_73 = {metric for metric in CATALOG.metrics if metric.group == "recon73"}
    assert (len(the_73), sum(len(metric.exposed) for metric in the_73)) == (73, 100)
    shown = {
        metric
        for document in build(only("ascend")).dashboards
        for place, declared in document.declared.items()
        if place[0] == "target"
        for metric in declared.metrics
    }
    assert [metric.name for metric in the_73 - shown] == []
