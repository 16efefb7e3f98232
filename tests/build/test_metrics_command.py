import ast
import json
import pkgutil
import re

import pytest

from dashgen.cli import main
from tests.support.shared import ROOT


@pytest.fixture
def metrics(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(["metrics", *arguments]) == status
        printed = capsys.readouterr()
        assert not (printed.out if status else printed.err)
        return printed.err if status else printed.out

    return run


def by_name(text):
    return {entry["name"]: entry for entry in json.loads(text)}


def test_json_has_one_complete_object_for_each_name(metrics):
    entries = json.loads(metrics("--json"))
    catalogs = {"dcgm", "amd", "neuron", "ascend", "slurm", "hami", "kubernetes", "fabric"}
    assert {entry["catalog"] for entry in entries} == catalogs
    assert len({(entry["catalog"], entry["name"]) for entry in entries}) == len(entries)
    for entry in entries:
        assert entry["kind"] and isinstance(entry["unit"], str) and isinstance(entry["labels"], list), entry


def test_a_renamed_metric_has_each_name_with_its_own_unit(metrics):
    entries = by_name(metrics("dcgm", "--json"))
    assert {entry["catalog"] for entry in entries.values()} == {"dcgm"}
    old, new = entries["DCGM_FI_DEV_SM_CLOCK"], entries["DCGM_FI_DEV_SM_CLOCK_HERTZ"]
    assert (old["unit"], old["since"], old["until"]) == ("MHz", None, "4.9")
    assert (new["unit"], new["since"], new["until"]) == ("Hz", "4.9", None)
    assert old["family"] == new["family"]
    assert "err_code" in entries["DCGM_FI_DEV_XID_ERRORS"]["labels"]
    assert "err_code" not in old["labels"]


def test_the_listing_puts_a_new_name_under_the_old_one(metrics):
    rows = [line.split() for line in metrics("dcgm").splitlines()]
    old = rows.index(["DCGM_FI_DEV_SM_CLOCK", "gauge", "MHz", "dcgm.usage.SM_CLOCK", "SM", "clock."])
    assert rows[old + 1] == ["DCGM_FI_DEV_SM_CLOCK_HERTZ", "Hz", "its", "name", "from", "4.9"]


def test_the_listing_shortens_a_family_that_json_spells_out(metrics):
    assert "neuroncore_memory_usage_<constants..tensors>" in metrics("neuron")
    assert "neuroncore_memory_usage_model_code" in by_name(metrics("neuron", "--json"))


@pytest.mark.parametrize(
    ("name", "hint"), [("DCGM", "did you mean 'dcgm'?"), ("slrum", "did you mean 'slurm'?"), ("tpu", "choose from")]
)
def test_an_unknown_catalog_is_bad_usage(metrics, name, hint):
    message = metrics(name, status=2)
    assert repr(name) in message
    assert hint in message


def test_a_catalog_that_the_site_does_not_run_is_listed(metrics, tmp_path):
    (tmp_path / "dashgen.yaml").write_text("catalogs: {slurm: {}}")
    assert "DCGM_FI_DEV_GPU_TEMP" in by_name(metrics("dcgm", "--json"))


def test_bad_settings_are_bad_usage(metrics, tmp_path):
    (tmp_path / "site.yaml").write_text("catalog: {}")
    assert "site.yaml:1:1" in metrics("-c", "site.yaml", status=2)


def test_each_python_name_leads_to_its_metric(capsys):
    assert main(["metrics", "--json"]) == 0
    for entry in json.loads(capsys.readouterr().out):
        name, _, index = entry["python"].rstrip("]").partition("[")
        found = pkgutil.resolve_name(name)
        assert (found[ast.literal_eval(index)] if index else found).name == entry["family"]
    assert main(["metrics", "dcgm"]) == 0
    assert re.search(r"DCGM_FI_DEV_GPU_TEMP .* dcgm\.usage\.TEMPERATURE ", capsys.readouterr().out)


def test_a_users_metrics_have_python_names_too(capsys):
    assert main(["metrics", "acme", "--json", "-c", str(ROOT / "examples/acme/dashgen.yaml")]) == 0
    assert all(re.fullmatch(r"acme\.[A-Z_]+", entry["python"]) for entry in json.loads(capsys.readouterr().out))
