"""An output folder remembers what built it."""

import shutil
import tomllib
from pathlib import Path

import pytest

from dashgen.build.folder import compare, write
from dashgen.build.manifest import NAME, RELEASE
from dashgen.cli import main
from dashgen.dsl.errors import DashgenError
from tests.support.shared import ROOT

EU, US = {"a.yaml": "eu\n", "eu.yaml": "eu\n"}, {"a.yaml": "us\n"}


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("out"), EU, Path("sites/e u.yaml"))
    return Path("out")


def test_the_defaults_replace_a_configured_site_only_when_forced(out, capsys):
    assert main(["build"]) == 1
    assert "out was built from sites/e u.yaml, and there is no dashgen.yaml here" in capsys.readouterr().err
    assert (out / "eu.yaml").exists()
    assert main(["build", "--force"]) == 0
    assert capsys.readouterr().err.count("note: found no dashgen.yaml here, so the defaults were built") == 1
    assert not (out / "eu.yaml").exists()
    write(out, US)  # now it holds the defaults


def test_a_build_says_whose_files_it_removes(out):
    [note] = write(out, US, Path("us.yaml")).notes
    assert "built from sites/e u.yaml; a build from us.yaml removes 1 of those files and replaces 1" in note
    assert write(out, EU, Path("us.yaml").absolute()).notes == []


def test_a_copy_elsewhere_is_up_to_date(out):
    assert compare(shutil.copytree(out, Path("deep/copy")), EU, Path("sites/e u.yaml")).changes == []


def test_another_version_changes_only_the_manifest(out):
    assert RELEASE == tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    (out / NAME).write_text((out / NAME).read_text().replace(f"dashgen {RELEASE} ", "dashgen 0.0.9 "))
    plan = write(out, EU, Path("sites/e u.yaml"))
    assert [change.path for change in plan.changes] == [NAME]
    assert plan.notes == [f"out was built by dashgen 0.0.9, and this is {RELEASE}"]


def test_a_folder_of_the_first_release_is_known_by_its_files(tmp_path):
    configured = shutil.copytree(ROOT / "tests/release/0.1.0/built/out", tmp_path / "configured")
    with pytest.raises(DashgenError, match="was built from a settings file"):
        write(configured, US)
    (tmp_path / "default").mkdir()
    shutil.copy(ROOT / "tests/release/0.1.0/default-manifest", tmp_path / "default" / NAME)
    (tmp_path / "default/rules").mkdir()
    (tmp_path / "default/rules/dcgm.yaml").write_text("old")
    write(tmp_path / "default", {"rules/dcgm.yaml": "new"})
    assert (tmp_path / "default/rules/dcgm.yaml").read_text() == "new"
