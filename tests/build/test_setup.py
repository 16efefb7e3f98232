"""What a newcomer meets on a machine unlike ours."""

import shutil
import subprocess
import sys

import pytest

from tests.support.shared import ROOT

SERVERS = ("prometheus", "promtool", "prometheus-alertmanager", "amtool", "victoria-metrics", "vmalert")


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "checkout"
    shutil.copytree(ROOT / "scripts", folder / "scripts")
    for name in ("Makefile", "pyproject.toml", "requirements-dev.txt", ".gitattributes"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture
def bare_path(tmp_path):
    """A PATH with no apt, no Python and no servers."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for program in ("bash", "dirname", "git", "make", "readlink", "rm"):
        (folder / program).symlink_to(shutil.which(program))
    return folder


def run(folder, path, *command):
    return subprocess.run(command, cwd=folder, env={"PATH": str(path)}, capture_output=True, text=True)


def program(path, script=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n", "utf-8")
    path.chmod(0o755)


def test_without_apt_one_message_lists_every_missing_server(checkout, bare_path):
    program(bare_path / "promtool")
    done = run(checkout, bare_path, "make", "servers")
    assert done.returncode != 0
    listed = dict(line.split() for line in done.stderr.splitlines() if line.startswith("  "))
    assert list(listed) == ["prometheus", "alertmanager", "amtool", "victoria-metrics", "vmalert"]
    assert "prometheus.io" in listed["amtool"]
    assert "VictoriaMetrics" in listed["vmalert"]


@pytest.mark.parametrize("folder", ["../bin", ".tools/bin"])
def test_without_apt_downloaded_servers_do(checkout, bare_path, folder):
    for name in SERVERS:
        program(checkout / folder / name.removeprefix("prometheus-"))
    done = run(checkout, bare_path, "make", "servers")
    assert (done.returncode, done.stderr) == (0, "")


def test_an_old_python_is_named_and_another_takes_over(checkout, bare_path):
    as_old = f'exec "{sys.executable}" -c "import sys; sys.version_info = (3, 9, 2); $2"'
    for place in (bare_path / "python3", checkout / ".venv/bin/python", checkout / ".venv/bin/pip"):
        program(place, f'[ "$1" = -V ] && echo Python 3.9.2 && exit\n{as_old}')
    done = run(checkout, bare_path, "make")
    assert done.returncode != 0
    assert "needs Python 3.11 or newer, and python3 is Python 3.9.2" in done.stderr

    # The run ends at pip, which has nothing to install from.
    (checkout / "requirements-dev.txt").write_text("--no-index\nnothing-at-all\n", "utf-8")
    assert "nothing-at-all" in run(checkout, bare_path, "make", f"PYTHON={sys.executable}").stderr
    assert run(checkout, bare_path, ".venv/bin/python", "-V").stdout.split()[1] == sys.version.split()[0]


def test_a_checkout_that_asks_for_crlf_still_runs(checkout, bare_path):
    git = ("git", "-c", "core.autocrlf=true", "-c", "user.name=test", "-c", "user.email=test@example.com")
    for command in (["init"], ["add", "."], ["commit", "-m", "all"], ["clone", ".", "../crlf"]):
        assert run(checkout, bare_path, *git, *command).returncode == 0
    assert "These programs are missing" in run(checkout.parent / "crlf", bare_path, "make", "servers").stderr
