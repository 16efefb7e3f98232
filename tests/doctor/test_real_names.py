"""A name that a real exporter serves is neither a misspelling nor a changed form of one of ours."""

import csv
import json
import re

import pytest

from dashgen.build.load import assemble
from dashgen.doctor.plan import ReadPlan
from dashgen.dsl.site import Site
from tests.doctor.asking import run
from tests.support.shared import shared_path


@pytest.fixture(scope="module")
def real_names():
    names = set()
    for path in shared_path("scrapes").rglob("*.prom"):
        names.update(re.findall(r"(?m)^(\w+)[{ ]", path.read_text(encoding="utf-8")))
    for path in shared_path("reference").glob("*.tsv"):
        with path.open(encoding="utf-8") as file:
            rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            names.update(row["name"] for row in rows if row.get("behaviour") not in (None, "label"))
    names = sorted(name for name in names if re.fullmatch(r"\w+", name))
    assert len(names) > 1000
    return names


def test_doctor_takes_none_for_a_changed_name(real_names):
    known = ReadPlan(assemble(Site()).catalogs, Site()).known
    assert [name for name in real_names if name in known and known[name].is_guess(name)] == []


def test_lint_calls_none_a_misspelling(real_names, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    asked = [*real_names, "DCGM_FI_DEV_GPU_TEMPP"]
    rules = [{"alert": f"A{number}", "expr": f"{name} > 1"} for number, name in enumerate(asked)]
    (tmp_path / "rules.yaml").write_text(json.dumps({"groups": [{"name": "g", "rules": rules}]}, indent=1))
    _, out, error = run(capsys, "lint", "rules.yaml")
    assert re.findall(r"there is no metric (\w+)", out + error) == ["DCGM_FI_DEV_GPU_TEMPP"]
