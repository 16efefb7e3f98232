"""Installs, then builds outside the checkout: a package that is not discovered goes missing silently."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.support.shared import ROOT

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def run_installed(site, folder, *arguments, **environment):
    """-S leaves out the .pth files, and with them the editable install of this checkout."""
    path = os.pathsep.join((str(site), sysconfig.get_path("purelib")))
    command = [sys.executable, "-S", str(site / "bin" / "dashgen"), *arguments]
    done = subprocess.run(command, cwd=folder, env={"PYTHONPATH": path, **environment}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The working tree as a repository of its own, so that uncommitted changes are tested too."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("dashgen", "metrics", "rules"):
        shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Source"]):
        subprocess.run([*git, *step], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def from_wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", *OFFLINE, "-w", folder, source], check=True)
    subprocess.run([*PIP, "install", *OFFLINE, "--target", folder / "site", *folder.glob("*.whl")], check=True)
    return folder / "site"


def modules(folder):
    return {path.relative_to(folder) for path in folder.rglob("*.py")}


@pytest.mark.parametrize("links", [True, False], ids=["with links", "where git writes links as text"])
def test_every_module_is_installed_and_a_new_package_needs_no_listing(source, tmp_path, links):
    copy = shutil.copytree(source, tmp_path / "copy", symlinks=True)
    shutil.rmtree(copy / "build", ignore_errors=True)
    for top in ("dashgen/dashboards", "metrics", "rules"):
        (copy / top / "newcomer").mkdir()
        (copy / top / "newcomer" / "__init__.py").touch()
    expected = modules(copy / "dashgen")
    for top in ("metrics", "rules"):
        expected |= {top / path for path in modules(copy / top)}
        if not links:
            (copy / "dashgen" / top).unlink()
            (copy / "dashgen" / top).write_text(f"../{top}")
    subprocess.run([*PIP, "install", *OFFLINE, "--target", tmp_path / "site", copy], check=True)
    assert modules(tmp_path / "site" / "dashgen") == expected
    assert {path.name for path in (tmp_path / "site").iterdir() if "-info" not in path.name} == {"bin", "dashgen"}


@pytest.mark.parametrize(
    "environment",
    [
        {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONHASHSEED": "1", "TZ": "Asia/Tokyo"},
        {"LC_ALL": "C.UTF-8", "PYTHONHASHSEED": "2"},
    ],
)
def test_a_wheel_builds_the_committed_bytes_in_any_locale(from_wheel, tmp_path, environment):
    run_installed(from_wheel, tmp_path, "build", **environment)
    assert files(tmp_path / "out") == files(ROOT / "out")


def test_a_git_url_builds_the_committed_bytes(source, tmp_path):
    subprocess.run([*PIP, "install", *OFFLINE, "--target", tmp_path / "site", f"git+{source.as_uri()}"], check=True)
    run_installed(tmp_path / "site", tmp_path, "build")
    assert files(tmp_path / "out") == files(ROOT / "out")


def test_the_example_builds_from_a_wheel(from_wheel, tmp_path):
    shutil.copytree(ROOT / "examples" / "acme", tmp_path / "site")
    run_installed(from_wheel, tmp_path, "build", "-c", "site/dashgen.yaml")
    out = tmp_path / "out"
    assert "acme_power_milliwatts" in (out / "dashboards" / "dashgen-fleet.json").read_text("utf-8")
    assert "80 °C" in (out / "runbooks" / "AcmeTooHot.md").read_text("utf-8")
    assert "GPUNodePowerHigh" in (out / "rules" / "dcgm.yaml").read_text("utf-8")
    hosts = json.loads((out / "dashboards" / "dashgen-dcgm.json").read_text("utf-8"))["panels"][-1]
    assert [target["expr"] for target in hosts["panels"][0]["targets"]] == ["max(node_load1)"]


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "dashgen", "--help"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"grafanalib", "requests", "jsonschema"}
